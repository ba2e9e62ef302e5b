//! A package's programs, gathered under the paths that they will have.
//!
//! `sol/wa.cpp` becomes `submissions/wrong_answer/wa.cpp`. If it has `#include "../params.h"`, that
//! header goes to the problem's top folder, and the line becomes `#include "../../params.h"`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Folder;
use crate::base::files::{is_clutter, is_file_name};
use crate::base::text::{escape, unused};
use crate::build::HEADER_EXTENSIONS;
use crate::model::{Bytes, Role};

const MAX_BYTES: Bytes = Bytes::mib(256);
const MAX_DEPTH: usize = 200;

#[derive(Default)]
pub struct ProgramFiles {
    pub files: BTreeMap<String, Vec<u8>>,
    /// The name that each header has got, by where its bytes are.
    headers: HashMap<PathBuf, String>,
    /// Headers that the format makes, by the path that each would have in the download.
    made: HashMap<String, (String, Vec<u8>)>,
    files_read: HashSet<PathBuf>,
    bytes_read: u64,
    /// How many headers are being taken now, each included by the one before.
    depth: usize,
}

/// The extension by which the grader will know a file's language. Python 2 gets one of its own,
/// so that Python 3 never runs it.
pub fn extension<'a>(path: &'a str, content: &[u8]) -> &'a str {
    let first_line = content.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_python_2 =
        first_line.starts_with(b"#!") && memchr::memmem::find(first_line, b"python2").is_some();
    match Path::new(path).extension().and_then(|end| end.to_str()).unwrap_or_default() {
        "C" | "c++" | "CPP" => "cpp",
        "py" if is_python_2 => "py2",
        "py3" => "py",
        other => other,
    }
}

pub fn is_header(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| HEADER_EXTENSIONS.contains(&end))
}

/// Whether a path in `problems/ID/` is that helper's file, or lies in its folder.
pub fn is_part_of(role: Role, path: &str) -> bool {
    let is_shared_header = !path.contains('/') && is_header(path);
    path.split(['/', '.']).next() == Some(role.name()) && !is_shared_header
}

pub fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

impl ProgramFiles {
    pub fn read(&mut self, folder: &Folder, path: &str) -> Result<Vec<u8>> {
        let bytes = &folder.file(path)?;
        self.bytes_read += bytes.metadata()?.len();
        ensure!(
            self.bytes_read <= MAX_BYTES.0,
            "with {}, the package's programs are too large; the limit is {MAX_BYTES}",
            folder.display(path)
        );
        self.files_read.insert(bytes.clone());
        Ok(std::fs::read(bytes)?)
    }

    pub fn has_read(&self, bytes: &Path) -> bool {
        self.files_read.contains(bytes)
    }

    pub fn insert(&mut self, path: &str, content: Vec<u8>) -> Result<()> {
        let is_plain = path.split('/').all(|part| is_file_name(part) && !is_clutter(part));
        ensure!(is_plain, "{} cannot be a file's name", escape(path));
        let is_free = self.files.get(path).is_none_or(|there| *there == content);
        ensure!(is_free, "two of the package's files would both be {}", escape(path));
        self.files.insert(path.to_owned(), content);
        Ok(())
    }

    /// Lets sources include a header that the package's own tools would write into `folder`.
    pub fn offer(&mut self, folder: &Folder, name: &str, content: &str) {
        self.made.insert(folder.path_of(name), (name.into(), content.into()));
    }

    /// Takes one source, with the headers that it includes from beside it or from `search`.
    /// `to` is its new path without an extension. Returns the whole of that path.
    pub fn take(
        &mut self,
        from: &Folder,
        path: &str,
        to: &str,
        search: &[Folder],
    ) -> Result<String> {
        let mut content = self.read(from, path)?;
        let end = extension(path, &content);
        let dot = if end.is_empty() { "" } else { "." };
        let free = unused(to, |to| self.files.contains_key(&format!("{to}{dot}{end}")));
        let to = format!("{free}{dot}{end}");
        if ["c", "cpp", "cc", "cxx"].contains(&end) {
            let up = "../".repeat(to.matches('/').count());
            content = self.take_includes(&content, &from.join(path).join(".."), &up, search)?;
        }
        self.insert(&to, content)?;
        Ok(to)
    }

    /// Every header goes to the top folder, once, so each `#include` is pointed there.
    fn take_includes(
        &mut self,
        source: &[u8],
        beside: &Folder,
        up: &str,
        search: &[Folder],
    ) -> Result<Vec<u8>> {
        let mut rewritten = Vec::new();
        for line in source.split_inclusive(|&byte| byte == b'\n') {
            let found = include(line).and_then(|(start, path)| {
                let is_quoted = line[start] == b'"';
                // A standard header is never the package's, whatever its files are called.
                if !is_quoted && !path.contains('.') {
                    return None;
                }
                let has_it =
                    |it: &&Folder| it.has(path) || self.made.contains_key(&it.path_of(path));
                let mut places = is_quoted.then_some(beside).into_iter().chain(search);
                Some((start, path, places.find(has_it)?))
            });
            let Some((start, path, folder)) = found else {
                rewritten.extend(line);
                continue;
            };
            let name = self.take_header(folder, path, search)?;
            rewritten.extend(&line[..start]);
            rewritten.extend(format!("\"{up}{name}\"").bytes());
            rewritten.extend(&line[start + path.len() + 2..]);
        }
        Ok(rewritten)
    }

    /// Returns the header's name in the top folder.
    pub fn take_header(&mut self, from: &Folder, path: &str, search: &[Folder]) -> Result<String> {
        if let Some((name, content)) = self.made.get(&from.path_of(path)).cloned() {
            self.insert(&name, content)?;
            return Ok(name);
        }
        let bytes = from.file(path)?;
        if let Some(name) = self.headers.get(&bytes) {
            return Ok(name.clone());
        }
        let content = self.read(from, path)?;
        let own_name = file_name(path);
        let (stem, end) = own_name.split_at(own_name.rfind('.').unwrap_or(own_name.len()));
        let is_taken = |stem: &str| {
            let name = format!("{stem}{end}");
            self.files.contains_key(&name) || self.headers.values().any(|other| *other == name)
        };
        let name = unused(stem, is_taken) + end;
        self.headers.insert(bytes, name.clone());
        self.depth += 1;
        ensure!(self.depth <= MAX_DEPTH, "headers include each other over {MAX_DEPTH} deep");
        let content = self.take_includes(&content, &from.join(path).join(".."), "", search)?;
        self.depth -= 1;
        self.insert(&name, content)?;
        Ok(name)
    }

    pub fn mentions(&self, path: &str, word: &str) -> bool {
        let text = self.files.get(path);
        text.is_some_and(|text| memchr::memmem::find(text, word.as_bytes()).is_some())
    }
}

/// Where an `#include` line's opening quote or bracket is, and the path after it.
fn include(line: &[u8]) -> Option<(usize, &str)> {
    let rest = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let rest = rest.trim_ascii_start().strip_prefix(b"#")?;
    let rest = rest.trim_ascii_start().strip_prefix(b"include")?.trim_ascii_start();
    let closing = match rest.first()? {
        b'"' => b'"',
        b'<' => b'>',
        _ => return None,
    };
    let length = memchr::memchr(closing, &rest[1..])?;
    Some((line.len() - rest.len(), str::from_utf8(&rest[1..=length]).ok()?))
}
