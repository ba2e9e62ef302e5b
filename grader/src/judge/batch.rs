//! Judges many cases, of many problems, in one parallel pass.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;

use super::{Entrant, Judge, Judged};
use crate::base::cleanup::lock;
use crate::base::parallel;
use crate::cli::suggest;
use crate::cli::terminal::Progress;
use crate::lang::Builder;
use crate::load::problem::{Case, Problem};
use crate::load::workspace::{Choice, Workspace};
use crate::model::verdict::{Exit, Fault, Verdict};
use crate::process::Usage;

/// One problem to grade, as far as it could be read.
pub struct Entry {
    pub id: String,
    pub by_name: bool,
    pub problem: Result<Problem, Fault>,
    pub cases: Result<Vec<Case>, Fault>,
}

pub struct Graded {
    pub entry: Entry,
    /// Why nothing ran.
    pub fault: Option<Fault>,
    pub cases: Vec<Judged>,
}

/// One program on some cases.
pub struct Trial<'a> {
    pub judge: &'a Judge<'a>,
    pub entrant: &'a Entrant,
    pub cases: &'a [Case],
    /// Whether to stop at the first case that the program fails.
    pub fail_fast: bool,
}

impl Entry {
    pub fn load(workspace: &Workspace, Choice { id, by_name }: Choice) -> Self {
        let problem = Problem::load(workspace, &id).map_err(Fault::from);
        let cases = problem.as_ref().map_err(Fault::clone).and_then(|problem| Ok(problem.cases()?));
        Self { id, by_name, problem, cases }
    }

    /// Builds what it takes to judge the solution, or the file that stands in for it.
    fn prepare(
        &self,
        builder: &Builder,
        instead: Option<&PathBuf>,
    ) -> Result<(Judge<'_>, Entrant, &[Case]), Fault> {
        let (problem, cases) = self.read()?;
        let source = super::source(problem, instead).map_err(|skip| self.skipped(skip.message))?;
        if cases.is_empty() {
            return Err(self.no_cases(builder));
        }
        let (judge, entrant) = rayon::join(
            || Judge::new(problem, builder),
            || Entrant::build(problem, &source, builder),
        );
        Ok((judge?, entrant?, cases))
    }

    pub fn read(&self) -> Result<(&Problem, &[Case]), Fault> {
        let problem = self.problem.as_ref().map_err(Fault::clone)?;
        Ok((problem, self.cases.as_ref().map_err(Fault::clone)?))
    }

    pub fn no_cases(&self, builder: &Builder) -> Fault {
        let add = suggest::command("add", &[&self.id], &builder.workspace.flags);
        self.skipped(format!("no cases yet: `{add}` adds one"))
    }

    pub fn skipped(&self, why: String) -> Fault {
        Fault::new(if self.by_name { Verdict::Fail } else { Verdict::Skip }, why)
    }
}

/// Builds every problem, then judges all their cases. A broken problem holds up no other.
pub fn grade(
    builder: &Builder,
    entries: Vec<Entry>,
    instead: Option<&PathBuf>,
    fail_fast: bool,
) -> Vec<Graded> {
    let progress = Progress::new("building", entries.len() as u64);
    let prepared = entries.par_iter().with_max_len(1).map(|entry| entry.prepare(builder, instead));
    let prepared: Vec<_> = prepared.inspect(|_| progress.step()).collect();
    drop(progress);
    let ready = prepared.iter().flatten();
    let trials = ready.map(|(judge, entrant, cases)| Trial { judge, entrant, cases, fail_fast });
    let mut results = run(&trials.collect::<Vec<_>>()).into_iter();
    let faults: Vec<_> = prepared.into_iter().map(Result::err).collect();
    let graded = entries.into_iter().zip(faults).map(|(entry, fault)| {
        let cases = if fault.is_none() { results.next() } else { None };
        Graded { entry, fault, cases: cases.unwrap_or_default() }
    });
    graded.collect()
}

/// The results of each trial, in the order of its cases whatever the number of threads.
///
/// Evidence is kept only for a trial's first failure and for the first case that could not be
/// judged, so that memory and disk stay bounded.
pub fn run(trials: &[Trial]) -> Vec<Vec<Judged>> {
    let numbered = trials.iter().enumerate();
    let work: Vec<_> =
        numbered.flat_map(|(t, trial)| (0..trial.cases.len()).map(move |c| (t, c))).collect();
    let tallies: Vec<_> = trials.iter().map(|trial| Mutex::new(Tally::new(trial))).collect();
    let progress = Progress::new("grading", work.len() as u64);
    let judge_one = |index| {
        let (t, c) = work[index as usize];
        let Trial { judge, entrant, cases, .. } = trials[t];
        if c < lock(&tallies[t]).end {
            let judged = judge.case(entrant, &cases[c]);
            lock(&tallies[t]).record(c, judged);
        }
        progress.step();
        None::<()>
    };
    parallel::in_order(0..work.len() as u64, || true, judge_one);
    tallies.iter().map(|tally| lock(tally).finish()).collect()
}

struct Tally {
    cases: Vec<Option<Judged>>,
    /// Cases from here on are not wanted.
    end: usize,
    fail_fast: bool,
    /// For each exit code, the case that holds evidence.
    witnesses: [Option<usize>; 3],
}

impl Tally {
    fn new(trial: &Trial) -> Self {
        let cases = trial.cases.iter().map(|_| None).collect();
        Self { cases, end: trial.cases.len(), fail_fast: trial.fail_fast, witnesses: [None; 3] }
    }

    fn record(&mut self, index: usize, judged: Judged) {
        if self.fail_fast && !matches!(judged.verdict, Verdict::Ac | Verdict::Unchecked) {
            self.end = self.end.min(index + 1);
        }
        let witness = &mut self.witnesses[judged.verdict.exit() as usize];
        self.cases[index] = Some(judged);
        if let Some(other) = witness.replace(witness.map_or(index, |first| first.min(index)))
            && let Some(later) = &mut self.cases[other.max(index)]
        {
            later.evidence = None;
        }
    }

    fn finish(&mut self) -> Vec<Judged> {
        self.cases.drain(..self.end).flatten().collect()
    }
}

pub fn first_failure(cases: &[Judged]) -> Option<&Judged> {
    cases.iter().find(|case| case.verdict != Verdict::Ac)
}

impl Graded {
    pub fn verdict(&self) -> Verdict {
        let of_cases = first_failure(&self.cases).map_or(Verdict::Ac, |case| case.verdict);
        self.fault.as_ref().map_or(of_cases, |fault| fault.verdict)
    }

    /// The most that any case used of each.
    pub fn peak(&self) -> Usage {
        self.cases.iter().fold(Usage::default(), |peak, case| Usage {
            cpu: peak.cpu.max(case.usage.cpu),
            wall: peak.wall.max(case.usage.wall),
            memory: peak.memory.max(case.usage.memory),
        })
    }
}

pub fn exit(graded: &[Graded]) -> Exit {
    let judged = graded.iter().filter(|problem| problem.verdict() != Verdict::Skip);
    let verdicts =
        judged.flat_map(|p| p.cases.iter().map(|case| case.verdict).chain([p.verdict()]));
    verdicts.map(Verdict::exit).max().unwrap_or(Exit::CannotJudge)
}
