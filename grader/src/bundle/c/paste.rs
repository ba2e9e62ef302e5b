//! Replaces each `#include` of a header of the user's with that header's lines.
//!
//! Conditions are not evaluated, so a header is left out only where it surely came before:
//!
//! ```text
//! #ifndef ONLINE_JUDGE
//! #include "dsu.hpp"     pasted; its `#pragma once` becomes `#ifndef PASTED_HEADER_1`
//! #endif
//! #include "dsu.hpp"     pasted again under that guard, as the branch may not have been taken
//! #include "dsu.hpp"     dropped: the line above is compiled wherever this one is
//! #ifdef LOCAL
//! #include "debug.hpp"   stays an `#include`: the compiler says that no judge would read it
//! #endif
//! ```

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::lex::{self, Line};
use crate::base::files::resolved;
use crate::base::text::{self, display};
use crate::build::HeaderPath;
use crate::bundle::MAX_INCLUDE_DEPTH;

/// No judge takes a file of this size, and headers with no guards can multiply without end.
const MAX_LINES: usize = 200_000;

/// A solution with the user's headers in their places.
#[derive(Default)]
pub struct Pasted {
    /// The solution, then each header.
    pub files: Vec<PathBuf>,
    /// The macro that guards each file, if one does.
    pub guards: Vec<Option<String>>,
    pub lines: Vec<Line>,
}

impl Pasted {
    /// `files_read` lists the files that the compiler reads for the solution, on one judge or
    /// another. It is called only where that is in doubt, as under a condition.
    pub fn read(
        solution: &Path,
        search: &Search,
        files_read: &dyn Fn() -> Result<Vec<PathBuf>>,
    ) -> Result<Self> {
        let mut paster = Paster {
            search,
            files_read,
            read: None,
            pasted: Self::default(),
            branches: Vec::new(),
            included: Vec::new(),
            debugging_aids: Vec::new(),
        };
        let (_, lines) = paster.open(solution)?;
        for name in &search.path.forced {
            if let Some(header) = search.find(name, Some(&search.root)) {
                paster.header(&header, 0)?;
            }
        }
        paster.lines(lines, 0)?;
        Ok(paster.pasted)
    }

    pub(super) fn opens_guard(&self, line: &Line) -> bool {
        let guard = self.guards[line.origin.file].as_deref();
        guard.is_some() && line.directive().is_some() && line.tested_as_undefined() == guard
    }
}

struct Paster<'a> {
    search: &'a Search,
    files_read: &'a dyn Fn() -> Result<Vec<PathBuf>>,
    read: Option<Vec<PathBuf>>,
    pasted: Pasted,
    branches: Vec<Branch>,
    /// Each header that takes effect only once, with the branches in which it was included.
    included: Vec<(PathBuf, Vec<Branch>)>,
    /// The names of the headers that the solution is ready to do without.
    debugging_aids: Vec<String>,
}

impl Paster<'_> {
    fn open(&mut self, file: &Path) -> Result<(usize, Vec<Line>)> {
        let files = &mut self.pasted.files;
        let number = files.iter().position(|known| known == file).unwrap_or(files.len());
        let lines = lex::lines(&text::read(file)?, number);
        if number == files.len() {
            files.push(file.to_owned());
            self.pasted.guards.push(guard(&lines).filter(|_| number != 0));
        }
        Ok((number, lines))
    }

    /// Whether a header is surely included already wherever the current line is compiled.
    /// If it is not, it is from now on.
    fn is_repeat(&mut self, header: &Path) -> bool {
        let mut earlier = self.included.iter().filter(|(file, _)| file == header);
        if earlier.any(|(_, branches)| self.branches.starts_with(branches)) {
            return true;
        }
        self.included.push((header.to_owned(), self.branches.clone()));
        false
    }

    fn forget_header_guarded_by(&mut self, name: &str) {
        for (file, guard) in self.pasted.files.iter().zip(&self.pasted.guards) {
            if guard.as_deref() == Some(name) {
                self.included.retain(|(header, _)| header != file);
            }
        }
    }

    fn header(&mut self, file: &Path, depth: usize) -> Result<()> {
        ensure!(depth < MAX_INCLUDE_DEPTH, "{} includes itself", display(file));
        ensure!(
            self.pasted.lines.len() < MAX_LINES,
            "the file has over {MAX_LINES} lines when {} is pasted; give each header `#pragma once`",
            display(file)
        );
        let is_first = !self.pasted.files.iter().any(|known| known == file);
        let (number, mut lines) = self.open(file)?;

        let pragma = lines.iter().find(|line| line.is_pragma_once()).map(|line| line.origin);
        lines.retain(|line| !line.is_pragma_once());
        let is_guarded = self.pasted.guards[number].is_some() && guard(&lines).is_some();
        if (is_guarded || pragma.is_some()) && self.is_repeat(file) {
            return Ok(());
        }
        // `#pragma once` would now speak of the whole file. A guard has to stand in for it only
        // where it is not known whether this copy is the first that the compiler sees.
        if let Some(origin) = pragma.filter(|_| !is_guarded)
            && !(is_first && self.branches.is_empty())
        {
            let name = format!("PASTED_HEADER_{number}");
            lines.insert(0, Line::new(&format!("#ifndef {name}"), origin));
            lines.insert(1, Line::new(&format!("#define {name}"), origin));
            lines.push(Line::new("#endif", origin));
            self.pasted.guards[number] = Some(name);
        }
        self.lines(lines, depth + 1)
    }

    fn lines(&mut self, lines: Vec<Line>, depth: usize) -> Result<()> {
        let outer = self.branches.len();
        for mut line in lines {
            let file = line.origin.file;
            let start = self.pasted.lines.len();
            match line.directive().unwrap_or_default() {
                // What follows a guard is compiled here or has been before, so it is no branch.
                _ if self.pasted.opens_guard(&line) => {}
                word if CONDITIONS.contains(&word) => {
                    line = self.with_headers_present(line)?;
                    self.branches
                        .push(Branch { start, depends_on_platform: tests_platform(&line) });
                }
                "elif" | "elifdef" | "elifndef" | "else" if self.branches.len() > outer => {
                    let before = self.branches.pop().is_some_and(|it| it.depends_on_platform);
                    line = self.with_headers_present(line)?;
                    let depends_on_platform = before || tests_platform(&line);
                    self.branches.push(Branch { start, depends_on_platform });
                }
                "endif" if self.branches.len() > outer => _ = self.branches.pop(),
                // `<assert.h>` is made to be included again after this.
                "define" | "undef" if line.text(2) == "NDEBUG" => {
                    self.included.retain(|(name, _)| {
                        !name.ends_with("cassert") && !name.ends_with("assert.h")
                    });
                }
                "undef" => self.forget_header_guarded_by(line.text(2)),
                "include" | "import" => {
                    if let Some(header) = self.header_to_paste(&line, 2)? {
                        self.header(&header, depth)?;
                        continue;
                    }
                    if let Some((name, false, _)) = line.header_at(2)
                        && self.is_repeat(Path::new(&name))
                        && file != 0
                    {
                        continue;
                    }
                }
                _ => {}
            }
            self.pasted.lines.push(line);
        }
        Ok(())
    }

    /// The header named at token `index`, if it is the user's. One that no judge would include,
    /// such as a debugging aid under `#ifdef LOCAL`, is not pasted.
    fn header_to_paste(&mut self, line: &Line, index: usize) -> Result<Option<PathBuf>> {
        let Some((name, is_quoted, _)) = line.header_at(index) else { return Ok(None) };
        if self.debugging_aids.contains(&name) {
            return Ok(None);
        }
        let beside = self.pasted.files[line.origin.file].with_file_name("");
        let header = self.search.find(name.as_ref(), is_quoted.then_some(&beside));
        let Some(header) = header else { return Ok(None) };
        let is_reached =
            self.branches.is_empty() || self.branches.iter().any(|it| it.depends_on_platform);
        if is_reached && (is_quoted || !self.search.may_be_hidden(&header)) {
            return Ok(Some(header));
        }
        if self.read.is_none() {
            self.read = Some((self.files_read)()?.iter().map(|file| resolved(file)).collect());
        }
        Ok(self.read.iter().flatten().any(|file| *file == header).then_some(header))
    }

    /// Writes 1 for each `__has_include` of a header that is pasted, as the judge has no such file.
    fn with_headers_present(&mut self, line: Line) -> Result<Line> {
        let mut text = String::new();
        let (mut index, mut is_changed) = (0, false);
        while let Some(token) = line.tokens.get(index) {
            text.push_str(&String::from_utf8_lossy(&token.space));
            let asked = line.header_at(index + 2).filter(|_| line.text(index) == "__has_include");
            if let Some((name, _, _)) = &asked
                && is_debugging_aid(name)
            {
                self.debugging_aids.push(name.clone());
            }
            if let Some((_, _, close)) = asked
                && self.header_to_paste(&line, index + 2)?.is_some()
            {
                text.push('1');
                (index, is_changed) = (close + 1, true);
            } else {
                text.push_str(line.text(index));
                index += 1;
            }
        }
        Ok(if is_changed { Line::new(&text, line.origin) } else { line })
    }
}

pub const CONDITIONS: [&str; 3] = ["if", "ifdef", "ifndef"];

/// A branch of an `#if` that is open.
#[derive(Clone, PartialEq)]
struct Branch {
    /// The number of lines before it, which tells it from every other.
    start: usize,
    /// Whether another machine or compiler may take it, though this one does not.
    depends_on_platform: bool,
}

/// Whether a condition tests a macro of the compiler's own, such as `_WIN32` or `__AVX2__`.
fn tests_platform(line: &Line) -> bool {
    let is_users = |word: &str| word.contains("DEBUG") || word.contains("LOCAL");
    line.words().any(|word| word.starts_with('_') && word != "__has_include" && !is_users(word))
}

/// Whether a header that `__has_include` asks for is there only to tell the author's own machine.
fn is_debugging_aid(name: &str) -> bool {
    let name = name.to_lowercase();
    ["debug", "dbg", "dump"].iter().any(|word| name.contains(word))
        || name.split(['/', '.']).any(|part| part == "local")
}

/// The macro of `#ifndef X`, `#define X` … `#endif`, if all of a file is inside those. Pragmas and
/// standard headers may come first, since a second copy of those does nothing.
fn guard(lines: &[Line]) -> Option<String> {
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

/// Where a user installs headers. The compiler may look there unasked, but no judge has them.
const BY_HAND: [&str; 2] = ["local/include", "homebrew/include"];

/// Finds the headers that are the user's.
pub struct Search {
    path: HeaderPath,
    /// Those of the system and of the problem. The judge has them, even if a flag names them.
    judges: Vec<PathBuf>,
    /// Where the compiler runs.
    root: PathBuf,
}

impl Search {
    /// The compiler searches `unasked` besides `path`. A header in `problem` is never pasted.
    pub fn new(mut path: HeaderPath, unasked: &[PathBuf], root: &Path, problem: &Path) -> Self {
        let mut judges = vec![resolved(problem)];
        for folder in unasked.iter().map(|folder| resolved(folder)) {
            if BY_HAND.iter().any(|end| folder.ends_with(end)) {
                // On macOS many keep a copy of this there, in place of the one that a judge has.
                judges.push(folder.join("bits/stdc++.h"));
                path.system.push(folder);
            } else {
                judges.push(folder);
            }
        }
        Self { path, judges, root: root.to_owned() }
    }

    /// Whether a header of the system's may be found before this one.
    fn may_be_hidden(&self, header: &Path) -> bool {
        self.path.late.iter().any(|folder| header.starts_with(resolved(folder)))
    }

    /// The user's header of this name. `beside` is the includer's folder, for a name in quotes.
    fn find(&self, name: &Path, beside: Option<&Path>) -> Option<PathBuf> {
        let mut places = self.path.folders(beside).map(|folder| folder.join(name));
        let file = resolved(&places.find(|file| file.is_file())?);
        let is_the_judges = self.judges.iter().any(|folder| file.starts_with(folder));
        (!is_the_judges).then_some(file)
    }
}
