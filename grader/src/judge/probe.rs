//! Questions to the checker that test it: what does it make of an answer, of nothing, of nonsense?

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::checker::Question;
use super::generated::Counterexample;
use super::mark::Mark;
use super::run::Given;
use super::{CaseFiles, Judge, worst};
use crate::compare::is_space;
use crate::model::{Case, Judgement, Verdict};
use crate::run::Runner;

impl Judge<'_> {
    /// The checker's mark for a program's output. A checker that only compares is given an empty
    /// file for a missing answer, so it would accept an empty output and reject a right one.
    pub(super) fn check_output(
        &self,
        runner: &mut Runner,
        question: Question,
        output: &Path,
    ) -> Result<Mark> {
        let checker = self.checker.as_ref().context("there is no checker")?;
        let mut mark = checker.check(runner, question, output)?;
        if question.answer.is_some() || matches!(mark, Mark::NextPass) {
            return Ok(mark);
        }
        if mark.is_taken() && self.interactor.is_none() && is_blank(output)? {
            let reason = "the checker accepts an empty output, but the case has no answer to \
                          show that this is right";
            return Ok(Mark::Judged(Judgement::failed(Verdict::Unchecked, reason)));
        }
        if let Mark::Judged(Judgement { verdict: Verdict::Wa, reason: Some(reason), .. }) =
            &mut mark
        {
            let (nothing, feedback) =
                (runner.scratch_file()?, tempfile::tempdir_in(runner.scratch())?);
            let question = Question { feedback: feedback.path(), ..question };
            if checker.check(runner, question, nothing.path())?.is_full() {
                *reason +=
                    "; but the case has no answer, and the checker seems to need the missing one";
            }
        }
        Ok(mark)
    }

    /// Whether an output alone can be put to the checker. After a dialogue it reads the
    /// interactor's result, and with several passes it is told of a whole exchange.
    pub fn checks_plain_outputs(&self) -> bool {
        self.checker.is_some() && self.interactor.is_none() && self.passes() == 1
    }

    /// The checker's judgement of a case's own answer, where there are both.
    pub fn check_answer(&self, case: &Case) -> Option<Judgement> {
        let has_both = self.checks_plain_outputs() && case.answer.is_some();
        has_both.then(|| self.probe(case, None))
    }

    /// The checker's judgement of this text, as the output on a case.
    pub fn check_text(&self, case: &Case, text: &str) -> Judgement {
        self.probe(case, Some(text))
    }

    /// Whether a failure may only mean that the checker compares with an answer that is missing.
    pub fn misses_the_answer(&self, Counterexample { case, judged }: &Counterexample) -> bool {
        if case.answer.is_some() || self.checker.is_none() || self.passes() > 1 {
            return false;
        }
        // An interactor that rejects a solution by itself leaves no result for the checker.
        let has_no_result = self.interactor.is_some()
            && judged.evidence.as_ref().is_some_and(|it| is_blank(&it.output).unwrap_or(false));
        !has_no_result && self.check_text(case, "").is_accepted()
    }

    /// With no text, the output is the answer.
    fn probe(&self, case: &Case, text: Option<&str>) -> Judgement {
        self.try_probe(case, text).unwrap_or_else(|error| Judgement::cannot_judge(&error))
    }

    fn try_probe(&self, case: &Case, text: Option<&str>) -> Result<Judgement> {
        let checker = self.checker.as_ref().context("there is no checker")?;
        let mut runner = Runner::take()?;
        let files = CaseFiles::of(self.problem, case, &runner)?;
        let mut written = runner.scratch_file()?;
        written.write_all(text.unwrap_or_default().as_bytes())?;

        let by_group = self.in_each_group(case, |checker_args| {
            let given @ Given { answer, .. } = files.given(checker_args);
            let output = answer.filter(|_| text.is_none()).unwrap_or(written.path());
            let feedback = tempfile::tempdir_in(runner.scratch())?;
            checker.check(&mut runner, given.question(feedback.path()), output)
        })?;
        Ok(worst(&by_group))
    }
}

pub(super) fn is_blank(file: &Path) -> Result<bool> {
    for byte in BufReader::new(File::open(file)?).bytes() {
        if !is_space(byte?) {
            return Ok(false);
        }
    }
    Ok(true)
}
