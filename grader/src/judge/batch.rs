//! Judges many cases, of many problems, in one parallel pass.

use std::collections::HashMap;
use std::sync::Mutex;

use super::{InGroup, Judge, Judged, Runnable};
use crate::base::cleanup::lock;
use crate::base::parallel;
use crate::model::{Case, Exit, Verdict};

/// One program on some cases.
pub struct Trial<'a> {
    pub judge: &'a Judge<'a>,
    pub runnable: &'a Runnable,
    pub cases: &'a [Case],
    /// Whether each group stops at the first case that the program fails. The cases that are in no
    /// group count as one.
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
        if lock(tally).is_wanted(index) {
            let judged = trial.judge.case(trial.runnable, &trial.cases[index]);
            lock(tally).record(index, judged);
        }
        on_case();
        None::<()>
    };
    parallel::in_order(0..work.len() as u64, |_| true, judge_one);
    tallies.iter().map(|tally| lock(tally).finish()).collect()
}

/// The results of one trial so far.
struct Tally<'a> {
    trial: &'a Trial<'a>,
    cases: Vec<Option<Judged>>,
    /// The case at which each group has stopped.
    stops: HashMap<Option<usize>, usize>,
    /// For each exit code, the first case that has it. Only those keep their evidence, so that
    /// memory and disk stay bounded.
    first_by_exit: [Option<usize>; 3],
}

impl<'a> Tally<'a> {
    fn new(trial: &'a Trial<'a>) -> Self {
        let cases = trial.cases.iter().map(|_| None).collect();
        Self { trial, cases, stops: HashMap::new(), first_by_exit: [None; 3] }
    }

    fn is_wanted(&self, index: usize) -> bool {
        let goes_on = |group| self.stops.get(&group).is_none_or(|&stop| index <= stop);
        self.trial.judge.groups_of(&self.trial.cases[index]).into_iter().any(goes_on)
    }

    fn record(&mut self, index: usize, mut judged: Judged) {
        if self.trial.fail_fast {
            self.stop_groups(index, &judged);
        }
        if judged.judgement.is_accepted() {
            judged.shorten_stderr();
        }
        let exit = if judged.only_kept_limits() { Exit::Success } else { judged.verdict().exit() };
        let first = &mut self.first_by_exit[exit as usize];
        self.cases[index] = Some(judged);

        let Some(known) = *first else {
            *first = Some(index);
            return;
        };
        *first = Some(known.min(index));
        if let Some(later) = &mut self.cases[known.max(index)] {
            later.evidence = None;
            later.shorten_stderr();
        }
    }

    fn stop_groups(&mut self, index: usize, judged: &Judged) {
        for InGroup { group, judgement, .. } in &judged.by_group {
            let stops = match judgement.verdict {
                Verdict::Ac | Verdict::Unchecked => false,
                // The group's score depends on the cases that are left.
                Verdict::Pc => group.is_none(),
                _ => true,
            };
            if stops {
                let stop = self.stops.entry(*group).or_insert(index);
                *stop = index.min(*stop);
            }
        }
    }

    /// Leaves out the cases that ran only because an earlier one had not yet failed.
    fn finish(&mut self) -> Vec<Judged> {
        let cases = std::mem::take(&mut self.cases).into_iter().enumerate();
        cases.filter(|&(index, _)| self.is_wanted(index)).filter_map(|(_, case)| case).collect()
    }
}
