//! What a program is built from.

use std::path::{Path, PathBuf};

use super::{Bytes, Settings};

#[derive(Clone, Debug)]
pub struct Source {
    /// The language's name, such as `rust` or `cpp`.
    pub language: String,
    /// The file that holds `main`. Messages name it.
    pub file: PathBuf,
    /// Further sources that are built together with it.
    pub more_files: Vec<PathBuf>,
    /// Searched for headers and modules, after the file's own folder.
    pub include_folders: Vec<PathBuf>,
    /// Copied into its working folder before each run.
    pub extra_files: Vec<PathBuf>,
    /// The stack that the program will be allowed, which some systems must know when linking.
    pub stack: Bytes,
    pub manifest: Manifest,
    /// The Rust edition to use in place of the manifest's.
    pub edition: Option<String>,
    /// Whether it is built with checks, to find a fault.
    pub debug: bool,
    pub symbols: Symbols,
    /// Whether it is built as a judge would get it: without the user's folders of headers.
    pub is_alone: bool,
    /// Whether it is one of the problem's helpers, whose exit code is read as a verdict.
    pub is_helper: bool,
    /// Whether it is a solution that is still as it was made.
    pub is_untouched: bool,
    /// Other solutions that the user wrote for the problem, and that are not graded.
    pub passed_over: Vec<PathBuf>,
}

impl Source {
    /// One file, to be built as a judge would.
    pub fn new(language: &str, file: &Path) -> Self {
        Self {
            language: language.to_owned(),
            file: file.to_owned(),
            more_files: Vec::new(),
            include_folders: Vec::new(),
            stack: Settings::default().limits().stack,
            manifest: Manifest::None,
            edition: None,
            debug: false,
            symbols: Symbols::None,
            is_alone: false,
            is_helper: false,
            is_untouched: false,
            passed_over: Vec::new(),
            extra_files: Vec::new(),
        }
    }

    /// The file, and then the further ones.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.file).chain(&self.more_files).map(PathBuf::as_path)
    }
}

/// What a program tells of its source to the tools that look at it. A debug build always has lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbols {
    None,
    /// For a backtrace or a profiler. The code stays as a judge would make it.
    Lines,
    /// For a debugger, which must see every variable. Nothing is optimised.
    Everything,
}

/// The folder of the `Cargo.toml` that gives a Rust source its edition and crates.
#[derive(Clone, Debug)]
pub enum Manifest {
    None,
    In(PathBuf),
    /// For a reference, which often starts as a copy of the solution, crates and all.
    IfItHasCrates(PathBuf),
}

/// What the user asks of one run, whichever problems it takes.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A file to judge in place of the solution.
    pub solution_override: Option<PathBuf>,
    pub debug: bool,
}
