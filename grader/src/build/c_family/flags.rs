//! The compiler's command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::headers::{self, PATH_VARIABLES};
use super::{Build, CFamily};
use crate::build::Invocation;
use crate::build::builder::without_definitions;
use crate::model::{Source, Symbols};

const USUAL: [&str; 2] = ["-O2", "-DONLINE_JUDGE"];
/// Less those that nearly every solution would get.
const WARNINGS: [&str; 3] = ["-Wall", "-Wno-sign-compare", "-Wno-unused-result"];
/// Every call stays in a backtrace.
const DEBUG: [&str; 5] = [
    "-g",
    "-O1",
    "-fno-omit-frame-pointer",
    "-fno-optimize-sibling-calls",
    "-D_GLIBCXX_ASSERTIONS",
];
const SANITIZERS: [&str; 2] = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

#[derive(Clone, Copy, PartialEq)]
pub enum Checks {
    None,
    Sanitizers,
    /// For a machine that has no sanitizers.
    Traps,
}

impl Checks {
    pub fn wanted_for(source: &Source) -> Self {
        if source.debug { Self::Sanitizers } else { Self::None }
    }
}

impl Build<'_> {
    /// With no file and no output.
    pub(super) fn command(&self, checks: Checks) -> Invocation {
        self.command_with(checks, &self.own_folders(), [])
    }

    /// `folders` are searched for headers first. The user's flags come last, so that they win, and
    /// so that a library follows the files that need it.
    pub(super) fn command_with<'p>(
        &self,
        checks: Checks,
        folders: &[PathBuf],
        files: impl IntoIterator<Item = &'p Path>,
    ) -> Invocation {
        let (program, given) = self.compiler_and_flags();
        let standard = if self.language == CFamily::Cpp { "-std=gnu++20" } else { "-std=gnu17" };
        let mut command = Invocation::of(program).arg(standard).args(USUAL).args(WARNINGS);
        command = match checks {
            Checks::None => command,
            Checks::Sanitizers => command.args(DEBUG).args(SANITIZERS),
            Checks::Traps => command.args(DEBUG).arg("-ftrapv"),
        };
        command = match self.source.symbols {
            Symbols::None => command,
            Symbols::Lines => command.arg("-g"),
            Symbols::Everything => command.args(["-g", "-O0"]),
        };
        for folder in folders {
            let flag = if self.builder.is_solutions(folder) { "-idirafter" } else { "-I" };
            command = command.arg(flag).arg(self.builder.short(folder));
        }
        if self.includes_itself() {
            // `__FILE__` is a path from the root, where the compiler runs.
            command = command.args(["-iquote", "."]);
        }
        if self.source.is_alone {
            command.env.extend(PATH_VARIABLES.map(|name| (name.into(), OsString::new())));
        }
        command.args(files).args(given)
    }

    fn includes_itself(&self) -> bool {
        let text = std::fs::read(&self.source.file).unwrap_or_default();
        memchr::memmem::find(&text, b"include __FILE__").is_some()
    }

    /// Splits `ccache g++ -std=c++17` before its first flag, and adds those of `grader.toml`.
    pub(super) fn compiler_and_flags(&self) -> (&[OsString], Vec<OsString>) {
        let words = &self.compiler.command;
        let is_flag = |word: &&OsString| word.as_encoded_bytes().starts_with(b"-");
        let length = words.iter().take_while(|word| !is_flag(word)).count();
        let (program, flags) = words.split_at(length.max(1));
        let flags = [flags, &self.builder.users_flags(self.source)].concat();
        if self.source.is_alone {
            return (program, without_definitions(&headers::split_flags(&flags).others));
        }
        (program, flags)
    }

    /// The folders that are searched for this source alone.
    pub(super) fn own_folders(&self) -> Vec<PathBuf> {
        let beside = self.source.file.parent().map(Path::to_owned);
        beside.into_iter().chain(self.source.include_folders.clone()).collect()
    }
}
