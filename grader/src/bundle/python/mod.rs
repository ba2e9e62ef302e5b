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

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Deserialize;

use super::output::{self, Origin, Position, Writer};
use super::{Bundle, Layout};
use crate::base::order;
use crate::base::text::{self, display, escape};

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
        let text = text::read(solution)?;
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
        order::sort_by_key(&mut left, |import| import.why == Why::Tried);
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

/// The bundler from text to text. Each paste is run far from the user's files.
#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::{Bundle, Bundler, Layout, Result, Search};
    use crate::bundle::testing::{Folder, assert_lean, lacks};

    /// The solution lies in `mine/`. `$PYTHONPATH` has `library/` and `site-packages/`.
    fn read(folder: &Folder, source: impl AsRef<[u8]>, bundled: &[String]) -> Result<Bundler> {
        let solution = &folder.write("mine/main.py", source);
        let (beside, judges) = (folder.path("mine"), &folder.path("problem"));
        let folders = vec![beside.as_path(), judges];
        let search = Search { solution, folders, standard_comes_first: false, judges, bundled };
        let path = std::env::join_paths(["library", "site-packages"].map(|it| folder.path(it)))?;
        let found =
            folder.run(Command::new("python3").args(search.arguments()).env("PYTHONPATH", path));
        Bundler::read(solution, found.as_bytes())
    }

    fn bundle(folder: &Folder, source: impl AsRef<[u8]>, bundled: &[String]) -> Result<Bundle> {
        read(folder, source, bundled)?.bundle(Layout::Readable)
    }

    #[track_caller]
    fn output_of(bundle: &Bundle) -> String {
        assert_lean(&String::from_utf8_lossy(&bundle.text));
        let alone = Folder::with(&[]);
        alone.run(Command::new("python3").arg("-I").arg(alone.write("main.py", &bundle.text)))
    }

    #[test]
    fn each_module_has_its_own_names_and_runs_once_when_it_is_first_imported() {
        if lacks("python3") {
            return;
        }
        let folder = Folder::with(&[
            ("library/kit/__init__.py", "print('kit')\n__all__ = ['starred']"),
            ("library/kit/starred.py", "print('starred')"),
            ("library/kit/unwanted.py", ""),
            ("library/kit/bare/a.py", "from . import b\nN = 1\nprint(__name__)"),
            ("library/kit/bare/b.py", "from ..bare import a\nN = 2\ndef both(): return a.N + N"),
            ("mine/late.py", "def f(x: int): pass\nprint(f.__annotations__['x'])"),
            ("mine/demo.py", "if __name__ == '__main__':\n    import absent\n    print('demo')"),
        ]);
        let source = "'''Mine.'''\nfrom __future__ import annotations\nprint(__doc__)\n\
                      import demo, kit.bare.a\nfrom kit import *\nfrom kit.bare.b import both\n\
                      N = compile = exec = sys = 9\n\
                      if __name__ == '__main__':\n    print(both(), '_paste' in dir())\n    import late";
        let bundle = bundle(&folder, source, &[]).unwrap();
        assert_eq!(output_of(&bundle), "Mine.\nkit\nkit.bare.a\nstarred\n3 False\n<class 'int'>\n");
        assert_eq!(bundle.warnings, [""; 0]);
    }

    #[test]
    fn strings_keep_their_values_in_any_encoding() {
        if lacks("python3") {
            return;
        }
        let folder =
            Folder::with(&[("mine/text.py", "\u{feff}S = '''é\r\n\\\\''' + r'\\题' + ''''''")]);
        let rest = b"@lambda f: f\ndef f(): pass\nimport text\nprint(ascii(text.S))";
        for head in [&b"# coding: latin-1\n# \xe9\n"[..], "\u{feff}".as_bytes()] {
            let bundle = bundle(&folder, [head, rest].concat(), &[]).unwrap();
            assert_eq!(output_of(&bundle), concat!(r"'\xe9\n\\\\\u9898'", "\n"));
        }
    }

    #[test]
    fn minifying_takes_out_comments_and_docstrings_but_no_line() {
        if lacks("python3") {
            return;
        }
        let module = "# Copyright Someone\n'''Unwanted\n'''\nimport sys  # unwanted é\n\
                      def f():\n    'Unwanted.'\nS = (\n'# a'\n)\n'b'.join('')\nf'{print(S)}'\n\
                      print(sys._getframe().f_lineno)";
        let bundler = read(&Folder::with(&[("mine/kit.py", module)]), "import kit", &[]).unwrap();
        let bundle = bundler.bundle(Layout::Minified).unwrap();
        assert_eq!(output_of(&bundle), "# a\n12\n");
        assert!(String::from_utf8_lossy(&bundle.text).contains("# Copyright Someone"));
    }

    #[test]
    fn folders_and_names_that_the_code_computes_are_followed() {
        if lacks("python3") {
            return;
        }
        let folder = Folder::with(&[
            (
                "far/kit/__init__.py",
                "import os\n__path__.append(os.path.dirname(__file__) + '/inner')",
            ),
            ("far/kit/inner/one.py", "N = 1"),
            ("far/two.py", "N = 2"),
        ]);
        let source = "import importlib, os, sys\n\
                      sys.path.append(os.path.dirname(__file__) + '/../far')\nimport kit\n\
                      two = importlib.import_module('tw' + 'o')\n\
                      if 'mine' in __file__: input()\nfrom kit.one import N\nprint(N + two.N)";
        let bundle = bundle(&folder, source, &[]).unwrap();
        assert_eq!(output_of(&bundle), "3\n");
        assert!(bundle.warnings[0].contains("main.py line 4 imports a module by a computed name"));
    }

    #[test]
    fn what_is_not_pasted_is_named_unless_every_judge_or_this_one_has_it() {
        if lacks("python3") {
            return;
        }
        let folder = Folder::with(&[
            ("site-packages/theirs.py", "N = 3"),
            ("site-packages/Theirs-1.dist-info/RECORD", "theirs.py,,"),
            ("site-packages/Theirs-1.dist-info/LICENSE", "Copyright (c) 2020 The Authors"),
            ("mine/aid.py", "unwanted"),
            ("problem/task.py", "unwanted"),
        ]);
        let source = "import heapq, os.path, theirs\ntry:\n    import aid\nexcept ImportError:\n    pass\n\
                      print(theirs.N)\nif False: import absent, task, theirs";
        let plain = bundle(&folder, source, &[]).unwrap();
        assert_eq!(plain.text, source.as_bytes());
        let expected = [
            "line 1 imports theirs, which the judge must have; if it is pure Python",
            "line 7 imports absent, which is not found",
            "line 3 imports aid under `try:`",
        ];
        assert_eq!(plain.warnings.len(), expected.len(), "{:?}", plain.warnings);
        for (warning, words) in plain.warnings.iter().zip(expected) {
            assert!(warning.contains(words), "{warning}");
        }

        let whole = bundle(&folder, source, &["Theirs".into()]).unwrap();
        assert_eq!((output_of(&whole).as_str(), whole.warnings.len()), ("3\n", 2));
        assert!(String::from_utf8_lossy(&whole.text).contains("# Copyright (c) 2020 The Authors"));
    }

    #[test]
    fn a_module_with_no_text_or_no_known_folder_is_refused() {
        if lacks("python3") {
            return;
        }
        let folder = Folder::with(&[("mine/fast.pyc", "")]);
        let far = "import sys\nsys.path.append('/far')\nif False:\n    import dsu";
        for (source, words) in [
            ("import fast", "main.py line 1 imports fast, which is not Python text"),
            (far, "main.py line 4 imports dsu through sys.path"),
        ] {
            let refusal = bundle(&folder, source, &[]).err().unwrap();
            assert!(refusal.to_string().contains(words), "{refusal}");
        }
    }
}
