//! Leaves out the headers of which the solution names nothing, as most of `<atcoder/all>` are.

use std::collections::HashSet;

use super::lex::Line;
use super::paste::{CONDITIONS, Pasted};

pub fn without_unused_headers(pasted: &Pasted) -> Vec<Line> {
    let mut by_file = vec![Vec::new(); pasted.files.len()];
    pasted.lines.iter().for_each(|line| by_file[line.origin.file].push(line));
    let guards = pasted.guards.iter().map(Option::as_deref);
    // By file, what it declares for as long as nothing uses it. A file that is used has `None`.
    let mut unused: Vec<_> =
        by_file.iter().zip(guards).map(|(it, guard)| declared(it, guard)).collect();
    unused[0] = None;

    let mut mentioned = HashSet::new();
    let mut newly_used: Vec<_> = (0..unused.len()).filter(|&file| unused[file].is_none()).collect();
    while let Some(file) = newly_used.pop() {
        mentioned.extend(by_file[file].iter().flat_map(|line| line.words()));
        for (other, declared) in unused.iter_mut().enumerate() {
            if declared.take_if(|it| it.names.iter().any(|name| mentioned.contains(name))).is_some()
            {
                newly_used.push(other);
            }
        }
    }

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
    without_guards(kept, pasted, &unused)
}

/// A branch may open a brace that is closed after the `#endif`, so the code is read twice: with
/// the first branch of each condition, and with the `#else`.
fn declared<'a>(lines: &[&'a Line], guard: Option<&'a str>) -> Option<Declared<'a>> {
    let (mut with_first, mut with_else) = (Vec::new(), Vec::new());
    // For each open condition, where its code starts in `with_else`, and whether `#else` has come.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for line in lines {
        match line.directive() {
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

/// Code uses these without naming them.
const IMPLICIT: [&str; 7] = ["main", "swap", "begin", "end", "get", "decltype", "__attribute__"];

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
            [first, ..] if *first != "template" && has_static_object(&code[last..end]) => {
                return None;
            }
            _ => declared.names.extend(names(head, code[last] == "{")?),
        }
        code = &code[end..];
    }
    Some(declared)
}

/// Whether a class has a `static inline` variable, which is made before `main` starts.
fn has_static_object(body: &[&str]) -> bool {
    (0..body.len()).any(|index| match &body[index..] {
        ["static", "inline", rest @ ..] | ["inline", "static", rest @ ..] => {
            let end = rest.iter().find(|word| ["constexpr", "(", "=", "{", ";"].contains(word));
            !matches!(end, Some(&"constexpr" | &"("))
        }
        _ => false,
    })
}

/// The names by which a declaration is used. `head` is all before its `{` or `;`.
fn names<'a>(mut head: &[&'a str], has_body: bool) -> Option<Vec<&'a str>> {
    let mut is_template = false;
    while let ["template", "<", next, ..] = head {
        is_template = *next != ">";
        head = &head[after(head, 1)?..];
    }
    let acts_unnamed = ["operator", "virtual", "override", "constructor", "destructor"];
    if head.iter().any(|word| acts_unnamed.contains(word)) {
        return None;
    }
    match head {
        ["struct" | "class" | "union", _, ":", ":", ..] => return None,
        ["struct" | "class" | "union", name] if has_body || is_template => return Some(vec![name]),
        ["struct" | "class" | "union", name, ":" | "<" | "final", ..] => return Some(vec![name]),
        ["using" | "concept", name, "=", ..] => return Some(vec![name]),
        ["using", .., ":", name] if head[1] != "namespace" && !IMPLICIT.contains(name) => {
            return Some(vec![name]);
        }
        _ => {}
    }

    // What is left is a function or a variable. Its name is the last word before `(` or `=`.
    let mut words = Vec::new();
    let mut index = 0;
    while index < head.len() && !["(", "="].contains(&head[index]) {
        if !["<", "[", "*", "&"].contains(&head[index]) {
            words.push(head[index]);
        }
        index = after(head, index)?;
    }
    let is_function = has_body && head.get(index) == Some(&"(");
    let is_inert = is_function || is_template || head.contains(&"constexpr");
    match words[..] {
        _ if !is_inert || words.contains(&",") || words.contains(&"enum") => None,
        [.., class, ":", ":", _] if is_template => Some(vec![class]),
        [.., ":", _] => None,
        [.., name] if !IMPLICIT.contains(&name) => Some(vec![name]),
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
