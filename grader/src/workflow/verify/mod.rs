//! What `verify` establishes about one problem's folders.

mod exhaustive;
mod submissions;

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use crate::base::text::{count, some_of};
use crate::judge::batch::{self, Entry, Trial};
use crate::judge::{self, Entrant, Helper, Judge, Judged};
use crate::lang::Builder;
use crate::load::problem::{Case, Role};
use crate::model::verdict::{Exit, Fault, Verdict};
use crate::process::Runner;

pub enum Finding {
    Proved(String),
    /// There was no means to check this.
    Open(String),
    /// With the case that shows it, if there is one.
    Failed(Exit, String, Option<Judged>),
}

impl From<Fault> for Finding {
    fn from(Fault { verdict, message }: Fault) -> Self {
        match verdict {
            Verdict::Skip => Self::Open(message),
            _ => Self::Failed(verdict.exit(), format!("{verdict}, {message}"), None),
        }
    }
}

impl From<anyhow::Error> for Finding {
    fn from(error: anyhow::Error) -> Self {
        Fault::from(error).into()
    }
}

pub struct Request<'a> {
    pub builder: &'a Builder<'a>,
    pub instead: Option<&'a PathBuf>,
    pub exhaustive: bool,
    /// What a suggested command must repeat.
    pub flags: &'a [String],
}

pub fn findings(entry: &Entry, request: &Request) -> Vec<Finding> {
    examine(entry, request).unwrap_or_else(|fault| vec![fault.into()])
}

fn examine(entry: &Entry, request: &Request) -> Result<Vec<Finding>, Fault> {
    let (problem, cases) = entry.read()?;
    let builder = request.builder;
    let source =
        judge::source(problem, request.instead).map_err(|skip| entry.skipped(skip.message));
    let ((judge, solution), (validator, reference)) = rayon::join(
        || {
            let solution = || Entrant::build(problem, &source?, builder);
            rayon::join(|| Judge::new(problem, builder), solution)
        },
        || {
            let helper = |role| Helper::build(problem, role, builder);
            rayon::join(|| helper(Role::Validator), || helper(Role::Reference))
        },
    );
    let judge = judge?;

    let mut findings = Vec::new();
    let generator = Helper::build(problem, Role::Generator, builder);
    let [_, validator, reference] = [generator, validator, reference]
        .map(|built| built.map_err(|error| findings.push(error.into())));
    if cases.is_empty() {
        findings.push(entry.no_cases(builder).into());
    } else {
        findings.extend(validator.map(|helper| inputs(&judge, helper, cases)));
        findings.extend(answers(&judge, cases));
        findings.extend(solution.iter().map(|entrant| passes(&judge, entrant, cases)));
        findings.extend(
            reference.iter().flat_map(|helper| cross_check(&judge, helper.as_ref(), cases)),
        );
        findings.extend(submissions::findings(&judge, builder, cases));
    }
    match solution {
        Ok(entrant) => findings.extend(exhaustive::findings(&judge, &entrant, request)),
        Err(fault) => findings.push(fault.into()),
    }
    Ok(findings)
}

/// `claim` is proved unless some case has a complaint.
fn of_all(claim: String, complaints: Vec<(&Case, String)>) -> Finding {
    let Some(((case, complaint), more)) = complaints.split_first() else {
        return Finding::Proved(claim);
    };
    let mut text = format!("FAIL, case {}: {complaint}", case.name);
    if !more.is_empty() {
        let names = some_of(more.iter().map(|(case, _)| case.name.as_str()));
        text += &format!("\n{} more like it: {names}", more.len());
    }
    Finding::Failed(Exit::CannotJudge, text, None)
}

fn inputs(judge: &Judge, validator: Option<Helper>, cases: &[Case]) -> Finding {
    let Some(validator) = validator else {
        return Finding::Open("that the inputs are valid: there is no validator".into());
    };
    let validate = |case: &Case| -> Result<()> {
        validator
            .validate(&judge::input_as_given(judge.problem, &case.input, &Runner::take()?)?.path)
    };
    let complaints =
        cases.par_iter().filter_map(|case| Some((case, format!("{:#}", validate(case).err()?))));
    of_all(
        format!("the validator accepts {}", count(cases.len(), "stored input")),
        complaints.collect(),
    )
}

fn answers(judge: &Judge, cases: &[Case]) -> Option<Finding> {
    let checked = cases.par_iter().filter_map(|case| Some((case, judge.check_answer(case)?)));
    let checked: Vec<_> = checked.collect();
    let claim = format!("the checker accepts {}", count(checked.len(), "stored answer"));
    let any = !checked.is_empty();
    let complaints = checked.into_iter().filter_map(|(case, verdict)| {
        Some((
            case,
            format!("the stored answer does not pass the checker: {}", verdict.err()?.message),
        ))
    });
    any.then(|| of_all(claim, complaints.collect()))
}

fn judge_all(judge: &Judge, entrant: &Entrant, cases: &[Case]) -> Vec<Judged> {
    batch::run(&[Trial { judge, entrant, cases, fail_fast: false }]).into_iter().flatten().collect()
}

fn passes(judge: &Judge, solution: &Entrant, cases: &[Case]) -> Finding {
    let judged = judge_all(judge, solution, cases);
    let exit = judged.iter().map(|case| case.verdict.exit()).max().unwrap_or_default();
    let all = count(cases.len(), "case");
    if exit == Exit::Success {
        return Finding::Proved(format!("the solution passes {all}"));
    }
    let failed = judged.iter().filter(|case| case.verdict.exit() == exit).count();
    let did = if exit == Exit::CannotJudge { "cannot be judged on" } else { "does not pass" };
    let witness = judged.into_iter().find(|case| case.verdict.exit() == exit);
    Finding::Failed(exit, format!("the solution {did} {failed} of {all}"), witness)
}

fn cross_check(judge: &Judge, reference: Option<&Helper>, cases: &[Case]) -> Vec<Finding> {
    let Some(reference) = reference else {
        return vec![Finding::Open("a second opinion: there is no reference".into())];
    };
    let judged = judge_all(judge, &reference.entrant, cases).into_iter();
    let judged = judged.filter(|case| case.verdict != Verdict::Unchecked);
    let (slow, timely): (Vec<_>, Vec<_>) = judged.partition(|case| case.verdict == Verdict::Tle);
    let (mut findings, finished) = (Vec::new(), timely.len());
    if let Some(case) = timely.into_iter().find(|case| case.verdict != Verdict::Ac) {
        let text = format!("FAIL, {} does not pass case {}", reference.name(), case.name);
        findings.push(Finding::Failed(Exit::CannotJudge, text, Some(case)));
    } else if finished > 0 {
        findings.push(Finding::Proved(format!("the reference passes {}", count(finished, "case"))));
    }
    if !slow.is_empty() {
        let names = slow.iter().map(|case| case.name.as_str()).collect::<Vec<_>>().join(" ");
        findings
            .push(Finding::Open(format!("not cross-checked, as the reference timed out: {names}")));
    }
    findings
}
