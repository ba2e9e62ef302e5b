//! The solution on every input there is.

use std::sync::Mutex;

use anyhow::{Context, Result, bail};

use super::{Finding, Standing, check_checker};
use crate::base::cleanup::lock;
use crate::base::text::count;
use crate::base::{digest, parallel};
use crate::inputs::{Generator, Tested, Tester};
use crate::judge::{Grader, Judge, Runnable};
use crate::model::{Advice, Exit, Fault};

pub fn findings(grader: &Grader, judge: &Judge, solution: &Runnable, wanted: bool) -> Vec<Finding> {
    match judge.problem.settings.input_count {
        None if wanted => vec![Finding::not_checked("every input: input_count is not set")],
        None => Vec::new(),
        Some(total) if wanted => {
            prove(grader, judge, solution, total).unwrap_or_else(|error| vec![error.into()])
        }
        Some(inputs) => {
            let advice = Some(Advice::VerifyExhaustively { inputs });
            vec![Finding { advice, ..Finding::not_checked("every input") }]
        }
    }
}

fn prove(grader: &Grader, judge: &Judge, solution: &Runnable, total: u64) -> Result<Vec<Finding>> {
    let id = judge.problem.id.clone();
    let generator = Generator::of(judge.problem, &grader.builder)?;
    let tester = Tester::new(grader, judge, &generator, solution)?;
    if generator.described().is_some() || !tester.can_check_answers() {
        let message = "a proof needs a generator of every input, and a reference or a checker";
        bail!(Fault::fail(message).with(Advice::AddStressHelpers { id }));
    }
    if judge.problem.cases()?.is_empty()
        && let Some(failure) = checker_failure(&tester, total)?
    {
        return Ok(vec![failure]);
    }
    let progress = grader.observer.progress(&format!("{id}: every input"), total);
    let digests = Mutex::new(Vec::new());
    let test = |k| {
        let input = generator.input(k)?;
        let digest = digest(&input.text);
        lock(&digests).push((digest, k));
        progress.step();
        match tester
            .test(solution, k, input)
            .with_context(|| format!("input {k} of the generator"))?
        {
            Tested::Passed { is_checked: false, .. } => {
                bail!("the reference is too slow for input {k}")
            }
            tested => Ok(tested.failure()),
        }
    };
    let (failure, _) = parallel::find_first(0..total, |_| true, |k| test(k).transpose());
    if let Some((input, failure)) = failure {
        let failure = failure?;
        if judge.misses_answer(&failure.case, &failure.judged) {
            let message =
                format!("input {input} cannot be judged: the checker seems to need an answer");
            bail!(Fault::fail(message).with(Advice::AddStressHelpers { id }));
        }
        let text = format!("the solution is wrong on input {input}");
        let finding = Finding::failed(Exit::SolutionFailed, text, Some(failure.judged));
        return Ok(vec![Finding { advice: Some(Advice::StressFrom { id, input }), ..finding }]);
    }
    if let Some((a, b)) = first_twins(&mut lock(&digests)) {
        bail!(
            "the generator's inputs {a} and {b} are the same, so they are not {total} distinct ones"
        );
    }
    let all = count(total as usize, "input");
    let valid = if generator.validator.is_whole() { "valid and " } else { "" };
    Ok(vec![
        Finding::proved(format!("the generator makes {all}, {valid}distinct")),
        Finding::proved(format!("the solution is right on every one of the {all}")),
    ])
}

/// With no stored case, the checker is tested on the first generated ones.
fn checker_failure(tester: &Tester, total: u64) -> Result<Option<Finding>> {
    let made = (0..total.min(20)).map(|k| tester.case(k, tester.generator.input(k)?));
    let (cases, _files): (Vec<_>, Vec<_>) = made.collect::<Result<_>>()?;
    Ok(check_checker(tester.judge, &cases)
        .filter(|finding| matches!(finding.standing, Standing::Failed(_))))
}

/// The first input that repeats an earlier one, after that earlier one.
fn first_twins(digests: &mut [(String, u64)]) -> Option<(u64, u64)> {
    digests.sort();
    let twins = digests.windows(2).filter(|two| two[0].0 == two[1].0);
    twins.map(|two| (two[0].1, two[1].1)).min_by_key(|&(_, later)| later)
}
