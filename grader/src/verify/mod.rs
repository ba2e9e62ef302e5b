//! What `verify` establishes about one problem: its data, its helpers and its solution.

mod exhaustive;
mod submissions;

use anyhow::Result;
use rayon::prelude::*;

use crate::base::text::{count, some_of};
use crate::inputs::Validator;
use crate::judge::{
    self, Entry, Grader, HelperProgram, Judge, Judged, Runnable, Trial, no_cases, solution_of,
};
use crate::model::{Advice, Case, Exit, Fault, Role, Verdict};
use crate::run::Runner;

pub struct Finding {
    pub standing: Standing,
    pub text: String,
    pub advice: Option<Advice>,
    /// The case that shows a failure.
    pub witness: Option<Judged>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Proved,
    /// There was no means to check this.
    NotChecked,
    Failed(Exit),
}

impl Finding {
    fn new(standing: Standing, text: impl Into<String>) -> Self {
        Self { standing, text: text.into(), advice: None, witness: None }
    }

    fn proved(text: impl Into<String>) -> Self {
        Self::new(Standing::Proved, text)
    }

    fn not_checked(text: impl Into<String>) -> Self {
        Self::new(Standing::NotChecked, text)
    }

    fn failed(exit: Exit, text: impl Into<String>, witness: Option<Judged>) -> Self {
        Self { witness, ..Self::new(Standing::Failed(exit), text) }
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
    let exits = findings.iter().filter_map(|finding| match finding.standing {
        Standing::Proved => Some(Exit::Success),
        Standing::NotChecked => None,
        Standing::Failed(exit) => Some(exit),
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
        || rayon::join(|| Validator::of(problem, builder), || helper(Role::Reference)),
    );
    let judge = judge?;

    let mut findings = Vec::new();
    let _generator = helper(Role::Generator).map_err(|error| findings.push(Finding::from(error)));
    let validator = validator.map_err(|error| findings.push(error.into())).ok();
    let reference = reference.map_err(|error| findings.push(error.into())).ok();

    if cases.is_empty() {
        findings.push(entry.weigh(no_cases(problem)).into());
    } else {
        if let Some(validator) = &validator {
            findings.push(check_inputs(&judge, validator, cases));
        }
        if let Some(finding) = check_checker(&judge, cases) {
            let is_worthless = matches!(finding.standing, Standing::Failed(_));
            findings.push(finding);
            if is_worthless {
                // All that follows would rest on that checker's word.
                return Ok(findings);
            }
        }
        findings.extend(check_answers(&judge, cases));
        if let Ok(solution) = &solution {
            findings.push(check_solution(grader, &judge, solution, cases));
        }
        if let Some(reference) = &reference {
            findings.extend(check_reference(grader, &judge, reference.as_ref(), cases));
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

fn check_inputs(judge: &Judge, validator: &Validator, cases: &[Case]) -> Finding {
    let Some(name) = validator.name() else {
        return Finding::not_checked("that the inputs are valid: there is no validator");
    };
    let validate = |case: &Case| -> Result<()> {
        let input = judge::input_as_given(judge.problem, &case.input, &Runner::take()?)?;
        validator.check(&case.name, &input.path)
    };
    let complaint = |case| validate(case).err().map(|error| (case, format!("{error:#}")));
    let claim = format!("{name} accepts {}", count(cases.len(), "stored input"));
    of_all(claim, cases.par_iter().filter_map(complaint).collect())
}

/// `None` unless there are both a checker and answers.
fn check_answers(judge: &Judge, cases: &[Case]) -> Option<Finding> {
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
fn check_checker(judge: &Judge, cases: &[Case]) -> Option<Finding> {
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

fn check_solution(grader: &Grader, judge: &Judge, solution: &Runnable, cases: &[Case]) -> Finding {
    let judged = judge_all(grader, judge, solution, cases);
    let worst = judged.iter().map(|case| case.verdict().exit()).max().unwrap_or_default();
    let all = count(judged.len(), "case");
    let did = match worst {
        Exit::Success => return Finding::proved(format!("the solution passes {all}")),
        Exit::SolutionFailed => "does not pass",
        Exit::CannotJudge => "cannot be judged on",
    };
    let is_worst = |case: &Judged| case.verdict().exit() == worst;
    let failed = judged.iter().filter(|case| is_worst(case)).count();
    let witness = judged.into_iter().find(is_worst);
    Finding::failed(worst, format!("the solution {did} {failed} of {all}"), witness)
}

fn check_reference(
    grader: &Grader,
    judge: &Judge,
    reference: Option<&HelperProgram>,
    cases: &[Case],
) -> Vec<Finding> {
    let Some(reference) = reference else {
        return vec![Finding::not_checked("a second opinion: there is no reference")];
    };
    let (mut passed, mut slow, mut first_failure) = (0, Vec::new(), None);
    for case in judge_all(grader, judge, &reference.runnable, cases) {
        match case.verdict() {
            Verdict::Ac => passed += 1,
            Verdict::Unchecked => {}
            Verdict::Tle => slow.push(case.name),
            _ => first_failure = first_failure.or(Some(case)),
        }
    }

    let mut findings = Vec::new();
    if let Some(case) = first_failure {
        let text = format!("FAIL, {} does not pass case {}", reference.name(), case.name);
        findings.push(Finding::failed(Exit::CannotJudge, text, Some(case)));
    } else if passed > 0 {
        findings.push(Finding::proved(format!("the reference passes {}", count(passed, "case"))));
    }
    if !slow.is_empty() {
        let text = format!("not cross-checked, as the reference timed out: {}", slow.join(" "));
        findings.push(Finding::not_checked(text));
    }
    findings
}

fn judge_all(grader: &Grader, judge: &Judge, runnable: &Runnable, cases: &[Case]) -> Vec<Judged> {
    let trial = Trial { judge, runnable, cases, fail_fast: false };
    keep_deciding(grader.run_trials(&[trial]).remove(0))
}

fn keep_deciding(mut cases: Vec<Judged>) -> Vec<Judged> {
    let decides = judge::decides_among(&cases);
    cases.retain(decides);
    cases
}
