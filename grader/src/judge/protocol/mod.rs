//! How helpers are called, and what their endings mean. Each protocol has a file.

mod cms;
mod kattis;
mod testlib;

use std::path::Path;

pub use kattis::NEXT_PASS;

use crate::model::{CheckerScore, Protocol};
use crate::run::Captured;

pub struct Conventions {
    /// The exit code with which a validator accepts an input.
    pub valid_input: i32,
    pub output_on_stdin: bool,
    pub arguments: for<'a> fn(Arguments<'a>) -> [&'a Path; 3],
    pub read: fn(&Reply) -> CheckerVerdict,
}

/// What a checker or an interactor may be given.
pub struct Arguments<'a> {
    pub input: &'a Path,
    pub output: &'a Path,
    pub answer: &'a Path,
    pub feedback: &'a Path,
}

/// All that a checker or an interactor left behind.
pub struct Reply<'a> {
    pub code: i32,
    /// Empty for an interactor, whose stdout went to the solution.
    pub stdout: &'a str,
    pub stderr: &'a Captured,
    pub feedback: &'a Path,
}

pub enum CheckerVerdict {
    Accepted,
    Rejected(String),
    /// With no unit, `checker_score` must give one.
    Score {
        value: f64,
        unit: Option<CheckerScore>,
        reason: String,
    },
    /// The solution is to run again, on the file [`NEXT_PASS`].
    NextPass,
    /// The exit code is no verdict. The words follow those for how the program ended.
    UnknownCode(String),
    /// It said something else that is no verdict. The words follow its name.
    Unclear(String),
}

pub fn of(protocol: Protocol) -> Conventions {
    match protocol {
        Protocol::Testlib => testlib::CONVENTIONS,
        Protocol::Kattis => kattis::CONVENTIONS,
        Protocol::Cms => cms::CONVENTIONS,
    }
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}
