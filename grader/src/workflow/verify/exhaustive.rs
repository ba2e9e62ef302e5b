//! The solution on every input there is.

use std::sync::Mutex;

use anyhow::{Result, bail};

use super::{Finding, Request};
use crate::base::cleanup::lock;
use crate::base::parallel;
use crate::base::text::count;
use crate::cli::suggest;
use crate::cli::terminal::Progress;
use crate::judge::generated::Source;
use crate::judge::{Entrant, Judge};
use crate::lang;
use crate::model::verdict::Exit;

pub fn findings(judge: &Judge, solution: &Entrant, request: &Request) -> Vec<Finding> {
    let open = |why: &str| vec![Finding::Open(format!("every input: {why}"))];
    match judge.problem.config.input_count {
        None if request.exhaustive => open("input_count is not set"),
        None => Vec::new(),
        Some(total) if request.exhaustive => {
            prove(judge, solution, request, total).unwrap_or_else(|error| vec![error.into()])
        }
        Some(total) => open(&format!("--exhaustive tries all {total}")),
    }
}

fn prove(judge: &Judge, solution: &Entrant, request: &Request, total: u64) -> Result<Vec<Finding>> {
    let source = Source::new(judge, request.builder)?;
    let progress = Progress::new(&format!("{}: every input", judge.problem.id), total);
    let digests = Mutex::new(Vec::new());
    let test = |k| {
        let input = source.input(k)?;
        let digest = lang::digest(&std::fs::read(&input)?);
        lock(&digests).push((digest, k));
        progress.step();
        source.test(solution, k, input)
    };
    if let (Some((k, found)), _) = parallel::find_first(0..total, || true, |k| test(k).transpose())
    {
        let flags = [&["--from".into(), k.to_string()], request.flags].concat();
        let stress = suggest::command("stress", &[&judge.problem.id], &flags);
        let text = format!("the solution is wrong on input {k}; `{stress}` saves a case");
        return Ok(vec![Finding::Failed(Exit::SolutionFailed, text, Some(found?.judged))]);
    }
    let mut digests = lock(&digests);
    digests.sort();
    if let Some(twins) =
        digests.windows(2).filter(|two| two[0].0 == two[1].0).min_by_key(|two| two[1].1)
    {
        let (a, b) = (twins[0].1, twins[1].1);
        bail!(
            "the generator's inputs {a} and {b} are the same, so they are not {total} distinct ones"
        );
    }
    let all = count(total as usize, "input");
    let valid = if source.validator.is_some() { "valid and " } else { "" };
    Ok(vec![
        Finding::Proved(format!("the generator makes {all}, {valid}distinct")),
        Finding::Proved(format!("the solution is right on every one of the {all}")),
    ])
}
