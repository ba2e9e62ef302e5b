//! Turns a source into a program that can be started. All that is known of a language is in its
//! own file or folder, behind [`Language`].

mod builder;
mod c_family;
mod cache;
mod ending;
mod languages;
mod python;
pub mod rust;
mod stack;
mod tool;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

pub use builder::Builder;
pub use ending::Crash;
pub use languages::Languages;

use crate::model::{Bytes, Fault, Source};
use crate::process::Outcome;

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

    /// Fails with CE where the source is at fault, and with FAIL otherwise.
    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault>;

    /// What the language's runtime said of a program's end, if anything.
    fn crash(&self, outcome: &Outcome) -> Option<Crash>;
}

/// What a language makes of a source.
pub struct Built {
    pub argv: Vec<OsString>,
    /// The user's other files that went into it: modules, headers, included data. Not crates.
    pub includes: Vec<PathBuf>,
    /// The stack that it was linked with, which it gets whatever the system's limit is.
    pub linked_stack: Option<Bytes>,
}

pub struct Program {
    pub source: Source,
    pub built: Built,
    language: Arc<dyn Language>,
}
