//! The solution and the reference on the stored cases.

use super::Finding;
use crate::base::text::count;
use crate::judge::{Grader, HelperProgram, Judge, Judged, Runnable, Trial};
use crate::model::{Case, Exit, Verdict};

pub fn solution(grader: &Grader, judge: &Judge, solution: &Runnable, cases: &[Case]) -> Finding {
    let judged = judge_all(grader, judge, solution, cases);
    let worst = judged.iter().map(|case| case.verdict().exit()).max().unwrap_or_default();
    let all = count(cases.len(), "case");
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

pub fn reference(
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
    grader.run_trials(&[Trial { judge, runnable, cases, fail_fast: false }]).remove(0)
}
