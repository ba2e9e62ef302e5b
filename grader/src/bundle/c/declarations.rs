//! The names that a header declares, where declaring names is surely all that it does.

/// Code uses these without naming them.
const IMPLICIT: [&str; 7] = ["main", "swap", "begin", "end", "get", "decltype", "__attribute__"];

#[derive(Default)]
pub struct Declared<'a> {
    pub names: Vec<&'a str>,
    /// The outermost namespaces that it opens.
    pub namespaces: Vec<&'a str>,
}

/// None if the code may have an effect though nothing names it: an operator, a variable with a
/// constructor, `using namespace`, an addition to `std`, or anything that is not understood.
pub fn declared<'a>(mut code: &[&'a str]) -> Option<Declared<'a>> {
    let mut declared = Declared::default();
    while !code.is_empty() {
        let last = find(code, &[";", "{"])?;
        let (head, end) = (&code[..last], after(code, last)?);
        match head {
            [] if code[last] == ";" => {}
            ["namespace", "std", ..] => return None,
            ["namespace", name @ ..] if code[last] == "{" => {
                declared.names.extend(self::declared(&code[last + 1..end - 1])?.names);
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
