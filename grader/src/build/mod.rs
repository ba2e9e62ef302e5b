//! Turns a source into a program that can be started. How a language is built and how it crashes
//! is in its own file or folder, behind [`Language`].

mod builder;
mod c_family;
mod cache;
mod custom;
mod invocation;
mod languages;
mod overhead;
pub mod python;
pub mod rust;
pub mod scripts;
mod stack;
mod tool;
mod trace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

pub use builder::{Builder, without_definitions};
pub use c_family::{HEADER_EXTENSIONS, compiler as c_compiler};
pub use cache::Rules;
pub use invocation::Invocation;
pub use languages::Languages;
pub use rust::{Package, package_name, shared_crates_in};
pub use trace::last_words;

use crate::model::{Bytes, Fault, Source};
use crate::run::Outcome;
use overhead::Overhead;

/// Stands for the problem's title in a template.
pub const TITLE: &str = "{{title}}";

/// How a solution reads and writes.
#[derive(Clone, Copy)]
pub enum Streams<'a> {
    /// Through the files with these names, or else stdin and stdout.
    Files {
        input: Option<&'a str>,
        output: Option<&'a str>,
    },
    Dialogue,
}

pub trait Language: Send + Sync {
    fn name(&self) -> &str;

    /// The usual one comes first.
    fn extensions(&self) -> Vec<&str>;

    /// What a new solution holds. It may have [`TITLE`] in a comment.
    fn template(&self, streams: Streams) -> String;

    /// Whether this machine has its compiler or interpreter.
    fn is_set_up(&self, builder: &Builder) -> bool;

    /// Fails with CE where the source is at fault, and with FAIL otherwise.
    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault>;

    /// What the language's runtime said of a program's end, if anything. `file` is the program's
    /// source, as the compiler was given it.
    fn crash(&self, outcome: &Outcome, file: &str) -> Option<Crash>;
}

/// What a language's runtime says of a program's end.
#[derive(PartialEq)]
pub enum Crash {
    StackOverflow,
    AllocationRefused,
    FileTooLarge,
    /// A panic or an exception, in words that can follow the program's name.
    Error(String),
    /// The same, where the runtime then exits with a code that the program might have chosen.
    Uncaught(String),
}

/// Variables to set for a program.
pub type Environment = Vec<(OsString, OsString)>;

/// What a language makes of a source.
#[derive(Default)]
pub struct Built {
    pub argv: Vec<OsString>,
    pub env: Environment,
    /// The user's other files that it names: modules, headers, included data. Not crates.
    pub includes: Vec<PathBuf>,
    /// Every file of the user's that went into it, with the sources and manifests of their crates.
    pub read: Vec<PathBuf>,
    /// What the compiler said of the source itself, a line each.
    pub warnings: Vec<String>,
    /// The stack that it was linked with, which it gets whatever the system's limit is.
    pub linked_stack: Option<Bytes>,
    overhead: Overhead,
}

pub struct Program {
    pub source: Source,
    pub built: Built,
    pub language: Runtime,
}

/// A language, as it speaks of one program.
pub struct Runtime {
    language: Arc<dyn Language>,
    file: String,
}

impl Runtime {
    pub fn crash(&self, outcome: &Outcome) -> Option<Crash> {
        self.language.crash(outcome, &self.file)
    }
}
