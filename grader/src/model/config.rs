//! `grader.toml`: what holds for every problem of a workspace.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The language of a new solution.
    pub language: Option<String>,
    /// Multiplies every time limit.
    pub time_scale: Option<f64>,
    /// The command that opens a new solution, with `{file}` for its path. Empty if there is none.
    pub open: Vec<String>,
    /// Crates from a registry or from git that are pasted into a solution.
    pub bundle: Vec<String>,
    /// By the name of a built-in language.
    pub flags: BTreeMap<String, Flags>,
    pub custom_languages: Vec<CustomLanguage>,
}

impl Config {
    pub const FILE: &str = "grader.toml";
}

/// What the user adds to a compiler's usual flags.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub always: Vec<String>,
    pub debug: Vec<String>,
}

impl Flags {
    pub fn for_build(&self, debug: bool) -> impl Iterator<Item = &str> {
        let for_debugging = if debug { &self.debug[..] } else { &[] };
        self.always.iter().chain(for_debugging).map(String::as_str)
    }
}

/// A language of the user's own. Its commands may hold `{dir}`, `{source}` and `{memory_mib}`.
#[derive(Clone, Debug, Hash)]
pub struct CustomLanguage {
    pub name: String,
    pub extension: String,
    /// The name that the source must have.
    pub file: Option<String>,
    pub build: Option<Vec<String>>,
    pub run: Vec<String>,
}
