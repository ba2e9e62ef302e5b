//! Runs a package's own programs, to make the inputs and answers that it leaves out.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use tempfile::TempPath;

use super::checker::Question;
use super::dialogue::{Audience, run_dialogue};
use super::helper::whole;
use super::{HelperProgram, Runnable, input_as_given};
use crate::base::text::{self, escape};
use crate::model::{Judgement, Problem};
use crate::run::{Mode, Outcome, Runner, timeout};

/// The input, and the answer if the generator wrote one too. `file` is where it may write the
/// input in place of printing it.
pub fn input(
    generator: &Runnable,
    arguments: &[String],
    file: Option<&str>,
) -> Result<(TempPath, Option<TempPath>)> {
    let mut runner = Runner::take()?;
    let mut job = generator.job(&mut runner, Mode::Files)?;
    job.argv.extend(arguments.iter().map(Into::into));
    let written = file.map(|name| Path::new(&job.dir).join(name));
    let printed = runner.scratch_file()?;
    let outcome = runner.run(job, None, Some(printed.as_file()))?;
    check(generator.failure(&outcome), &outcome)?;

    let Some(written) = written else { return Ok((whole(printed)?, None)) };
    // The working folder is emptied for the next program.
    let keep = |path: &Path| {
        let mut copy = runner.scratch_file()?;
        std::io::copy(&mut text::open(path)?, &mut copy)?;
        whole(copy)
    };
    let answer = written.with_extension("ans");
    let answer = answer.is_file().then(|| keep(&answer)).transpose()?;
    if written.is_file() {
        return Ok((keep(&written)?, answer));
    }
    let has_printed = printed.as_file().metadata()?.len() > 0;
    ensure!(has_printed, "prints nothing, and writes no file {}", escape(file.unwrap_or_default()));
    Ok((whole(printed)?, answer))
}

/// The solution's output; or, after a dialogue with it, the interactor's result.
pub fn answer(
    problem: &Problem,
    solution: &Runnable,
    interactor: Option<&HelperProgram>,
    input: &Path,
) -> Result<TempPath> {
    let mut runner = Runner::take()?;
    let input = input_as_given(problem, input, &runner)?;
    let Some(interactor) = interactor else {
        let attempt = solution.solve(&mut runner, &problem.settings, &input.path)?;
        check(attempt.failure, &attempt.outcome)?;
        return whole(attempt.output);
    };
    let (result, feedback) = (runner.scratch_file()?, tempfile::tempdir_in(runner.scratch())?);
    let question = Question {
        input: &input.path,
        answer: None,
        more_arguments: &problem.settings.checker_args,
        feedback: feedback.path(),
    };
    let audience =
        Audience { on_words: &mut |_, _| {}, stderr: None, timeout: timeout(solution.limits) };
    let (outcome, mark) =
        run_dialogue(&mut runner, solution, interactor, question, result.path(), audience)?;
    check((!mark.is_taken()).then(|| mark.judgement_in(None)), &outcome)?;
    whole(result)
}

fn check(failure: Option<Judgement>, outcome: &Outcome) -> Result<()> {
    let Some(failure) = failure else { return Ok(()) };
    let stderr = outcome.stderr.tail();
    match stderr.lines().last().filter(|line| !failure.reason().contains(line)) {
        Some(last_words) => bail!("{}\n{last_words}", failure.reason()),
        None => bail!("{}", failure.reason()),
    }
}
