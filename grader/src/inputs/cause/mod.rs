//! Goes from a failed case towards its cause, by running the solution again. Nothing here changes
//! a verdict, so a step that meets an error has simply found nothing.

mod alike;
pub mod debug;
mod expected;
pub mod failing_test;
mod reruns;
mod search;
mod split;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::{Duration, Instant};

pub use alike::fail_alike;
pub use failing_test::FailingTest;
pub use search::are_independent;
pub use split::Split;

use crate::judge::{Graded, Grader, Judge, Judged, Runnable, first_solution_failure, solution_of};
use crate::model::Problem;
use failing_test::Texts;

/// The CPU time that a report may spend on failing tests that nobody asked for.
const QUICK: Duration = Duration::from_secs(1);
/// A solution that mostly waits is cheap by its CPU time, and is given up after this long.
const QUICK_BY_THE_CLOCK: Duration = Duration::from_secs(3);
/// What a run costs beyond the solution's own time.
const COST_OF_A_RUN: Duration = Duration::from_millis(3);

/// The failing test of a problem's first failed case, by the problem's ID.
pub type FailingTests = HashMap<String, FailingTest>;

/// The failing test of a case that holds many, however long the search takes.
pub fn failing_test(grader: &Grader, problem: &Problem, case: &Judged) -> Option<FailingTest> {
    let texts = Texts::read(case)?;
    let _progress = grader.observer.progress("finding the failing test", 1);
    find(grader, problem, case, &texts, None)
}

/// The failing tests of as many of these problems as can be searched quickly.
pub fn quick_failing_tests(grader: &Grader, graded: &[&Graded]) -> FailingTests {
    let deadline = Instant::now() + QUICK_BY_THE_CLOCK;
    let mut time_left = QUICK;
    let mut search = |graded: &Graded| {
        let case = first_solution_failure(&graded.cases)?;
        let cost = |tests| (case.usage.cpu + COST_OF_A_RUN) * search::runs_needed(tests);
        // The files are not read if even two tests would take too long.
        if cost(2) > time_left {
            return None;
        }
        let texts = Texts::read(case)?;
        time_left = time_left.checked_sub(cost(texts.tests))?;
        find(grader, graded.entry.problem().ok()?, case, &texts, Some(deadline))
    };
    graded.iter().filter_map(|graded| Some((graded.entry.id.clone(), search(graded)?))).collect()
}

fn find(
    grader: &Grader,
    problem: &Problem,
    case: &Judged,
    texts: &Texts,
    deadline: Option<Instant>,
) -> Option<FailingTest> {
    let judge = Judge::new(problem, &grader.builder).ok()?;
    let runnable = Runnable::build(problem, &solution_of(problem).ok()?, &grader.builder).ok()?;
    let mut reruns = reruns::Reruns { judge: &judge, runnable: &runnable, case, texts, deadline };
    FailingTest::find(&mut reruns)
}
