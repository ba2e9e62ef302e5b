//! Pastes the user's modules into a Python solution.
//!
//! `find.py` lists them. Each goes in whole, as a string, and `loader.py` hands it to Python's own
//! `import`. So it has its own names, and its code runs once, when it is first imported:
//!
//! ```text
//! from __future__ import annotations     what must be first stays first
//! def _paste(sources): …                 loader.py
//! _paste({
//! "kit/__init__.py": '''…''',
//! "kit/dsu.py": '''…''',
//! })
//! del _paste
//! from kit.dsu import Dsu                the rest of the solution, as it was written
//! ```

#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::output::{self, Origin, Position, Writer};
use super::{Bundle, Layout};
use crate::base::text::{display, escape};

const FIND: &str = include_str!("find.py");
const WATCH: &str = include_str!("watch.py");
const LOADER: &str = include_str!("loader.py");

/// Where the solution's imports are sought.
pub struct Search<'a> {
    pub solution: &'a Path,
    /// Those that a run adds to `sys.path`.
    pub folders: Vec<&'a Path>,
    pub standard_comes_first: bool,
    /// The folder of the modules that the judge supplies.
    pub judges: &'a Path,
    /// Installed modules that are pasted too.
    pub bundled: &'a [String],
}

impl Search<'_> {
    /// With these, the interpreter prints what [`Bundler::read`] takes.
    pub fn arguments(&self) -> [String; 3] {
        let request = serde_json::json!({
            "solution": self.solution.to_string_lossy(),
            "folders": Vec::from_iter(self.folders.iter().map(|it| it.to_string_lossy())),
            "standard_comes_first": self.standard_comes_first,
            "judges": self.judges.to_string_lossy(),
            "bundled": Vec::from_iter(self.bundled.iter().map(|name| name.to_lowercase())),
            "watch": WATCH,
        });
        ["-c".into(), FIND.into(), request.to_string()]
    }
}

/// What `find.py` prints.
#[derive(Deserialize)]
struct Found {
    modules: Vec<Module>,
    left: Vec<Import>,
    /// Whether some code changes where modules are sought.
    changes_path: bool,
    /// The solution's line before which the modules go.
    first_free_line: usize,
    is_utf8: bool,
}

#[derive(Deserialize)]
struct Module {
    name: String,
    file: PathBuf,
    text: String,
    /// The same lines, without comments and docstrings.
    minified: String,
    is_package: bool,
    /// Those that pip recorded, if it installed the module.
    licences: Option<Vec<PathBuf>>,
}

/// An import that is neither pasted nor the standard library's.
#[derive(Deserialize)]
struct Import {
    name: String,
    why: Why,
    file: PathBuf,
    line: usize,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Why {
    Installed,
    Missing,
    /// It is under `try:`, which is how a solution does without its debugging aids on a judge.
    Tried,
    Compiled,
    Computed,
}

pub struct Bundler {
    solution: PathBuf,
    text: Vec<u8>,
    found: Found,
}

impl Bundler {
    pub fn read(solution: &Path, found: &[u8]) -> Result<Self> {
        let text =
            fs::read(solution).with_context(|| format!("cannot read {}", display(solution)))?;
        Ok(Self { solution: solution.to_owned(), text, found: serde_json::from_slice(found)? })
    }

    /// The modules that are imported, other than the standard library's.
    pub fn dependencies(&self) -> Vec<&str> {
        let pasted = self.found.modules.iter().map(|module| module.name.as_str());
        pasted.chain(self.found.left.iter().map(|import| import.name.as_str())).collect()
    }

    pub fn bundle(&self, layout: Layout) -> Result<Bundle> {
        let warnings = self.warnings()?;
        let line = self.found.first_free_line;
        let lines = self.text.split_inclusive(|&byte| byte == b'\n');
        let above: usize = lines.take(line - 1).map(<[u8]>::len).sum();
        let mark = if self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let (head, rest) = self.text.split_at(above.max(mark));

        let mut out = Writer::default();
        out.add_lines_from(Origin::default(), head);
        if !self.found.modules.is_empty() {
            out.add(self.modules(layout));
        }
        out.add_lines_from(Origin { file: 0, position: Position { line, column: 1 } }, rest);

        let mut bundle = Bundle { warnings, ..out.finish(std::slice::from_ref(&self.solution)) };
        let modules = self.found.modules.iter();
        bundle.map.modules = modules.map(|it| (it.pasted_name(), it.file.clone())).collect();
        Ok(bundle)
    }

    fn modules(&self, layout: Layout) -> String {
        let mut text = format!("# The modules that this program imports.\n{LOADER}_paste({{\n");
        for module in &self.found.modules {
            for line in module.credit(&self.solution) {
                text += &format!("# {line}\n");
            }
            let source = if layout == Layout::Minified { &module.minified } else { &module.text };
            let source = source.replace('\\', r"\\").replace("'''", r"\'\'\'");
            let end = if source.is_empty() || source.ends_with('\n') { "" } else { "\n" };
            text += &format!("\"{}\": '''\\\n{source}{end}''',\n", module.pasted_name());
        }
        text += "})\ndel _paste\n\n";
        if self.found.is_utf8 {
            return text;
        }
        // The solution declares another encoding, which then holds for the whole file.
        let in_ascii =
            |c: char| if c.is_ascii() { c.into() } else { format!(r"\U{:08x}", c as u32) };
        text.chars().map(in_ascii).collect()
    }

    /// Names each import that is not pasted, once. It fails for one that no judge can have.
    fn warnings(&self) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let mut named: Vec<_> = self.found.modules.iter().map(|module| &module.name).collect();
        let mut left: Vec<_> = self.found.left.iter().collect();
        left.sort_by_key(|import| import.why == Why::Tried);
        for import in left {
            if named.contains(&&import.name) {
                continue;
            }
            named.push(&import.name);
            let name = escape(&import.name);
            let place = format!("{} line {}", display(&import.file), import.line);
            let may_be_on_path = self.found.changes_path && import.file == self.solution;
            warnings.push(match import.why {
                Why::Compiled => {
                    bail!("{place} imports {name}, which is not Python text and cannot be pasted")
                }
                Why::Missing if may_be_on_path => bail!(
                    "{place} imports {name} through sys.path, where it is not found, so it cannot \
                     be pasted: add its folder before any input is read"
                ),
                Why::Missing => {
                    format!("{place} imports {name}, which is not found, so it is not pasted")
                }
                Why::Installed => format!(
                    "{place} imports {name}, which the judge must have; if it is pure Python, \
                     `bundle = [\"{name}\"]` in grader.toml pastes it in"
                ),
                Why::Tried => format!("{place} imports {name} under `try:`, so it is not pasted"),
                Why::Computed => format!(
                    "{place} imports a module by a computed name, which is pasted only if that \
                     happens before any input is read"
                ),
            });
        }
        Ok(warnings)
    }
}

impl Module {
    /// Its `__file__` in the paste, which tells nothing of the user's folders.
    fn pasted_name(&self) -> String {
        self.name.replace('.', "/") + if self.is_package { "/__init__.py" } else { ".py" }
    }

    /// Says whose it is, once for a package.
    fn credit(&self, solution: &Path) -> Vec<String> {
        if self.name.contains('.') {
            return Vec::new();
        }
        let nearest = || output::licence_files(&self.file.with_file_name(""), solution);
        output::notice(None, &self.licences.clone().unwrap_or_else(nearest))
    }
}
