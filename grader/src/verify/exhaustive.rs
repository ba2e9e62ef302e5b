//! The solution on every input there is.

use std::sync::Mutex;

use anyhow::{Result, bail};

use super::{Finding, Standing, check_checker};
use crate::base::cleanup::lock;
use crate::base::text::count;
use crate::base::{digest, parallel};
use crate::judge::{Generator, Grader, Judge, Runnable};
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
    let generator = Generator::new(judge, &grader.builder)?;
    if judge.problem.cases()?.is_empty()
        && let Some(failure) = checker_failure(judge, &generator, total)?
    {
        return Ok(vec![failure]);
    }
    let progress = grader.observer.progress(&format!("{id}: every input"), total);
    let digests = Mutex::new(Vec::new());
    let test = |k| {
        let input = generator.input(k)?;
        let digest = digest(&std::fs::read(&input)?);
        lock(&digests).push((digest, k));
        progress.step();
        generator.test(solution, k, input)
    };
    let (failure, _) = parallel::find_first(0..total, || true, |k| test(k).transpose());
    if let Some((input, failure)) = failure {
        let failure = failure?;
        if judge.misses_the_answer(&failure) {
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
    let valid = if generator.validator.is_some() { "valid and " } else { "" };
    Ok(vec![
        Finding::proved(format!("the generator makes {all}, {valid}distinct")),
        Finding::proved(format!("the solution is right on every one of the {all}")),
    ])
}

/// With no stored case, the checker is tested on the first generated ones.
fn checker_failure(judge: &Judge, generator: &Generator, total: u64) -> Result<Option<Finding>> {
    let made = (0..total.min(20)).map(|k| generator.case(k, generator.input(k)?));
    let (cases, _files): (Vec<_>, Vec<_>) = made.collect::<Result<_>>()?;
    Ok(check_checker(judge, &cases)
        .filter(|finding| matches!(finding.standing, Standing::Failed(_))))
}

/// The first input that repeats an earlier one, after that earlier one.
fn first_twins(digests: &mut [(String, u64)]) -> Option<(u64, u64)> {
    digests.sort();
    let twins = digests.windows(2).filter(|two| two[0].0 == two[1].0);
    twins.map(|two| (two[0].1, two[1].1)).min_by_key(|&(_, later)| later)
}
