//! Replaces each `#include` of a header of the user's with that header's lines.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::conditions::{Branch, CONDITIONS, guard, is_debugging_aid, tests_platform};
use super::lex::{self, Line};
use super::search::Search;
use crate::base::text::display;
use crate::bundle::DEEPEST_INCLUDE;

/// No judge takes a file of this size, and headers with no guards can multiply without end.
const MAX_LINES: usize = 200_000;

#[derive(Default)]
pub struct Pasted {
    /// The solution, then each header.
    pub files: Vec<PathBuf>,
    /// The macro that guards each file, if one does.
    pub guards: Vec<Option<String>>,
    pub lines: Vec<Line>,
}

impl Pasted {
    pub fn opens_guard(&self, line: &Line) -> bool {
        let guard = self.guards[line.origin.file].as_deref();
        guard.is_some() && line.directive().is_some() && line.tested_as_undefined() == guard
    }
}

pub fn solution(
    solution: &Path,
    search: &Search,
    files_read: &dyn Fn() -> Result<Vec<PathBuf>>,
) -> Result<Pasted> {
    let mut paster = Paster {
        search,
        files_read,
        read: None,
        pasted: Pasted::default(),
        branches: Vec::new(),
        included: Vec::new(),
        debugging_aids: Vec::new(),
    };
    let lines = paster.open(solution)?.1;
    for header in &search.forced {
        paster.header(header, 0)?;
    }
    paster.lines(lines, 0)?;
    Ok(paster.pasted)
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
        let text = fs::read(file).with_context(|| format!("cannot read {}", display(file)))?;
        let lines = lex::lines(&text, number);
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
        ensure!(depth < DEEPEST_INCLUDE, "{} includes itself", display(file));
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
        let header = self.search.find(&name, is_quoted.then_some(&beside));
        let Some(header) = header else { return Ok(None) };
        let is_reached =
            self.branches.is_empty() || self.branches.iter().any(|it| it.depends_on_platform);
        if is_reached && (is_quoted || !self.search.may_be_hidden(&header)) {
            return Ok(Some(header));
        }
        if self.read.is_none() {
            let files = (self.files_read)()?;
            self.read = Some(files.iter().filter_map(|file| file.canonicalize().ok()).collect());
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
