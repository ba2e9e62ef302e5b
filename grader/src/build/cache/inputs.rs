//! All that a build depends on besides its recipe: files and environment variables.
//!
//! Most come from the list that a compiler writes of what it read: see [`Rules`].

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::text::{self, display};
use crate::base::{digest, files, system};

/// Why a file matters. Of two reasons, the earlier one counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum InputKind {
    /// The source, or a file of the user's that it names.
    Own,
    /// Another file of the user's, such as part of a crate.
    Library,
    /// A header or a library that is installed. It counts by its stamp, and is not read.
    System,
    /// It was not read, and may not exist. If it changed or appeared, it might be read.
    Possible,
}

pub type ChangeTime = Option<(i64, i64)>;

/// Unlike the time of modification, this cannot be set back.
pub fn change_time(path: &Path) -> ChangeTime {
    files::Stamp::of(path).map(|file| file.changed)
}

#[derive(Default)]
pub struct Inputs {
    /// By the path's bytes, which compare much faster than its parts.
    files: BTreeMap<OsString, InputKind>,
    pub variables: BTreeSet<String>,
}

impl Inputs {
    pub fn add(&mut self, file: &Path, kind: InputKind) {
        let plain: PathBuf = file.components().collect();
        let known = self.files.entry(plain.into()).or_insert(kind);
        *known = kind.min(*known);
    }

    pub fn add_each(&mut self, files: impl IntoIterator<Item: AsRef<Path>>, kind: InputKind) {
        for file in files {
            self.add(file.as_ref(), kind);
        }
    }

    /// A file, or all that are below a folder.
    pub fn add_all_at(&mut self, path: &Path, kind: InputKind) {
        let is_wanted = |name: &str| !files::is_clutter(name) && name != "target";
        for file in files::walk(path, is_wanted).flatten() {
            self.add(file.path(), kind);
        }
    }

    /// The files that flags name, of which a compiler lists none: `@flags`, `x.o`, `-Lfolder`.
    pub fn add_named_by(&mut self, root: &Path, flags: &[OsString]) {
        let mut follows_library_flag = false;
        for flag in flags.iter().filter_map(|flag| flag.to_str()) {
            let value = flag.rsplit(['=', '@', ',']).next().unwrap_or(flag);
            if flag != "-L" && (follows_library_flag || flag.starts_with("-L")) {
                let folder = root.join(value.trim_start_matches("-L"));
                for (name, file) in files::entries(&folder).unwrap_or_default() {
                    if name.starts_with("lib") {
                        self.add(&file, InputKind::Possible);
                    }
                }
            } else if root.join(value).is_file() {
                self.add(&root.join(value), InputKind::Library);
            }
            follows_library_flag = flag == "-L";
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.files.iter().for_each(|(file, &kind)| self.add(Path::new(file), kind));
        self.variables.extend(other.variables.iter().cloned());
    }

    pub fn files_from(&self, kind: InputKind) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(move |(_, own)| **own == kind).map(|(file, _)| Path::new(file))
    }

    pub fn states(&self) -> Result<InputStates> {
        let mut states = InputStates::default();
        for (name, &kind) in &self.files {
            let file = Path::new(name);
            // `bits/stdc++.h` brings in hundreds, and reading them would slow every save.
            let state = if kind == InputKind::System {
                digest(&(name, files::Stamp::of(file)))
            } else {
                digest(&(name, file.is_file().then(|| text::read(file)).transpose()?))
            };
            states.files.push((name.to_string_lossy().into_owned(), kind, state));
        }
        for name in &self.variables {
            states.variables.push((name.clone(), digest(&std::env::var_os(name))));
        }
        Ok(states)
    }

    /// Whether a file was written in that time, or one that was read is gone.
    pub fn changed_between(&self, start: ChangeTime, end: ChangeTime) -> bool {
        self.files.iter().any(|(file, &kind)| match change_time(Path::new(file)) {
            None => kind != InputKind::Possible,
            time => (start..=end).contains(&time) && Path::new(file).is_file(),
        })
    }
}

/// Inputs, each with a digest of what it held at one moment.
///
/// A path that is not Unicode is read back as another path, which has another digest. So a build
/// that reads one is never found again, and never stale.
#[derive(Default, Hash, Serialize, Deserialize)]
pub struct InputStates {
    files: Vec<(String, InputKind, String)>,
    variables: Vec<(String, String)>,
}

impl InputStates {
    pub fn inputs(&self) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.files.extend(self.files.iter().map(|(name, kind, _)| (name.into(), *kind)));
        inputs.variables.extend(self.variables.iter().map(|(name, _)| name.clone()));
        inputs
    }

    /// The name of an input that differs in a later state of the same inputs.
    pub fn first_change(&self, later: &Self) -> Option<String> {
        if let Some((file, _)) = self.files.iter().zip(&later.files).find(|(old, new)| old != new) {
            return Some(display(Path::new(&file.0)));
        }
        let mut variables = self.variables.iter().zip(&later.variables);
        variables.find(|(old, new)| old != new).map(|((name, _), _)| format!("${name}"))
    }
}

/// A compiler's list of what it read, which it writes as Makefile rules.
#[derive(Default)]
pub struct Rules {
    pub files: Vec<PathBuf>,
    /// Environment variables that Rust's `env!` read.
    pub variables: Vec<String>,
}

impl Rules {
    /// `folder` is where the compiler ran.
    pub fn read(file: &Path, folder: &Path) -> Result<Self> {
        let text = fs::read(file).context("the compiler wrote no list of its inputs")?;
        Ok(Self::parse(&text, folder))
    }

    /// Rules of the form `target: input input \⏎ input`.
    pub fn parse(text: &[u8], folder: &Path) -> Self {
        let mut rules = Self::default();
        let mut is_continued = false;
        for line in text.split(|&byte| byte == b'\n') {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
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

fn words(mut rest: &[u8]) -> Vec<PathBuf> {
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
    words.iter().filter(|word| !word.is_empty()).map(|word| system::path_from(word)).collect()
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
