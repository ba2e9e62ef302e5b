//! Runs a solution for the user to watch.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

use anyhow::{Context, Result};

use super::{Grader, solution_of};
use crate::base::text;
use crate::judge::live::{self, LiveRun};
use crate::judge::{self, Entrant, HelperProgram, Side};
use crate::model::{Case, Fault, Judgement, Problem, Role};
use crate::process::{Runner, Usage};

pub fn build(grader: &Grader, problem: &Problem) -> Result<Entrant, Fault> {
    Entrant::build(problem, &solution_of(problem)?, &grader.builder)
}

/// Runs it on the case's input, or else on the grader's own stdin.
pub fn run(problem: &Problem, entrant: Entrant, case: Option<&Case>) -> Result<LiveRun> {
    let stdin = match case {
        Some(case) => {
            let input = judge::input_as_given(problem, &case.input, &Runner::take()?)?;
            text::open(&input.path)?
        }
        None => File::from(io::stdin().as_fd().try_clone_to_owned()?),
    };
    live::run(problem, entrant, stdin)
}

/// Runs it against the interactor. `on_words` hears both sides as they speak.
pub fn dialogue(
    grader: &Grader,
    problem: &Problem,
    entrant: Entrant,
    case: &Case,
    on_words: &mut dyn FnMut(Side, &[u8]),
) -> Result<(Usage, Option<Judgement>)> {
    let interactor = HelperProgram::build(problem, Role::Interactor, &grader.builder)?;
    live::dialogue(entrant, &interactor.context("there is no interactor")?, case, on_words)
}
