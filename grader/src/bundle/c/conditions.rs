//! What the `#if`s around a line mean for pasting.

use super::lex::Line;

pub const CONDITIONS: [&str; 3] = ["if", "ifdef", "ifndef"];

/// A branch of an `#if` that is open.
#[derive(Clone, PartialEq)]
pub struct Branch {
    /// The number of lines before it, which tells it from every other.
    pub start: usize,
    /// Whether another machine or compiler may take it, though this one does not.
    pub depends_on_platform: bool,
}

/// Whether a condition tests a macro of the compiler's own, such as `_WIN32` or `__AVX2__`.
pub fn tests_platform(line: &Line) -> bool {
    let is_users = |word: &str| word.contains("DEBUG") || word.contains("LOCAL");
    line.words().any(|word| word.starts_with('_') && word != "__has_include" && !is_users(word))
}

/// Whether a header that `__has_include` asks for is there only to tell the author's own machine.
pub fn is_debugging_aid(name: &str) -> bool {
    let name = name.to_lowercase();
    ["debug", "dbg", "dump"].iter().any(|word| name.contains(word))
        || name.split(['/', '.']).any(|part| part == "local")
}

/// The macro of `#ifndef X`, `#define X` … `#endif`, if all of a file is inside those. Pragmas and
/// standard headers may come first, since a second copy of those does nothing.
pub fn guard(lines: &[Line]) -> Option<String> {
    let is_code = |line: &&Line| !line.tokens.is_empty() && !line.is_pragma_once();
    let is_preamble = |line: &&Line| match line.directive() {
        Some("include") => line.header_at(2).is_some_and(|(_, is_quoted, _)| !is_quoted),
        other => other == Some("pragma"),
    };
    let code: Vec<_> = lines.iter().filter(is_code).skip_while(is_preamble).collect();
    let [test, definition, inner @ .., _] = &code[..] else { return None };
    let mut depth = 0;
    for line in inner {
        match line.directive() {
            Some(word) if CONDITIONS.contains(&word) => depth += 1,
            Some("endif" | "else" | "elif") if depth == 0 => return None,
            Some("endif") => depth -= 1,
            _ => {}
        }
    }
    let name = test.tested_as_undefined()?;
    let is_defined = definition.directive() == Some("define") && definition.text(2) == name;
    is_defined.then(|| name.to_owned())
}
