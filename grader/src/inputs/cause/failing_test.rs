//! The one test, of many in an input, on which a case fails.

use std::fs;
use std::path::Path;

use tempfile::TempPath;

use super::expected::{self, line_count};
use super::reruns::Reruns;
use super::search::{self, Alone, Failure};
use super::split::{self, Split};
use crate::compare::{first_difference, seek};
use crate::judge::{Basis, Judged, temporary};
use crate::model::Verdict;

/// The input, the answer and the output are held in memory, if together they are no larger.
pub const MAX_BYTES: u64 = 64 << 20;

pub struct FailingTest {
    /// From 1.
    pub number: usize,
    pub count: usize,
    /// An input with this test alone.
    pub input: TempPath,
    /// Its part of the answer, unless a checker judged it or it crashed.
    pub expected: Option<TempPath>,
    /// Its part of the output, unless it crashed.
    pub actual: Option<TempPath>,
    /// Whether it needs the tests before it in order to fail as it did.
    pub carries_state: bool,
}

/// The files of a failed case that looks as if it holds many tests.
pub struct Texts {
    input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    output: Vec<u8>,
    pub tests: usize,
}

impl Texts {
    pub fn read(case: &Judged) -> Option<Self> {
        let evidence = case.evidence.as_ref()?;
        let is_dialogue = matches!(evidence.basis, Basis::Dialogue(_));
        if is_dialogue || !matches!(case.verdict(), Verdict::Wa | Verdict::Re) {
            return None;
        }
        let (input, output) = (evidence.input.path.as_path(), &*evidence.output);
        let answer = evidence.answer.as_ref().map(|answer| answer.path.as_path());
        let start = seek::bytes(&fs::File::open(input).ok()?, 0, 64).ok()?;
        let tests = split::stated_count(&start)?;

        let size = |file: &Path| file.metadata().map_or(0, |file| file.len());
        if size(input) + size(output) + answer.map_or(0, size) > MAX_BYTES {
            return None;
        }
        let input = fs::read(input).ok().filter(|input| !Split::all(input).is_empty())?;
        let answer = answer.map(fs::read).transpose().ok()?;
        Some(Self { input, answer, output: fs::read(output).ok()?, tests })
    }

    /// Whether the answer, if there is one, has as many lines as the output.
    pub fn lines_match(&self) -> bool {
        let lines = |text: &[u8]| line_count(text.trim_ascii_end());
        self.answer.as_ref().is_none_or(|answer| lines(answer) == lines(&self.output))
    }
}

impl FailingTest {
    pub(super) fn find(reruns: &mut Reruns) -> Option<Self> {
        let (case, texts, rule) = (reruns.case, reruns.texts, reruns.judge.problem.rule);
        let output = &texts.output;
        let failure = match case.evidence.as_ref()?.basis {
            Basis::Difference(at) => Failure::Differs { output, at: at.actual.offset as usize },
            Basis::Checker => Failure::Rejected { output },
            Basis::Run if case.verdict() == Verdict::Re => Failure::Crashed,
            Basis::Run | Basis::Dialogue(_) => return None,
        };
        let located = search::locate(&texts.input, failure, reruns)?;

        let mut expected = None;
        match failure {
            Failure::Differs { .. } => {
                let answer = texts.answer.as_ref()?;
                let part = expected::part_of(rule, answer, output, located.printed.clone())?;
                // Alone, a query on a data structure is wrong too, but in another way. It is no test.
                if let Alone::Prints(alone) = &located.alone
                    && first_difference(rule, part, &alone[..]).ok()?.is_some()
                {
                    return None;
                }
                expected = Some(part);
            }
            // No run was accepted, so the checker may only have objected to the uncut answer.
            Failure::Rejected { .. } if located.index == 0 && !texts.lines_match() => return None,
            Failure::Rejected { .. } | Failure::Crashed => {}
        }
        let actual = Some(&output[located.printed.clone()]).filter(|part| !part.is_empty());
        Some(Self {
            number: located.index + 1,
            count: located.split.count(),
            input: temporary(&located.split.input_of(located.index..located.index + 1)).ok()?,
            expected: expected.map(temporary).transpose().ok()?,
            actual: actual.map(temporary).transpose().ok()?,
            carries_state: located.alone != Alone::FailsAlike,
        })
    }

    /// The input that ends with this test, which is known to fail as the whole one does.
    pub fn shortest_input(&self, whole: &[u8]) -> Option<Vec<u8>> {
        if !self.carries_state {
            return fs::read(&self.input).ok();
        }
        // Carried state is only ever reported of an input that has a single split.
        Some(Split::all(whole).first()?.input_of(0..self.number))
    }
}
