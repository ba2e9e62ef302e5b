//! Judges many cases, of many problems, in one parallel pass.

use std::sync::Mutex;

use super::{Entrant, Judge, Judged};
use crate::base::cleanup::lock;
use crate::base::parallel;
use crate::model::{Case, Verdict};

/// One program on some cases.
pub struct Trial<'a> {
    pub judge: &'a Judge<'a>,
    pub entrant: &'a Entrant,
    pub cases: &'a [Case],
    /// Whether to stop at the first case that the program fails.
    pub fail_fast: bool,
}

/// The results of each trial, in the order of its cases whatever the number of threads.
/// `on_case` is called once for each case, run or not.
pub fn run(trials: &[Trial], on_case: impl Fn() + Sync) -> Vec<Vec<Judged>> {
    let tallies: Vec<_> = trials.iter().map(|trial| Mutex::new(Tally::new(trial))).collect();
    let mut work = Vec::new();
    for (trial, tally) in trials.iter().zip(&tallies) {
        work.extend((0..trial.cases.len()).map(|index| (trial, tally, index)));
    }
    let judge_one = |number| {
        let (trial, tally, index) = work[number as usize];
        if index < lock(tally).end {
            let judged = trial.judge.case(trial.entrant, &trial.cases[index]);
            lock(tally).record(index, judged);
        }
        on_case();
        None::<()>
    };
    parallel::in_order(0..work.len() as u64, || true, judge_one);
    tallies.iter().map(|tally| lock(tally).finish()).collect()
}

/// The results of one trial so far.
struct Tally {
    cases: Vec<Option<Judged>>,
    /// Cases from here on are not wanted.
    end: usize,
    fail_fast: bool,
    /// For each exit code, the first case that has it. Only those keep their evidence, so that
    /// memory and disk stay bounded.
    witnesses: [Option<usize>; 3],
}

impl Tally {
    fn new(trial: &Trial) -> Self {
        let cases = trial.cases.iter().map(|_| None).collect();
        Self { cases, end: trial.cases.len(), fail_fast: trial.fail_fast, witnesses: [None; 3] }
    }

    fn record(&mut self, index: usize, judged: Judged) {
        if self.fail_fast && !matches!(judged.verdict(), Verdict::Ac | Verdict::Unchecked) {
            self.end = self.end.min(index + 1);
        }
        let witness = &mut self.witnesses[judged.verdict().exit() as usize];
        self.cases[index] = Some(judged);

        let other = *witness.get_or_insert(index);
        *witness = Some(other.min(index));
        if other != index
            && let Some(later) = &mut self.cases[other.max(index)]
        {
            later.evidence = None;
        }
    }

    fn finish(&mut self) -> Vec<Judged> {
        self.cases.drain(..self.end).flatten().collect()
    }
}
