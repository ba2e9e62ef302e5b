//! Runs a solution for the user to watch.

use anyhow::{Context, Result};

use super::{Grader, solution_of};
use crate::base::text;
use crate::judge::live::{self, LiveRun};
use crate::judge::under::Under;
use crate::judge::{self, Entrant, HelperProgram, Side};
use crate::lang::rust;
use crate::model::{Case, Fault, Judgement, Problem, Role, Symbols};
use crate::process::{Runner, Usage};

const BACKTRACE: &str = "RUST_BACKTRACE";

pub fn build(grader: &Grader, problem: &Problem, under: Option<&Under>) -> Result<Entrant, Fault> {
    let mut source = solution_of(problem)?;
    let backtrace = std::env::var_os(BACKTRACE).filter(|_| source.language == rust::NAME);
    if under.is_some_and(Under::is_debugger) {
        source.symbols = Symbols::Everything;
    } else if under.is_some() || backtrace.as_ref().is_some_and(|style| style != "0") {
        source.symbols = Symbols::Lines;
    }
    let mut entrant = Entrant::build(problem, &source, &grader.builder)?;
    entrant.program.built.env.extend(backtrace.map(|style| (BACKTRACE.into(), style)));
    Ok(entrant)
}

/// Runs it on the case's input, or else on the grader's own stdin.
pub fn run(
    problem: &Problem,
    entrant: Entrant,
    case: Option<&Case>,
    under: Option<&Under>,
) -> Result<LiveRun> {
    let open = |case: &Case| {
        let input = judge::input_as_given(problem, &case.input, &Runner::take()?)?;
        text::open(&input.path)
    };
    live::run(problem, entrant, case.map(open).transpose()?, under)
}

/// Runs it against the interactor. `on_words` hears both sides as they speak.
pub fn dialogue(
    grader: &Grader,
    problem: &Problem,
    entrant: Entrant,
    case: &Case,
    under: Option<&Under>,
    on_words: &mut dyn FnMut(Side, &[u8]),
) -> Result<(Usage, Option<Judgement>)> {
    let interactor = HelperProgram::build(problem, Role::Interactor, &grader.builder)?;
    live::dialogue(entrant, &interactor.context("there is no interactor")?, case, under, on_words)
}
