//! Shrinks the input that `stress` found, so long as it stays valid and fails in the same way.

mod lists;
mod steps;

use std::fs;
use std::time::{Duration, Instant};

use super::cause::fail_alike;
use super::failing_test::failing_test;
use super::locate::are_independent;
use super::split::Split;
use crate::judge::{
    Counterexample, Generator, Grader, HelperProgram, Judge, Runnable, solution_of, temporary,
};
use crate::model::{Role, Verdict};
use steps::Shrinker;
pub use steps::{OutOfWork, StillFails};

/// The work is counted in runs and not in seconds, so that its result can be repeated.
const MAX_RUNS: usize = 1000;
/// A run counts once more for each this many bytes of its input.
const BYTES_PER_RUN: usize = 50_000;
/// What a run counts as that was stopped at a limit, or in which a helper hung.
const SLOW_RUN: usize = 50;
const HELPER_HUNG: Duration = Duration::from_secs(5);
const MAX_BYTES: u64 = 32 << 20;

pub struct Shrinking<'a> {
    pub grader: &'a Grader<'a>,
    pub judge: &'a Judge<'a>,
    pub generator: &'a Generator<'a>,
    /// The generator's number of the failing input.
    pub number: u64,
    /// None if the result must be repeatable.
    pub time: Option<Duration>,
}

impl Shrinking<'_> {
    /// A smaller counterexample, if one is found. A helper's error only rules a step out, since
    /// there is a failure to report already.
    pub fn smaller(&self, found: &Counterexample) -> Option<Counterexample> {
        let file = &found.judged.evidence.as_ref()?.input.path;
        if file.metadata().ok()?.len() > MAX_BYTES {
            return None;
        }
        let input = fs::read(file).ok()?;
        let smallest = self.search(found, &input).filter(|smallest| *smallest != input)?;
        let shrunk = self.test(&self.solution()?, &smallest)?;
        fail_alike(&shrunk.judged.judgement, &found.judged.judgement).then_some(shrunk)
    }

    fn search(&self, found: &Counterexample, input: &[u8]) -> Option<Vec<u8>> {
        let has_validator = self.generator.validator.is_some();
        let mut splits = Split::all(input);
        if !has_validator {
            // Nothing would notice an input that was cut in the wrong place, so runs must confirm it.
            splits.retain(|split| self.reference_confirms(split));
            if splits.is_empty() {
                let test = failing_test(self.grader, self.judge.problem, &found.judged)?;
                return test.shortest_input(input);
            }
        }
        let mut shrinker = Shrinker::new(input.to_vec(), self.trial(found)?);
        let mut shrink = || {
            for split in &splits {
                if shrinker.smallest == input {
                    shrinker.drop_tests(split)?;
                }
            }
            if has_validator { shrinker.simplify() } else { Ok(()) }
        };
        // When the work is used up, the smallest input so far is the result.
        let (Ok(()) | Err(OutOfWork)) = shrink();
        Some(shrinker.smallest)
    }

    fn trial(&self, found: &Counterexample) -> Option<impl steps::StillFails> {
        let mut runnable = self.solution()?;
        if found.judged.verdict() == Verdict::Tle {
            // An input that is only just too slow would pass on another day.
            runnable.limits.cpu *= 2;
        }
        let progress = self.grader.observer.progress("shrinking", MAX_RUNS as u64);
        let started = Instant::now();
        let mut runs = 0;
        Some(move |input: &[u8]| {
            let began = Instant::now();
            if runs >= MAX_RUNS || self.time.is_some_and(|time| began - started > time) {
                return Err(OutOfWork);
            }
            let judgement = self.test(&runnable, input).map(|failure| failure.judged.judgement);
            let is_slow = match &judgement {
                Some(failure) => {
                    matches!(failure.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole)
                }
                None => began.elapsed() > HELPER_HUNG + runnable.limits.cpu,
            };
            runs += if is_slow { SLOW_RUN } else { 1 + input.len() / BYTES_PER_RUN };
            progress.set(runs as u64);
            Ok(judgement.is_some_and(|judgement| fail_alike(&judgement, &found.judged.judgement)))
        })
    }

    fn reference_confirms(&self, split: &Split) -> bool {
        let reference =
            HelperProgram::build(self.judge.problem, Role::Reference, &self.grader.builder);
        let Ok(Some(reference)) = reference else { return false };
        // A reference that fails confirms nothing, so its error is dropped.
        let answer = |input: &[u8]| {
            let input = temporary(input).ok()?;
            let output = reference.answer(&input).ok()?;
            fs::read(output).ok()
        };
        let is_interactive = self.judge.interactor.is_some();
        !is_interactive && are_independent(split, answer) == Some(true)
    }

    fn solution(&self) -> Option<Runnable> {
        let problem = self.judge.problem;
        let source = solution_of(problem).ok()?;
        Runnable::build(problem, &source, &self.grader.builder).ok()
    }

    fn test(&self, runnable: &Runnable, input: &[u8]) -> Option<Counterexample> {
        let failure = self.generator.test(runnable, self.number, temporary(input).ok()?).ok()?;
        failure.filter(|failure| !self.judge.misses_the_answer(failure))
    }
}
