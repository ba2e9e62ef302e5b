//! What `verify` establishes about one problem's folders.

mod data;
mod exhaustive;
mod expectation;
mod programs;
mod submissions;

use crate::judge::{Entry, Grader, HelperProgram, Judge, Judged, Runnable, no_cases, solution_of};
use crate::model::{Advice, Exit, Fault, Role, Verdict};

pub struct Finding {
    pub status: Status,
    pub text: String,
    pub advice: Option<Advice>,
    /// The case that shows a failure.
    pub witness: Option<Judged>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Proved,
    /// There was no means to check this.
    NotChecked,
    Failed(Exit),
}

impl Finding {
    fn new(status: Status, text: impl Into<String>) -> Self {
        Self { status, text: text.into(), advice: None, witness: None }
    }

    fn proved(text: impl Into<String>) -> Self {
        Self::new(Status::Proved, text)
    }

    fn not_checked(text: impl Into<String>) -> Self {
        Self::new(Status::NotChecked, text)
    }

    fn failed(exit: Exit, text: impl Into<String>, witness: Option<Judged>) -> Self {
        Self { witness, ..Self::new(Status::Failed(exit), text) }
    }
}

impl From<Fault> for Finding {
    fn from(Fault { verdict, message, advice, .. }: Fault) -> Self {
        let finding = match verdict {
            Verdict::Skip => Self::not_checked(message),
            _ => Self::failed(verdict.exit(), format!("{verdict}, {message}"), None),
        };
        Self { advice, ..finding }
    }
}

impl From<anyhow::Error> for Finding {
    fn from(error: anyhow::Error) -> Self {
        Fault::from(error).into()
    }
}

/// The worst of the findings, or `None` if nothing could be checked.
pub fn exit(findings: &[Finding]) -> Option<Exit> {
    let exits = findings.iter().filter_map(|finding| match finding.status {
        Status::Proved => Some(Exit::Success),
        Status::NotChecked => None,
        Status::Failed(exit) => Some(exit),
    });
    exits.max()
}

pub fn findings(grader: &Grader, entry: &Entry, exhaustive: bool) -> Vec<Finding> {
    examine(grader, entry, exhaustive).unwrap_or_else(|fault| vec![fault.into()])
}

fn examine(grader: &Grader, entry: &Entry, exhaustive: bool) -> Result<Vec<Finding>, Fault> {
    let problem = entry.problem()?;
    let cases = problem.cases()?;
    let builder = &grader.builder;
    let has_submissions = submissions::exist(grader, problem);
    let build_solution = || {
        let source = solution_of(problem)?;
        if source.is_untouched && has_submissions {
            return Err(Fault::new(Verdict::Skip, "the solution: it is not started"));
        }
        Runnable::build(problem, &source, builder)
    };
    let helper = |role| HelperProgram::build(problem, role, builder);
    let ((judge, solution), (validator, reference)) = rayon::join(
        || rayon::join(|| Judge::new(problem, builder), build_solution),
        || rayon::join(|| helper(Role::Validator), || helper(Role::Reference)),
    );
    let judge = judge?;

    let mut findings = Vec::new();
    let mut unless_broken = |built| match built {
        Ok(helper) => Some(helper),
        Err(error) => {
            findings.push(Finding::from(error as anyhow::Error));
            None
        }
    };
    unless_broken(helper(Role::Generator));
    let validator = unless_broken(validator);
    let reference = unless_broken(reference);

    if cases.is_empty() {
        findings.push(entry.weigh(no_cases(problem)).into());
    } else {
        if let Some(validator) = &validator {
            findings.push(data::inputs(&judge, validator.as_ref(), cases));
        }
        if let Some(finding) = data::checker(&judge, cases) {
            let is_worthless = matches!(finding.status, Status::Failed(_));
            findings.push(finding);
            if is_worthless {
                // All that follows would rest on that checker's word.
                return Ok(findings);
            }
        }
        findings.extend(data::answers(&judge, cases));
        if let Ok(solution) = &solution {
            findings.push(programs::solution(grader, &judge, solution, cases));
        }
        if let Some(reference) = &reference {
            findings.extend(programs::reference(grader, &judge, reference.as_ref(), cases));
        }
        findings.extend(submissions::findings(grader, &judge, cases));
    }
    match solution {
        Ok(solution) => {
            findings.extend(exhaustive::findings(grader, &judge, &solution, exhaustive))
        }
        Err(fault) if has_submissions => findings.push(fault.into()),
        Err(fault) => findings.push(entry.weigh(fault).into()),
    }
    Ok(findings)
}
