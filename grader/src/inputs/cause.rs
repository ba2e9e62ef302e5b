//! The cause of a failure: what a debug build stops at, and whether two failures have one cause.

use crate::judge::{Graded, Grader, Judge, Runnable, first_solution_failure, solution_of};
use crate::model::{Fault, Judgement, Source, Verdict};

pub enum Finding {
    /// A check stopped it, with this message.
    Stops(String),
    /// The two builds disagree, as they may on undefined behaviour.
    Passes,
    CannotBuild(Fault),
}

/// What a debug build adds to a problem's first WA or RE, if anything.
pub fn debug_rerun(grader: &Grader, graded: &Graded) -> Option<Finding> {
    let problem = graded.entry.problem().ok()?;
    let failed = first_solution_failure(&graded.cases)?;
    let case = graded.entry.cases().iter().find(|case| case.name == failed.name)?;
    let source = solution_of(problem).ok()?;
    if source.debug || !matches!(failed.verdict(), Verdict::Wa | Verdict::Re) {
        return None;
    }

    let _progress = grader.observer.progress("trying a debug build", 1);
    let ordinary = Runnable::build(problem, &source, &grader.builder).ok()?;
    let source = Source { debug: true, ..source };
    let checked = match Runnable::build(problem, &source, &grader.builder) {
        Ok(checked) => checked,
        Err(fault) => return Some(Finding::CannotBuild(fault)),
    };
    if checked.program.built.argv == ordinary.program.built.argv {
        // The language has no debug build.
        return None;
    }

    let judgement = Judge::new(problem, &grader.builder).ok()?.case(&checked, case).judgement;
    match judgement.verdict {
        Verdict::Ac => Some(Finding::Passes),
        Verdict::Re if judgement != failed.judgement => judgement.reason.map(Finding::Stops),
        _ => None,
    }
}

/// Whether two runs have one verdict and, if that is RE, crashed in one place.
pub fn fail_alike(a: &Judgement, b: &Judgement) -> bool {
    let crashed_alike = || match (place_in(a.reason()), place_in(b.reason())) {
        (None, None) => a.reason == b.reason,
        (here, there) => here == there,
    };
    a.verdict == b.verdict && (a.verdict != Verdict::Re || crashed_alike())
}

/// The first `FILE:LINE` of a runtime's message. The rest of it may quote the input's values.
fn place_in(message: &str) -> Option<(&str, u32)> {
    message.split_whitespace().find_map(|word| {
        let mut parts = word.split(':');
        let file = parts.next().filter(|file| file.contains('.'))?;
        Some((file, parts.next()?.parse().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crashes_are_alike_by_their_place_and_not_by_their_values() {
        let crash = |reason| Judgement::failed(Verdict::Re, reason);
        let first = crash("panicked at a.rs:12:5: the len is 9");
        assert!(fail_alike(&first, &crash("panicked at a.rs:12:5: the len is 2")));
        assert!(!fail_alike(&first, &crash("panicked at a.rs:120:5: the len is 9")));
        let late = crash("raised KeyError: 77 at a.py:4");
        assert!(fail_alike(&late, &crash("raised KeyError: 50 at a.py:4")));
        assert!(!fail_alike(&late, &crash("raised KeyError: 77 at b.py:4")));
        assert!(!fail_alike(&crash("exited with code 1"), &crash("exited with code 3")));
    }
}
