//! A case's input and answer, as programs get them.

use std::path::Path;

use anyhow::Result;

use super::run::Given;
use crate::base::text::Clean;
use crate::model::{Case, Problem};
use crate::run::Runner;

pub struct CaseFiles {
    pub input: Clean,
    pub answer: Option<Clean>,
}

impl CaseFiles {
    pub fn of(problem: &Problem, case: &Case, runner: &Runner) -> Result<Self> {
        let input = input_as_given(problem, &case.input, runner)?;
        let answer = match &case.answer {
            Some(path) => Some(Clean::new(path, runner.scratch())?),
            None => None,
        };
        Ok(Self { input, answer })
    }

    pub fn given<'a>(&'a self, checker_args: &'a [String]) -> Given<'a> {
        let answer = self.answer.as_ref().map(|answer| answer.path.as_path());
        Given { input: &self.input.path, answer, checker_args }
    }
}

/// The input as programs get it: clean, unless the problem asks for it raw.
pub fn input_as_given(problem: &Problem, stored: &Path, runner: &Runner) -> Result<Clean> {
    if problem.settings.raw_input == Some(true) {
        Ok(Clean::as_stored(stored))
    } else {
        Clean::new(stored, runner.scratch())
    }
}
