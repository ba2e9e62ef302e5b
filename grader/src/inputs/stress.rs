//! Looks for a failing input among the generator's, and saves it as a case.

use std::collections::HashSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::cause::fail_alike;
use super::shrink::Shrinking;
use crate::base::cleanup::lock;
use crate::base::{digest, parallel};
use crate::judge::{Counterexample, Generator, Grader, Judge, Judged, Runnable, solution_of};
use crate::model::{Advice, Case, Fault, Problem, Verdict};
use crate::workspace::{Additions, CaseStore, Stored};

/// How many inputs after a failing one are searched for a smaller failure, and, unless the result
/// must be repeatable, for how long.
const FURTHER_INPUTS: u64 = 500;
const FURTHER_TIME: Duration = Duration::from_secs(3);
const SHRINKING_TIME: Duration = Duration::from_secs(5);
const PROGRESS_STEPS: u64 = 1000;

/// Which inputs are tried. With no time, all are, and the result is always the same.
pub struct Search {
    pub numbers: Range<u64>,
    pub time: Option<Duration>,
}

pub enum Stressed {
    Passed(Pass),
    Failed(Box<Failure>),
}

pub struct Pass {
    pub tried: Range<u64>,
    /// How many of those inputs differ from each other.
    pub different: usize,
    pub took: Duration,
}

pub struct Failure {
    /// The number of the first input that fails.
    pub first: u64,
    /// The number of the one that is shown, which may be a smaller one.
    pub number: u64,
    /// The size of that input, and of what was left of it if it could be shrunk.
    pub bytes: u64,
    pub shrunk_bytes: Option<u64>,
    pub judged: Judged,
    pub saved: Result<Saved>,
}

pub struct Saved {
    pub file: PathBuf,
    pub was_there: bool,
}

pub fn stress(grader: &Grader, problem: &Problem, search: &Search) -> Result<Stressed, Fault> {
    let solution =
        solution_of(problem).map_err(|fault| Fault { verdict: Verdict::Fail, ..fault })?;
    let judge = Judge::new(problem, &grader.builder)?;
    let (generator, runnable) = rayon::join(
        || Generator::new(&judge, &grader.builder),
        || Runnable::build(problem, &solution, &grader.builder),
    );
    let (generator, runnable) = (generator?, runnable?);

    let started = Instant::now();
    let progress = grader.observer.progress("stressing", PROGRESS_STEPS);
    let go_on = || search.time.is_none_or(|time| started.elapsed() < time);
    let digests = Mutex::new(HashSet::new());
    let test = |k| {
        let input = generator.input(k)?;
        let digest = digest(&fs::read(&input)?);
        lock(&digests).insert(digest);
        generator.test(&runnable, k, input)
    };
    let (found, next) = parallel::find_first(search.numbers.clone(), go_on, |k| {
        progress.set((search.share_done(k, started.elapsed()) * PROGRESS_STEPS as f64) as u64);
        test(k).transpose()
    });
    let Some((first, found)) = found else {
        let (tried, different) = (search.numbers.start..next, lock(&digests).len());
        return Ok(Stressed::Passed(Pass { tried, different, took: started.elapsed() }));
    };
    let found = found?;

    let further = Search {
        numbers: first + 1..search.numbers.end.min(first.saturating_add(1 + FURTHER_INPUTS)),
        time: search.time.map(|_| FURTHER_TIME),
    };
    let (number, found) =
        smaller(&generator, &runnable, &found, &further).unwrap_or((first, found));
    drop(progress);

    let time = search.time.map(|_| SHRINKING_TIME);
    let shrinking = Shrinking { grader, judge: &judge, generator: &generator, number, time };
    let shrunk = shrinking.smaller(&found);
    let bytes = size_of(&found.case.input).unwrap_or_default();
    let shrunk_bytes = shrunk.as_ref().and_then(|shrunk| size_of(&shrunk.case.input));
    let mut found = shrunk.unwrap_or(found);
    let saved = save(&judge, number, &mut found);
    let judged = found.judged;
    Ok(Stressed::Failed(Box::new(Failure { first, number, bytes, shrunk_bytes, judged, saved })))
}

impl Search {
    fn share_done(&self, k: u64, elapsed: Duration) -> f64 {
        let Range { start, end } = self.numbers;
        let by_count = (k - start) as f64 / (end - start) as f64;
        let by_time = self.time.map_or(0.0, |time| elapsed.div_duration_f64(time));
        by_count.max(by_time)
    }

    /// Says whether less than half of the time has passed since this call.
    fn half_the_time(&self) -> impl Fn() -> bool + Sync {
        let started = Instant::now();
        move || self.time.is_none_or(|time| started.elapsed() < time / 2)
    }
}

fn size_of(file: &Path) -> Option<u64> {
    file.metadata().ok().map(|file| file.len())
}

/// The input of fewest bytes that fails in the same way, if it has fewer than the one known.
///
/// Candidates are judged from the smallest up, so a slow failure is met once and not each time.
/// A helper's error only rules a candidate out, since there is a failure to report already.
fn smaller(
    generator: &Generator,
    runnable: &Runnable,
    known: &Counterexample,
    search: &Search,
) -> Option<(u64, Counterexample)> {
    let known_size = size_of(&known.case.input)?;
    let measure = |k| {
        let input = generator.input(k).ok()?;
        size_of(&input).filter(|&size| size < known_size)
    };
    let (mut candidates, _) =
        parallel::in_order(search.numbers.clone(), search.half_the_time(), measure);
    candidates.sort_by_key(|&(k, size)| (size, k));

    let test = |index| {
        let (k, _) = candidates[index as usize];
        let input = generator.input(k).ok()?;
        let failure = generator.test(runnable, k, input).ok().flatten()?;
        fail_alike(&failure.judged.judgement, &known.judged.judgement).then_some((k, failure))
    };
    let (found, _) = parallel::find_first(0..candidates.len() as u64, search.half_the_time(), test);
    found.map(|(_, found)| found)
}

/// Gives the result the name under which its case is saved.
fn save(judge: &Judge, k: u64, found: &mut Counterexample) -> Result<Saved> {
    if judge.misses_the_answer(found) {
        let message = "nothing is saved: the checker accepts an empty output for this input, so it \
                       seems to need the answer that only a reference can give";
        bail!(Fault::fail(message).with(Advice::AddStressHelpers { id: judge.problem.id.clone() }));
    }
    let store = CaseStore::open(&judge.problem.folders.testdata)?;
    let mut additions = Additions::default();
    let Case { input, answer, .. } = &found.case;
    let (mut name, mut attempt) = (format!("stress-{k}"), 1);
    let was_there = loop {
        match store.put(&mut additions, &name, input, answer.as_deref())? {
            Stored::New => break false,
            Stored::Same => break true,
            Stored::Conflict => attempt += 1,
        }
        name = format!("stress-{k}-{attempt}");
    };
    let saved = Saved { file: store.path(&name, "in"), was_there };
    additions.keep();
    found.judged.name = name;
    Ok(saved)
}
