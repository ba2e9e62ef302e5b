//! Questions to the checker that test it: what does it make of an answer, of nothing, of nonsense?

use std::io::Write;

use anyhow::{Context, Result};

use super::Judged;
use super::case::{CaseFiles, Judge, is_blank, worst};
use crate::base::text;
use crate::model::{Case, Judgement};
use crate::run::Runner;

impl Judge<'_> {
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
    pub fn misses_answer(&self, case: &Case, judged: &Judged) -> bool {
        let needs_none = case.answer.is_some() || case.is_limits_only();
        if needs_none || self.checker.is_none() || self.passes() > 1 {
            return false;
        }
        // An interactor that rejects a solution by itself leaves no result for the checker.
        let result = judged.evidence.as_ref().and_then(|it| text::open(&it.output).ok());
        let has_no_result = self.interactor.is_some()
            && result.is_some_and(|result| is_blank(&result).unwrap_or(false));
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
        let mut output = runner.small_file()?;
        match (text, &files.answer) {
            (None, Some(answer)) => output = text::open(&answer.path)?,
            _ => output.write_all(text.unwrap_or_default().as_bytes())?,
        }
        let by_group = self.in_each_group(case, |arguments| {
            let feedback = runner.feedback_folder()?;
            checker.check(&mut runner, files.question(arguments), &feedback, Some(&output))
        })?;
        Ok(worst(&by_group))
    }
}
