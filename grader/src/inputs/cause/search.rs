//! Finds the failing test inside one input, by running the solution on the first k tests.
//!
//! Whenever a run is not what the split predicts, nothing is said.
//! Tested on simulated solutions of random inputs.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use super::split::Split;

/// How a run of the solution ended.
pub enum Ran {
    Printed(Vec<u8>),
    /// With the message of the failure that is being explained.
    CrashedAlike,
}

pub trait Runs {
    /// None if the run ended in any other way, or if there is no time for it.
    fn run(&mut self, input: &[u8]) -> Option<Ran>;

    /// Whether the checker rejects the output for the reason that it gave for the whole input.
    /// None if it rejects it for another, or cannot judge it.
    fn is_rejected_alike(&mut self, input: &[u8], output: &[u8]) -> Option<bool>;

    fn output(&mut self, input: &[u8]) -> Option<Vec<u8>> {
        match self.run(input)? {
            Ran::Printed(output) => Some(output),
            Ran::CrashedAlike => None,
        }
    }
}

/// How the solution failed on the whole input.
#[derive(Clone, Copy)]
pub enum Failure<'a> {
    /// The output parts from the answer at this offset.
    Differs {
        output: &'a [u8],
        at: usize,
    },
    Rejected {
        output: &'a [u8],
    },
    Crashed,
}

pub struct Located<'a> {
    pub split: Split<'a>,
    /// From 0.
    pub index: usize,
    /// The test's part of the whole output. Empty after a crash.
    pub printed: Range<usize>,
    pub alone: Alone,
}

impl<'a> Located<'a> {
    pub fn test(&self) -> &'a [u8] {
        self.split.test(self.index)
    }
}

/// What the test does as the only one of an input.
#[derive(Debug, PartialEq)]
pub enum Alone {
    FailsAlike,
    Prints(Vec<u8>),
}

/// About how many runs the search takes.
pub fn runs_needed(tests: usize) -> u32 {
    tests.ilog2() + 4
}

pub fn locate<'a>(input: &'a [u8], failure: Failure, runs: &mut impl Runs) -> Option<Located<'a>> {
    let mut splits = Split::all(input);
    if splits.len() <= 1 {
        return locate_in(splits.pop()?, failure, runs);
    }
    // A solution passes over the lines after its last test, so a run on the first k tests does not
    // show that a split ends them in the right place. Of several splits, more is asked.
    match failure {
        Failure::Differs { output, .. } | Failure::Rejected { output } => {
            let holds = |split: &Split| holds_in_reverse(split, output, |input| runs.output(input));
            let split = splits.into_iter().find(holds)?;
            locate_in(split, failure, runs)
        }
        Failure::Crashed => {
            let mut found = splits.into_iter().filter_map(|split| locate_in(split, failure, runs));
            let first = found.next().filter(|first| first.alone == Alone::FailsAlike)?;
            found.all(|other| other.test() == first.test()).then_some(first)
        }
    }
}

/// Whether a program prints an answer for each of these tests, and the same ones in any order.
pub fn are_independent(
    split: &Split,
    mut run: impl FnMut(&[u8]) -> Option<Vec<u8>>,
) -> Option<bool> {
    let output = run(&split.input_of(0..split.count()))?;
    let all_but_last = run(&split.input_of(0..split.count() - 1))?;
    Some(is_proper_start(&all_but_last, &output) && holds_in_reverse(split, &output, run))
}

/// Whether the tests, last first, give the same tokens. That tries every cut of a split at once.
fn holds_in_reverse(
    split: &Split,
    output: &[u8],
    run: impl FnOnce(&[u8]) -> Option<Vec<u8>>,
) -> bool {
    let tokens_in_any_order = |output: &[u8]| {
        let tokens = output.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        tokens.map(|token| hasher.hash_one(token)).fold(0, u64::wrapping_add)
    };
    let reversed = run(&split.input_of((0..split.count()).rev()));
    reversed.is_some_and(|reversed| tokens_in_any_order(&reversed) == tokens_in_any_order(output))
}

fn locate_in<'a>(split: Split<'a>, failure: Failure, runs: &mut impl Runs) -> Option<Located<'a>> {
    let (index, printed) = match failure {
        Failure::Differs { output, at } => {
            search_output(&split, output, runs, |_, _, printed| Some(printed.len() > at))?
        }
        Failure::Rejected { output } => {
            search_output(&split, output, runs, |runs, input, printed| {
                runs.is_rejected_alike(input, printed)
            })?
        }
        Failure::Crashed => (search_crash(&split, runs)?, 0..0),
    };
    let alone = match (runs.run(&split.input_of(index..index + 1))?, failure) {
        (Ran::CrashedAlike, Failure::Crashed) => Alone::FailsAlike,
        (Ran::CrashedAlike, _) => return None,
        (Ran::Printed(alone), Failure::Crashed) => Alone::Prints(alone),
        (Ran::Printed(alone), Failure::Differs { output, .. } | Failure::Rejected { output }) => {
            let among_others = &output[printed.clone()];
            let alone = renumbered(alone, among_others, index + 1);
            match alone.trim_ascii() == among_others.trim_ascii() {
                true => Alone::FailsAlike,
                false => Alone::Prints(alone),
            }
        }
    };
    Some(Located { split, index, printed, alone })
}

/// The first test after which `has_failed` holds of the input and the output so far, and that
/// test's part of the output.
fn search_output<R: Runs>(
    split: &Split,
    output: &[u8],
    runs: &mut R,
    has_failed: impl Fn(&mut R, &[u8], &[u8]) -> Option<bool>,
) -> Option<(usize, Range<usize>)> {
    let mut printed = 0..output.len();
    let index = first_failing(split.count(), |tests| {
        let input = split.input_of(0..tests);
        let so_far = runs.output(&input)?;
        if !is_proper_start(&so_far, output) {
            return None;
        }
        let failed = has_failed(runs, &input, &so_far)?;
        match failed {
            true => printed.end = so_far.len(),
            false => printed.start = so_far.len(),
        }
        Some(failed)
    })?;
    (!printed.is_empty()).then_some((index, printed))
}

fn search_crash(split: &Split, runs: &mut impl Runs) -> Option<usize> {
    let index = first_failing(split.count(), |tests| {
        Some(matches!(runs.run(&split.input_of(0..tests))?, Ran::CrashedAlike))
    })?;
    // A list with one fatal item crashes in the same way, but it prints no answer for each item.
    let other = if index == 0 { 1 } else { 0 };
    let once = runs.output(&split.input_of([other].into_iter()))?;
    let twice = runs.output(&split.input_of([other, other].into_iter()))?;
    is_proper_start(&once, &twice).then_some(index)
}

/// The index of the test with which the first tests start to fail, given that all of them do.
/// All but the last are tried first: that is the run that a mere list is least likely to survive.
fn first_failing(count: usize, mut fail: impl FnMut(usize) -> Option<bool>) -> Option<usize> {
    let (mut passing, mut failing) = (0, count);
    let mut tests = count - 1;
    while passing + 1 < failing {
        match fail(tests)? {
            true => failing = tests,
            false => passing = tests,
        }
        tests = passing.midpoint(failing);
    }
    Some(passing)
}

/// Whether one output holds some of another's answers, but not all.
fn is_proper_start(part: &[u8], whole: &[u8]) -> bool {
    let length = part.trim_ascii_end().len();
    length > 0 && length < whole.trim_ascii_end().len() && whole.starts_with(part)
}

/// The output of a test alone, with `Case #1` changed to the number that it has among the others.
fn renumbered(mut alone: Vec<u8>, among_others: &[u8], number: usize) -> Vec<u8> {
    let label = alone.iter().take_while(|&&byte| !byte.is_ascii_digit() && byte != b'\n').count();
    let starts_with_number = |text: &[u8], number: usize| {
        let expected = [&alone[..label], number.to_string().as_bytes()].concat();
        let rest = text.trim_ascii_start().strip_prefix(expected.trim_ascii_start());
        rest.is_some_and(|rest| !rest.first().is_some_and(u8::is_ascii_digit))
    };
    let has_label = alone[..label].iter().any(|&byte| byte.is_ascii_alphabetic() || byte == b'#');
    if has_label && starts_with_number(&alone, 1) && starts_with_number(among_others, number) {
        alone.splice(label..=label, number.to_string().into_bytes());
    }
    alone
}
