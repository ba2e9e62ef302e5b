//! Runs a failed case again as a debug build, whose checks may name the line at fault.

use crate::judge::{Graded, Grader, Judge, Runnable, first_solution_failure, solution_of};
use crate::model::{Fault, Source, Verdict};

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
