//! Goes from a failed case towards its cause, by running the solution again. Nothing here changes
//! a verdict, so a step that meets an error has simply found nothing.

mod alike;
pub mod debug;
mod expected;
mod failing_test;
mod reruns;
mod search;
mod split;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub use alike::fail_alike;
pub use failing_test::FailingTest;
pub use search::are_independent;
pub use split::Split;

use super::{Grader, solution_of};
use crate::judge::{Entrant, Judge, Judged};
use crate::model::{Exit, Problem};
use failing_test::Texts;

/// The first case that the solution failed. One that could not be judged has no cause to find.
pub fn first_failed(cases: &[Judged]) -> Option<&Judged> {
    cases.iter().find(|case| case.verdict().exit() == Exit::SolutionFailed)
}

/// The failing test of a case that holds many, however long the search takes.
pub fn failing_test(grader: &Grader, problem: &Problem, case: &Judged) -> Option<FailingTest> {
    let texts = Texts::read(case)?;
    let _progress = grader.observer.progress("finding the failing test", 1);
    find(grader, problem, case, &texts, None)
}

fn find(
    grader: &Grader,
    problem: &Problem,
    case: &Judged,
    texts: &Texts,
    deadline: Option<Instant>,
) -> Option<FailingTest> {
    let judge = Judge::new(problem, &grader.builder).ok()?;
    let entrant = Entrant::build(problem, &solution_of(problem).ok()?, &grader.builder).ok()?;
    let mut reruns = reruns::Reruns { judge: &judge, entrant: &entrant, case, texts, deadline };
    FailingTest::find(&mut reruns)
}
