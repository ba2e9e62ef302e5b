//! The compiler's command line, and what differs from one compiler to the next: an old GCC, MinGW,
//! and Clang with its own library.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::headers::PATH_VARIABLES;
use super::{CBuild, CFamily};
use crate::base::disk::TempDir;
use crate::base::{digest, system};
use crate::build::cache::Rules;
use crate::build::{Invocation, without_definitions};
use crate::model::{Source, Symbols};

pub const ALL_HEADERS: &str = "bits/stdc++.h";
const OWN_ALL_HEADERS: &str = include_str!("../../../templates/stdc++.h");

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
        match source.debug {
            false => Self::None,
            // MinGW has no sanitizers.
            true if cfg!(windows) => Self::Traps,
            true => Self::Sanitizers,
        }
    }
}

impl CBuild<'_> {
    /// With no file and no output.
    pub(super) fn command(&self) -> Invocation {
        self.command_with(Checks::wanted_for(self.source), &self.own_folders(), &[])
    }

    /// The same with no name defined, not even `ONLINE_JUDGE`.
    pub fn command_without_definitions(&self) -> Invocation {
        let command = self.command();
        Invocation { argv: without_definitions(&command.argv), ..command }
    }

    /// `folders` are searched for headers first. The user's flags come last, so that they win, and
    /// so that a library follows the files that need it.
    pub(super) fn command_with(
        &self,
        checks: Checks,
        folders: &[PathBuf],
        files: &[PathBuf],
    ) -> Invocation {
        let mut command =
            Invocation::of(self.program).args(self.own_flags()).args(USUAL).args(WARNINGS);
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
        if self.text.contains("include __FILE__") {
            // `__FILE__` is a path from the root, where the compiler runs.
            command = command.args(["-iquote", "."]);
        }
        if self.source.is_alone {
            command.env.extend(PATH_VARIABLES.map(|name| (name.into(), OsString::new())));
        }
        command.args(files).args(&self.flags)
    }

    /// The flags that make this compiler act as a judge's does.
    fn own_flags(&self) -> Vec<OsString> {
        let mut flags = vec![standard(self.language, self.gcc_version).into()];
        if cfg!(windows) {
            // Or the program would need MinGW's DLLs on the PATH.
            flags.push("-static".into());
        }
        if cfg!(windows) && self.source.is_helper {
            // Or testlib would want CRLF in the input.
            flags.push("-DFOR_LINUX".into());
        }
        flags.extend(self.flag_for_missing_headers());
        flags
    }

    /// Clang's own library lacks `bits/stdc++.h`. This is `-idirafter` by its long name, which
    /// names none of the user's folders: a judge has that header, so it is never pasted in.
    pub fn flag_for_missing_headers(&self) -> Option<OsString> {
        let mut flag = OsString::from("--include-directory-after=");
        flag.push(self.folder_for_missing_headers()?);
        Some(flag)
    }

    fn folder_for_missing_headers(&self) -> Option<PathBuf> {
        let may_lack_it = self.language == CFamily::Cpp && self.gcc_version.is_none();
        may_lack_it.then(|| self.builder.cache.join("include").join(digest(&OWN_ALL_HEADERS)))
    }

    pub fn write_missing_headers(&self) -> Result<()> {
        match self.folder_for_missing_headers().map(|folder| folder.join(ALL_HEADERS)) {
            Some(file) if !file.exists() => {
                TempDir::place(&file, |draft| fs::write(draft, OWN_ALL_HEADERS))
            }
            _ => Ok(()),
        }
    }

    /// An older GCC takes the `-` of `-MF -` for a file's name.
    pub fn lists_while_compiling(&self) -> bool {
        self.gcc_version.is_none_or(|version| version >= 8)
    }

    /// The files in the compiler's list of what it read.
    pub fn files_in(&self, list: &[u8]) -> Vec<PathBuf> {
        let knows_unicode = self.gcc_version.is_none_or(|version| version >= 13);
        let list = if knows_unicode { list.to_owned() } else { system::from_code_page(list) };
        let files = Rules::parse(&list, self.builder.root).files;
        // As the system's folders are, so that they can be compared.
        files.into_iter().map(|file| std::path::absolute(&file).unwrap_or(file)).collect()
    }
}

/// `g++ (Debian 12.2.0-14) 12.2.0`, and a copyright.
pub fn gcc_version(answer: &str) -> Option<u32> {
    let first_line = answer.lines().next().filter(|_| answer.contains("Free Software Foundation"));
    let mut after_brackets = first_line?.split(") ").skip(1);
    after_brackets.find_map(|rest| rest.split('.').next()?.parse().ok())
}

/// C++20 and C17, or the newest before them that an old GCC knows.
fn standard(language: CFamily, gcc_version: Option<u32>) -> &'static str {
    match (language, gcc_version) {
        (CFamily::Cpp, Some(..=4)) => "-std=gnu++1y",
        (CFamily::Cpp, Some(5..=7)) => "-std=gnu++17",
        (CFamily::Cpp, Some(8 | 9)) => "-std=gnu++2a",
        (CFamily::Cpp, _) => "-std=gnu++20",
        (CFamily::C, Some(..=7)) => "-std=gnu11",
        (CFamily::C, _) => "-std=gnu17",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_gcc_gets_the_newest_standard_that_it_knows() {
        for (first_line, flag) in [
            ("g++.exe (tdm64-1) 4.9.2", "-std=gnu++1y"),
            ("g++.exe (MinGW.org GCC-6.3.0-1) 6.3.0", "-std=gnu++17"),
            ("g++ (GCC) 8.5.0 20210514 (Red Hat 8.5.0-22)", "-std=gnu++2a"),
            ("g++ (Debian 12.2.0-14) 12.2.0", "-std=gnu++20"),
        ] {
            let answer = format!("{first_line}\nCopyright (C) 2016 Free Software Foundation, Inc.");
            assert_eq!(standard(CFamily::Cpp, gcc_version(&answer)), flag);
        }
        assert_eq!(gcc_version("Apple clang version 15.0.0 (clang-1500.3.9.4)"), None);
    }
}
