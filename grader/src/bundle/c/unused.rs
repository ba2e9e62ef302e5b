//! Leaves out the headers of which the solution names nothing, as most of `<atcoder/all>` are.
//!
//! ```text
//! struct dsu { … };                      left out, unless kept code has the word `dsu`
//! template <class T> T gcd(T, T) { … }   the same, for `gcd`
//! int operator+(A, B) { … }              kept: no word tells that it is used
//! Timer timer;                           kept: it acts before `main`
//! ```
//!
//! A header is kept or left out whole, and one with anything that is not understood is kept.

use std::collections::{HashMap, HashSet};

use super::lex::Line;
use super::paste::{CONDITIONS, Pasted};

pub fn without_unused_headers(pasted: &Pasted) -> Vec<Line> {
    let mut by_file = vec![Vec::new(); pasted.files.len()];
    pasted.lines.iter().for_each(|line| by_file[line.origin.file].push(line));
    let guards = pasted.guards.iter().map(Option::as_deref);
    let macros = Macros::of(pasted);
    // By file, what it declares for as long as nothing uses it. A file that is used has `None`.
    let mut unused: Vec<_> =
        by_file.iter().zip(guards).map(|(it, guard)| declared(it, guard, &macros)).collect();
    unused[0] = None;
    let mentioned = follow_uses(&by_file, &mut unused);
    without_guards(kept_lines(pasted, &unused, mentioned), pasted, &unused)
}

/// Counts a file as used once a used one has a word that it declares. Returns the used files' words.
fn follow_uses<'a>(by_file: &[Vec<&'a Line>], unused: &mut [Option<Declared>]) -> HashSet<&'a str> {
    let mut mentioned = HashSet::new();
    let mut newly_used: Vec<_> = (0..unused.len()).filter(|&file| unused[file].is_none()).collect();
    while let Some(file) = newly_used.pop() {
        mentioned.extend(by_file[file].iter().flat_map(|line| line.words()));
        let is_named = |it: &Declared| it.names.iter().any(|name| mentioned.contains(name));
        for (other, declared) in unused.iter_mut().enumerate() {
            if declared.as_ref().is_some_and(is_named) {
                *declared = None;
                newly_used.push(other);
            }
        }
    }
    mentioned
}

/// All of each used file, and of the others what the rest may count on.
fn kept_lines(
    pasted: &Pasted,
    unused: &[Option<Declared>],
    mut mentioned: HashSet<&str>,
) -> Vec<Line> {
    let mut kept: Vec<Line> = Vec::new();
    for line in &pasted.lines {
        let Some(declared) = &unused[line.origin.file] else {
            kept.push(line.clone());
            continue;
        };
        // The solution may count on the standard headers that an unused one includes.
        match line.directive() {
            Some("define") => {}
            Some("endif") => close_condition(&mut kept, line),
            Some(_) => kept.push(line.clone()),
            None => {
                // It may also say `using namespace`, for which one declaration is enough.
                let name = line.text(1);
                let opens = line.text(0) == "namespace" && declared.namespaces.contains(&name);
                if opens && mentioned.remove(name) {
                    kept.push(Line::new(&format!("namespace {name} {{}}"), line.origin));
                }
            }
        }
    }
    kept
}

/// The words of all the definitions of each macro. A macro can hide that a declaration acts, as
/// `#define AT_START [[gnu::constructor]]` does.
struct Macros<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Macros<'a> {
    fn of(pasted: &'a Pasted) -> Self {
        let mut bodies: HashMap<_, Vec<_>> = HashMap::new();
        for line in pasted.lines.iter().filter(|line| line.directive() == Some("define")) {
            bodies.entry(line.text(2)).or_default().extend(line.words().skip(3));
        }
        Self(bodies)
    }

    /// Whether a word is a macro that has one of `texts` in it, or in a macro that it uses.
    fn hides(&self, word: &'a str, texts: &[&str]) -> bool {
        let (mut seen, mut waiting) = (HashSet::new(), vec![word]);
        while let Some(name) = waiting.pop() {
            let Some(body) = self.0.get(name).filter(|_| seen.insert(name)) else { continue };
            if body.iter().any(|word| texts.contains(word)) {
                return true;
            }
            waiting.extend(body);
        }
        false
    }
}

/// A branch may open a brace that is closed after the `#endif`, so the code is read twice: with
/// the first branch of each condition, and with the `#else`.
fn declared<'a>(
    lines: &[&'a Line],
    guard: Option<&'a str>,
    macros: &Macros<'a>,
) -> Option<Declared<'a>> {
    let (mut with_first, mut with_else) = (Vec::new(), Vec::new());
    // For each open condition, where its code starts in `with_else`, and whether `#else` has come.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for line in lines {
        match line.directive() {
            None if line.words().any(|word| macros.hides(word, &MAY_ACT)) => return None,
            None => {
                with_else.extend(line.words());
                if !open.iter().any(|&(_, is_in_else)| is_in_else) {
                    with_first.extend(line.words());
                }
            }
            Some("define") if Some(line.text(2)) == guard => {}
            Some("include") => {}
            Some(word) if CONDITIONS.contains(&word) => open.push((with_else.len(), false)),
            Some("else") => {
                let (start, is_in_else) = open.last_mut()?;
                with_else.truncate(*start);
                *is_in_else = true;
            }
            Some("endif") => _ = open.pop(),
            Some(_) => return None,
        }
    }
    let mut declared = declarations(&with_first)?;
    declared.names.extend(declarations(&with_else)?.names);
    declared.names.extend(guard);
    Some(declared)
}

/// Adds an `#endif`, or takes back its `#if` where nothing is left between them.
fn close_condition(kept: &mut Vec<Line>, end: &Line) {
    let is_condition =
        |line: &Line| line.directive().is_some_and(|word| CONDITIONS.contains(&word));
    match kept.iter().rposition(|line| line.directive() != Some("else")) {
        Some(start) if is_condition(&kept[start]) => kept.truncate(start),
        _ => kept.push(end.clone()),
    }
}

/// Takes away the `#ifndef` and `#endif` that guarded each unused header.
fn without_guards(mut lines: Vec<Line>, pasted: &Pasted, unused: &[Option<Declared>]) -> Vec<Line> {
    let mut open = Vec::new();
    lines.retain(|line| match line.directive() {
        Some(word) if CONDITIONS.contains(&word) => {
            let stays = unused[line.origin.file].is_none() || !pasted.opens_guard(line);
            open.push(stays);
            stays
        }
        Some("endif") => open.pop().unwrap_or(true),
        _ => true,
    });
    lines
}

/// Code uses these without naming them, or they are no names though a `(` follows.
const IMPLICIT: &str = "\
    main swap begin end get malloc calloc realloc free decltype alignas __attribute__ if for while \
    switch";

/// With one of these words, a function acts though nothing names it.
const ACTS_UNNAMED: [&str; 7] = [
    "operator",
    "virtual",
    "override",
    "constructor",
    "destructor",
    "__constructor__",
    "__destructor__",
];

/// A macro with one of these words may make such a function, or an object.
const MAY_ACT: [&str; 6] =
    ["operator", "constructor", "destructor", "__attribute__", "gnu", "static"];

fn is_implicit(name: &str) -> bool {
    IMPLICIT.split(' ').any(|it| it == name)
}

#[derive(Default)]
struct Declared<'a> {
    names: Vec<&'a str>,
    /// The outermost namespaces that it opens.
    namespaces: Vec<&'a str>,
}

/// The names that code declares, where declaring names is surely all that it does.
///
/// None if the code may have an effect though nothing names it: an operator, a variable with a
/// constructor, `using namespace`, an addition to `std`, or anything that is not understood.
fn declarations<'a>(mut code: &[&'a str]) -> Option<Declared<'a>> {
    let mut declared = Declared::default();
    while !code.is_empty() {
        let last = find(code, &[";", "{"])?;
        let (head, end) = (&code[..last], after(code, last)?);
        match head {
            [] if code[last] == ";" => {}
            ["namespace", "std", ..] => return None,
            ["namespace", name @ ..] if code[last] == "{" => {
                declared.names.extend(declarations(&code[last + 1..end - 1])?.names);
                declared.namespaces.extend(name.first());
            }
            _ if !is_template(head) && has_static_object(&code[last..end]) => return None,
            _ => declared.names.extend(names(head, code[last] == "{")?),
        }
        code = &code[end..];
    }
    Some(declared)
}

/// Whether a class has a `static inline` variable, which is made before `main` starts.
fn has_static_object(body: &[&str]) -> bool {
    let members = body.split(|word| [";", "{", "}"].contains(word));
    let mut inline = members.filter(|head| head.contains(&"static") && head.contains(&"inline"));
    inline.any(|head| {
        let Some((words, is_called)) = declarator(head) else { return true };
        let is_function = is_called && !words.last().is_some_and(|name| is_implicit(name));
        !is_function && !words.contains(&"constexpr")
    })
}

/// Nothing is made of a template until it is named. `template <>` starts no template.
fn is_template(head: &[&str]) -> bool {
    matches!(head, ["template", "<", next, ..] if *next != ">")
}

/// The words of a function or a variable up to its name, and whether a `(` follows that.
fn declarator<'a>(head: &[&'a str]) -> Option<(Vec<&'a str>, bool)> {
    let mut words = Vec::new();
    let mut index = 0;
    while index < head.len() && !["(", "="].contains(&head[index]) {
        if !["<", "[", "*", "&"].contains(&head[index]) {
            words.push(head[index]);
        }
        index = after(head, index)?;
    }
    Some((words, head.get(index) == Some(&"(")))
}

/// The names by which a declaration is used. `head` is all before its `{` or `;`.
fn names<'a>(mut head: &[&'a str], has_body: bool) -> Option<Vec<&'a str>> {
    let is_template = is_template(head);
    while let ["template", "<", ..] = head {
        head = &head[after(head, 1)?..];
    }
    if head.iter().any(|word| ACTS_UNNAMED.contains(word)) {
        return None;
    }
    match head {
        ["struct" | "class" | "union", _, ":", ":", ..] => return None,
        ["struct" | "class" | "union", name] if has_body || is_template => return Some(vec![name]),
        ["struct" | "class" | "union", name, ":" | "<" | "final", ..]
            if has_body || is_template =>
        {
            return Some(vec![name]);
        }
        ["using" | "concept", name, "=", ..] => return Some(vec![name]),
        ["using", .., ":", name] if head[1] != "namespace" && !is_implicit(name) => {
            return Some(vec![name]);
        }
        _ => {}
    }

    // What is left is a function or a variable.
    let (words, is_called) = declarator(head)?;
    let is_inert = has_body && is_called || is_template || words.contains(&"constexpr");
    match words[..] {
        _ if !is_inert || words.contains(&",") || words.contains(&"enum") => None,
        [.., class, ":", ":", _] if is_template => Some(vec![class]),
        [.., ":", _] => None,
        [.., name] if !is_implicit(name) => Some(vec![name]),
        _ => None,
    }
}

/// The first of `texts` that is outside round and square brackets.
fn find(code: &[&str], texts: &[&str]) -> Option<usize> {
    let mut index = 0;
    while !texts.contains(code.get(index)?) {
        index = if code[index] == "<" { index + 1 } else { after(code, index)? };
    }
    Some(index)
}

/// The index after a token, or after the bracket that closes it.
fn after(code: &[&str], start: usize) -> Option<usize> {
    let close = match *code.get(start)? {
        "(" => ")",
        "[" => "]",
        "{" => "}",
        "<" => ">",
        _ => return Some(start + 1),
    };
    let mut index = start + 1;
    while *code.get(index)? != close {
        let is_comparison = code[index] == "<" && close != ">";
        index = if is_comparison { index + 1 } else { after(code, index)? };
    }
    Some(index + 1)
}
