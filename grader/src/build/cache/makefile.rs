//! Reads a compiler's list of what it read, which it writes as Makefile rules.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

#[derive(Default)]
pub struct Rules {
    pub files: Vec<PathBuf>,
    /// Environment variables that Rust's `env!` read.
    pub variables: Vec<String>,
}

impl Rules {
    /// `folder` is where the compiler ran.
    pub fn read(file: &Path, folder: &Path) -> Result<Self> {
        let text = std::fs::read(file).context("the compiler wrote no list of its inputs")?;
        Ok(Self::parse(&text, folder))
    }

    /// Rules of the form `target: input input \⏎ input`.
    pub fn parse(text: &[u8], folder: &Path) -> Self {
        let mut rules = Self::default();
        let mut is_continued = false;
        for line in text.split(|&byte| byte == b'\n') {
            if let Some(variable) = line.strip_prefix(b"# env-dep:") {
                let variable = String::from_utf8_lossy(variable);
                rules.variables.extend(variable.split('=').next().map(str::to_owned));
                continue;
            }
            let inputs = if is_continued { line } else { after_target(line) };
            is_continued = line.ends_with(b" \\");
            let inputs = inputs.strip_suffix(b"\\").filter(|_| is_continued).unwrap_or(inputs);
            rules.files.extend(words(inputs).into_iter().map(|word| folder.join(word)));
        }
        rules
    }
}

/// The last `: `, since rustc does not escape the target. In an input it would be `:\ `.
fn after_target(line: &[u8]) -> &[u8] {
    let is_for_an_input = line.ends_with(b":") || line.starts_with(b"# ");
    match memchr::memmem::rfind(line, b": ") {
        Some(colon) if !is_for_an_input => &line[colon + 2..],
        _ => &[],
    }
}

fn words(mut rest: &[u8]) -> Vec<OsString> {
    let mut words = vec![Vec::new()];
    loop {
        let (byte, after) = match rest {
            [] => break,
            [b' ', after @ ..] => (None, after),
            [b'\\', byte @ (b' ' | b'#' | b':'), after @ ..]
            | [b'$', byte @ b'$', after @ ..]
            | [byte, after @ ..] => (Some(*byte), after),
        };
        match (byte, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
        rest = after;
    }
    words.into_iter().filter(|word| !word.is_empty()).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_is_read_whatever_its_names_hold() {
        let text = "/1: Div/main: a\\ b.c \\\n /1:\\ Div/\\#$$.h\nother.o: \\\n c.c\n\nc.c:\n# env-dep:N=a: b\n";
        let rules = Rules::parse(text.as_bytes(), Path::new("/root"));
        assert_eq!(rules.files, ["/root/a b.c", "/1: Div/#$.h", "/root/c.c"].map(PathBuf::from));
        assert_eq!(rules.variables, ["N"]);
    }
}
