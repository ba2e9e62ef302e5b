//! Runs a solution for the user to watch, with no verdict and no limit but memory.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::Result;

use super::dialogue::{Audience, run_dialogue};
use super::named_files::NamedFiles;
use super::{CaseFiles, Entrant, HelperProgram, Side};
use crate::model::{Bytes, Case, Judgement, Limits, Problem};
use crate::process::{Mode, Runner, Usage, patience};

pub struct LiveRun {
    pub usage: Usage,
    pub failure: Option<Judgement>,
    /// Where the problem names an output file: that file, or why there is none.
    pub output_file: Option<Result<File>>,
}

pub fn run(problem: &Problem, mut entrant: Entrant, stdin: File) -> Result<LiveRun> {
    lift_limits(&mut entrant);
    let mut runner = Runner::take()?;
    let group = rustix::process::getpgrp().as_raw_pid();
    let job = entrant.job(&mut runner, Mode::Live { group })?;
    let named = NamedFiles::of(&problem.settings, &job);
    let stdin = if stdin.metadata()?.is_file() { runner.private_stream(&stdin)? } else { stdin };
    named.put_input(&stdin)?;

    runner.start(job, &[stdin.as_fd(), io::stdout().as_fd(), io::stderr().as_fd()])?;
    let outcome = runner.finish()?;
    Ok(LiveRun {
        usage: outcome.usage,
        failure: entrant.failure(&outcome),
        output_file: named.output(),
    })
}

/// Holds a case's dialogue. Returns what the solution used, and what went wrong if anything did.
pub fn dialogue(
    mut entrant: Entrant,
    interactor: &HelperProgram,
    case: &Case,
    on_words: &mut dyn FnMut(Side, &[u8]),
) -> Result<(Usage, Option<Judgement>)> {
    let problem = interactor.problem;
    let mut runner = Runner::take()?;
    let files = CaseFiles::of(problem, case, &runner)?;
    let (result, feedback) = (runner.scratch_file()?, tempfile::tempdir_in(runner.scratch())?);
    let question = files.given(checker_args(problem, case)?).question(feedback.path());

    // Two sides that wait for each other would never end, so that is still timed.
    let stderr = io::stderr();
    let audience =
        Audience { on_words, stderr: Some(stderr.as_fd()), patience: patience(entrant.limits) };
    lift_limits(&mut entrant);
    let (outcome, mark) =
        run_dialogue(&mut runner, &entrant, interactor, question, result.path(), audience)?;
    let failure = if mark.is_taken() { None } else { Some(mark.judgement_in(None)) };
    Ok((outcome.usage, failure))
}

fn lift_limits(entrant: &mut Entrant) {
    entrant.limits = Limits { cpu: Duration::MAX, output: Bytes(1 << 62), ..entrant.limits };
}

/// Those of the first group that the case is in and that has its own.
fn checker_args<'a>(problem: &'a Problem, case: &Case) -> Result<&'a [String]> {
    let groups = problem.subtasks()?.iter().filter(|subtask| subtask.cases.contains(&case.name));
    let mut own = groups.filter_map(|subtask| subtask.group.checker_args.as_ref());
    Ok(own.next().unwrap_or(&problem.settings.checker_args))
}
