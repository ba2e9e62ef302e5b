//! The stored inputs against the validator, and the stored answers against the checker.

use anyhow::Result;
use rayon::prelude::*;

use super::Finding;
use crate::base::text::{count, some_of};
use crate::judge::{self, HelperProgram, Judge};
use crate::model::{Case, Exit};
use crate::process::Runner;

pub fn inputs(judge: &Judge, validator: Option<&HelperProgram>, cases: &[Case]) -> Finding {
    let Some(validator) = validator else {
        return Finding::not_checked("that the inputs are valid: there is no validator");
    };
    let validate = |case: &Case| -> Result<()> {
        let input = judge::input_as_given(judge.problem, &case.input, &Runner::take()?)?;
        validator.validate(&input.path)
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
        if !judgement.is_accepted() {
            let reason = judgement.reason();
            complaints
                .push((case, format!("the stored answer does not pass the checker: {reason}")));
        }
    }
    Some(of_all(claim, complaints))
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
