//! One run of a program on a case, through all its passes, and the mark that it gets.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::checker::Question;
use super::dialogue::{Audience, Transcript, run_dialogue};
use super::mark::Mark;
use super::probe::is_blank;
use super::protocol::NEXT_PASS;
use super::{Basis, HelperProgram, Judge, Runnable};
use crate::base::text;
use crate::compare;
use crate::model::{Judgement, Verdict};
use crate::run::{Outcome, Runner, timeout};

/// A case's files, as programs get them.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub input: &'a Path,
    pub answer: Option<&'a Path>,
    pub checker_args: &'a [String],
}

pub struct Run {
    pub outcome: Outcome,
    pub output: NamedTempFile,
    pub mark: Mark,
    pub basis: Basis,
}

impl<'a> Given<'a> {
    pub fn question(self, feedback: &'a Path) -> Question<'a> {
        let Self { input, answer, checker_args } = self;
        Question { input, answer, more_arguments: checker_args, feedback }
    }
}

impl Judge<'_> {
    pub(super) fn run(
        &self,
        runner: &mut Runner,
        runnable: &Runnable,
        given: Given,
    ) -> Result<Run> {
        if self.checker.is_none() && self.interactor.is_none() {
            return self.compared(runner, runnable, given);
        }
        let feedback = tempfile::tempdir_in(runner.scratch())?;
        let question = given.question(feedback.path());
        let mut run = self.pass(runner, runnable, question)?;

        for number in 2..=self.passes() {
            let Mark::NextPass = run.mark else { break };
            let input = runner.scratch_file()?.into_temp_path();
            fs::rename(feedback.path().join(NEXT_PASS), &input).context(NEXT_PASS)?;
            let earlier = run.outcome.usage;
            run = self.pass(runner, runnable, Question { input: &input, ..question })?;
            run.outcome.usage = run.outcome.usage.max(earlier);
            if let Mark::Judged(Judgement { reason: Some(reason), .. }) = &mut run.mark {
                *reason += &format!(" (in pass {number})");
            }
        }
        Ok(run)
    }

    pub(super) fn passes(&self) -> u64 {
        self.problem.settings.passes.unwrap_or(1)
    }

    /// With no checker and no interactor.
    fn compared(&self, runner: &mut Runner, runnable: &Runnable, given: Given) -> Result<Run> {
        let attempt = runnable.solve(runner, &self.problem.settings, given.input)?;
        let (judgement, basis) = match (attempt.failure, given.answer) {
            (Some(failure), _) => (failure, Basis::Run),
            (None, Some(answer)) => self.compare(answer, &attempt.output)?,
            (None, None) => {
                let reason = "the case has no answer, and the problem has no checker";
                (Judgement::failed(Verdict::Unchecked, reason), Basis::Run)
            }
        };
        let mark = Mark::Judged(judgement);
        Ok(Run { outcome: attempt.outcome, output: attempt.output, mark, basis })
    }

    fn compare(&self, answer: &Path, output: &NamedTempFile) -> Result<(Judgement, Basis)> {
        let found =
            compare::compare_files(self.problem.rule, &text::open(answer)?, output.as_file());
        Ok(match found.context("cannot compare the output")? {
            Some((at, reason)) => (Judgement::failed(Verdict::Wa, reason), Basis::Difference(at)),
            None => (Judgement::ACCEPTED, Basis::Run),
        })
    }

    fn pass(&self, runner: &mut Runner, runnable: &Runnable, question: Question) -> Result<Run> {
        if let Some(interactor) = &self.interactor {
            return self.with_dialogue(runner, runnable, interactor, question);
        }
        let attempt = runnable.solve(runner, &self.problem.settings, question.input)?;
        let (mark, basis) = match attempt.failure {
            Some(failure) => (Mark::Judged(failure), Basis::Run),
            None => (self.check_output(runner, question, attempt.output.path())?, Basis::Checker),
        };
        Ok(Run { outcome: attempt.outcome, output: attempt.output, mark, basis })
    }

    fn with_dialogue(
        &self,
        runner: &mut Runner,
        runnable: &Runnable,
        interactor: &HelperProgram,
        question: Question,
    ) -> Result<Run> {
        let result = runner.scratch_file()?;
        let mut transcript = Transcript::default();
        let mut record = |speaker, words: &[u8]| transcript.record(speaker, words);
        let audience =
            Audience { on_words: &mut record, stderr: None, timeout: timeout(runnable.limits) };
        let (outcome, mut mark) =
            run_dialogue(runner, runnable, interactor, question, result.path(), audience)?;

        let has_ended_well = mark.is_taken() && !matches!(mark, Mark::NextPass);
        if has_ended_well && self.checker.is_some() {
            let feedback = tempfile::tempdir_in(runner.scratch())?;
            let question = Question { feedback: feedback.path(), ..question };
            mark = both(mark, self.check_output(runner, question, result.path())?);
        } else if has_ended_well && self.needs_a_checker(&result, question.answer)? {
            let reason = "the interactor's result differs from the answer, and there is no \
                          checker to judge it. Add one; or, if the interactor's own verdict is final, set \
                          interactor_decides = true in problem.toml";
            mark = Mark::Judged(Judgement::failed(Verdict::Fail, reason));
        }
        let basis = Basis::Dialogue(transcript.into_lines());
        Ok(Run { outcome, output: result, mark, basis })
    }

    /// Some interactors accept every solution, and only write down what it said. Others write a
    /// log there. A stored answer is the sign that the result was meant to be checked.
    fn needs_a_checker(&self, result: &NamedTempFile, answer: Option<&Path>) -> Result<bool> {
        if self.problem.settings.interactor_decides == Some(true) || is_blank(result.path())? {
            return Ok(false);
        }
        let Some(answer) = answer else { return Ok(false) };
        let (judgement, _) = self.compare(answer, result)?;
        Ok(!judgement.is_accepted())
    }
}

/// The mark of an output that the interactor has taken, and that the checker has then seen.
fn both(interactors: Mark, checkers: Mark) -> Mark {
    if checkers.is_full() {
        interactors
    } else if interactors.is_full() || !checkers.is_taken() {
        checkers
    } else {
        let reason = "both the interactor and the checker give a score; only one of them may";
        Mark::Judged(Judgement::failed(Verdict::Fail, reason))
    }
}
