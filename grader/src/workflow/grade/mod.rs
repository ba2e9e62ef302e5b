//! Builds every problem, then judges all their cases. A broken problem holds up no other.

mod entry;

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

pub use entry::Entry;

use super::{Grader, no_cases, solution_of};
use crate::judge::batch::Trial;
use crate::judge::scores::{self, Score};
use crate::judge::{Entrant, Judge, Judged, first_not_accepted};
use crate::lang::Built;
use crate::load::Choice;
use crate::model::{Exit, Fault, Verdict};
use crate::process::Usage;

pub struct Graded {
    pub entry: Entry,
    /// Why nothing ran.
    pub fault: Option<Fault>,
    pub cases: Vec<Judged>,
    /// The user's files that went into the solution. After CE, those that are known.
    pub files_read: Vec<PathBuf>,
    /// The compiler's, about the solution's own file.
    pub warnings: Vec<String>,
}

/// Reads the problems. If there are `case_words`, each keeps only the cases that those name.
pub fn entries(grader: &Grader, chosen: Vec<Choice>, case_words: &[String]) -> Result<Vec<Entry>> {
    let mut entries = chosen.into_par_iter().map(|choice| Entry::load(grader, choice)).collect();
    if !case_words.is_empty() {
        entry::keep_cases(&mut entries, case_words)?;
    }
    Ok(entries)
}

pub fn grade(grader: &Grader, entries: Vec<Entry>, fail_fast: bool) -> Vec<Graded> {
    let progress = grader.observer.progress("building", entries.len() as u64);
    let build_one = |entry| {
        let built = build(grader, entry).map_err(|fault| entry.weigh(fault));
        progress.step();
        built
    };
    let built: Vec<_> = entries.par_iter().with_max_len(1).map(build_one).collect();
    drop(progress);

    let mut trials = Vec::new();
    for (entry, built) in entries.iter().zip(&built) {
        if let Ok((judge, entrant)) = built {
            trials.push(Trial { judge, entrant, cases: entry.cases(), fail_fast });
        }
    }
    let mut results = grader.run_trials(&trials).into_iter();

    // Each judge borrows its entry, so the judges are dropped before the entries are moved.
    let entrants: Vec<Result<Entrant, Fault>> =
        built.into_iter().map(|built| built.map(|(_judge, entrant)| entrant)).collect();
    let mut graded = Vec::new();
    for (entry, entrant) in entries.into_iter().zip(entrants) {
        graded.push(match entrant {
            Ok(entrant) => {
                let Built { read, warnings, .. } = entrant.program.built;
                let cases = results.next().expect("each entrant has had a trial");
                Graded { entry, fault: None, cases, files_read: read, warnings }
            }
            Err(fault) => {
                let (files_read, fault) = (fault.read.clone(), Some(fault));
                Graded { entry, fault, cases: Vec::new(), files_read, warnings: Vec::new() }
            }
        });
    }
    graded
}

/// Grades one problem.
pub fn grade_one(grader: &Grader, entry: Entry, fail_fast: bool) -> Graded {
    grade(grader, vec![entry], fail_fast).remove(0)
}

fn build<'a>(grader: &Grader, entry: &'a Entry) -> Result<(Judge<'a>, Entrant), Fault> {
    let problem = entry.problem()?;
    let cases = problem.cases()?;
    let solution = solution_of(problem)?;
    if cases.is_empty() {
        return Err(no_cases(problem));
    }
    let (judge, entrant) = rayon::join(
        || Judge::new(problem, &grader.builder),
        || Entrant::build(problem, &solution, &grader.builder),
    );
    Ok((judge?, entrant?))
}

impl Graded {
    pub fn verdict(&self) -> Verdict {
        match &self.fault {
            Some(fault) => fault.verdict,
            None => first_not_accepted(&self.cases).map_or(Verdict::Ac, Judged::verdict),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.verdict().exit() != Exit::Success
    }

    /// Whether its solution was graded, though it is still as `new` wrote it.
    pub fn is_not_started(&self) -> bool {
        let solution = self.entry.problem.as_ref().map(|problem| &problem.solution);
        self.fault.is_none() && matches!(solution, Ok(Ok(Some(source))) if source.is_untouched)
    }

    /// The worst of its cases, and not only of the first that failed.
    pub fn exit(&self) -> Exit {
        self.cases.iter().map(|case| case.verdict().exit()).fold(self.verdict().exit(), Exit::max)
    }

    /// `None` for a problem without groups.
    pub fn score(&self) -> Option<Score> {
        scores::score(self.entry.problem().ok()?, &self.cases)
    }

    /// The most that any case used of each.
    pub fn peak(&self) -> Usage {
        self.cases.iter().fold(Usage::default(), |peak, case| peak.max(case.usage))
    }
}

/// A run that graded nothing has not succeeded.
pub fn exit(graded: &[Graded]) -> Exit {
    let judged = graded.iter().filter(|problem| problem.verdict() != Verdict::Skip);
    judged.map(Graded::exit).max().unwrap_or(Exit::CannotJudge)
}
