//! The stored inputs against the validator, the stored answers against the checker, and the
//! checker against outputs that cannot be right.

use anyhow::Result;
use rayon::prelude::*;

use super::Finding;
use crate::base::text::{count, some_of};
use crate::judge::{self, HelperProgram, Judge};
use crate::model::{Case, Exit, Verdict};
use crate::run::Runner;

pub fn inputs(judge: &Judge, validator: Option<&HelperProgram>, cases: &[Case]) -> Finding {
    let Some(validator) = validator else {
        return Finding::not_checked("that the inputs are valid: there is no validator");
    };
    let validate = |case: &Case| -> Result<()> {
        let input = judge::input_as_given(judge.problem, &case.input, &Runner::take()?)?;
        validator.validate_case(&case.name, &input.path)
    };
    let complaint = |case| validate(case).err().map(|error| (case, format!("{error:#}")));
    let claim = format!("the validator accepts {}", count(cases.len(), "stored input"));
    of_all(claim, cases.par_iter().filter_map(complaint).collect())
}

/// `None` unless there are both a checker and answers.
pub fn answers(judge: &Judge, cases: &[Case]) -> Option<Finding> {
    let check = |case| judge.check_answer(case).map(|judgement| (case, judgement));
    let checked: Vec<_> = cases.par_iter().filter_map(check).collect();
    if checked.is_empty() {
        return None;
    }
    let claim = format!("the checker accepts {}", count(checked.len(), "stored answer"));
    let mut complaints = Vec::new();
    for (case, judgement) in checked {
        // The jury's answer to a problem with scores need not be the best one, but earns something.
        if judgement.credit == 0.0 {
            let reason = judgement.reason();
            complaints
                .push((case, format!("the stored answer does not pass the checker: {reason}")));
        }
    }
    if !complaints.is_empty() && judge.problem.settings.answers_are_hints == Some(true) {
        return Some(Finding::not_checked(
            "the stored answers: they are only hints for the checker",
        ));
    }
    Some(of_all(claim, complaints))
}

/// `None` unless there is a checker that can be asked about an output alone.
pub fn checker(judge: &Judge, cases: &[Case]) -> Option<Finding> {
    const NONSENSE: &str = "-987654321 zqxj nonsense\n";
    let checker = judge.checker.as_ref().filter(|_| judge.checks_plain_outputs())?;
    let mut breakage = None;
    for case in cases {
        for (what, text) in [("a nonsense", NONSENSE), ("an empty", "")] {
            let judgement = judge.check_text(case, text);
            match judgement.verdict {
                Verdict::Ac => {}
                Verdict::Fail => _ = breakage.get_or_insert(judgement),
                _ => return Some(Finding::proved(format!("the checker rejects {what} output"))),
            }
        }
        if let Some(breakage) = &breakage {
            let reason = breakage.reason();
            return Some(Finding::not_checked(format!(
                "that the checker rejects nonsense: {reason}"
            )));
        }
    }
    let text = format!(
        "FAIL, {} accepts both an empty and a nonsense output on every case, so its AC proves nothing",
        checker.name()
    );
    Some(Finding::failed(Exit::CannotJudge, text, None))
}

/// `claim` is proved unless some case has a complaint.
fn of_all(claim: String, complaints: Vec<(&Case, String)>) -> Finding {
    let Some(((case, complaint), more)) = complaints.split_first() else {
        return Finding::proved(claim);
    };
    let mut text = format!("FAIL, case {}: {complaint}", case.name);
    if !more.is_empty() {
        let names = some_of(more.iter().map(|(case, _)| case.name.as_str()));
        text += &format!("\n{} more like it: {names}", more.len());
    }
    Finding::failed(Exit::CannotJudge, text, None)
}
