//! The real solution and checker, behind the search for the failing test.

use std::fs;
use std::time::Instant;

use super::alike::fail_alike;
use super::expected::{line_count, split_after};
use super::failing_test::{MAX_BYTES, Texts};
use super::search::{Ran, Runs};
use crate::judge::{Judge, Judged, Runnable, temporary};
use crate::model::{Case, Verdict};

pub struct Reruns<'a> {
    pub judge: &'a Judge<'a>,
    pub runnable: &'a Runnable,
    /// The failure that is being explained.
    pub case: &'a Judged,
    pub texts: &'a Texts,
    pub deadline: Option<Instant>,
}

impl Runs for Reruns<'_> {
    fn run(&mut self, input: &[u8]) -> Option<Ran> {
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return None;
        }
        match self.judge.output_of(self.runnable, input).ok()? {
            Ok(output) if output.metadata().ok()?.len() > MAX_BYTES / 2 => None,
            Ok(output) => fs::read(output).ok().map(Ran::Printed),
            Err(failure) => {
                let is_crash = failure.verdict == Verdict::Re;
                (is_crash && fail_alike(&failure, &self.case.judgement))
                    .then_some(Ran::CrashedAlike)
            }
        }
    }

    fn is_rejected_alike(&mut self, input: &[u8], output: &[u8]) -> Option<bool> {
        let input = temporary(input).ok()?;
        // Where the answer cannot be cut to match, it goes whole: most checkers stop reading it
        // after the input's last test.
        let answer = match self.texts.answer.as_deref() {
            Some(answer) if self.texts.lines_match() => {
                Some(temporary(split_after(answer, line_count(output)).0).ok()?)
            }
            Some(answer) => Some(temporary(answer).ok()?),
            None => None,
        };
        let case = Case {
            name: self.case.name.clone(),
            input: input.to_path_buf(),
            answer: answer.as_ref().map(|answer| answer.to_path_buf()),
        };
        let judgement = self.judge.case(self.runnable, &case).judgement;
        match judgement.is_accepted() {
            true => Some(false),
            false => (judgement == self.case.judgement).then_some(true),
        }
    }
}
