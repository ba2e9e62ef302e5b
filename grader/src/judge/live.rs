//! Runs a solution for the user to watch, with no verdict and no limit but memory.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::dialogue::{Audience, run_dialogue};
use super::named_files::NamedFiles;
use super::under::Under;
use super::{CaseFiles, Entrant, HelperProgram, Side};
use crate::base::cleanup;
use crate::model::{Bytes, Case, Judgement, Limits, Problem};
use crate::process::{Mode, Runner, Usage, patience};

pub struct LiveRun {
    pub usage: Usage,
    pub failure: Option<Judgement>,
    /// Where the problem names an output file: that file, or why there is none.
    pub output_file: Option<Result<File>>,
}

/// With no `input` it reads the grader's own stdin.
pub fn run(
    problem: &Problem,
    mut entrant: Entrant,
    input: Option<File>,
    under: Option<&Under>,
) -> Result<LiveRun> {
    lift_limits(&mut entrant, under);
    let mut runner = Runner::take()?;
    let group = rustix::process::getpgrp().as_raw_pid();
    let mut job = entrant.job(&mut runner, Mode::Live { group })?;
    let named = NamedFiles::of(&problem.settings, &job);
    let own_stdin = || io::stdin().as_fd().try_clone_to_owned().map(File::from);
    let has_input = input.is_some();
    let stdin = input.map_or_else(own_stdin, Ok)?;
    let mut stdin =
        if stdin.metadata()?.is_file() { runner.private_stream(&stdin)? } else { stdin };
    named.put_input(&stdin)?;

    let mut for_debugger = None;
    if let Some(under) = under {
        if under.is_debugger() && has_input {
            stdin.rewind()?;
            io::copy(&mut stdin, for_debugger.insert(runner.scratch_file()?))?;
            stdin = own_stdin()?;
        }
        if under.is_debugger() {
            cleanup::ignore_ctrl_c();
        }
        job.argv = under.around(&job.argv, for_debugger.as_ref().map(|file| file.path()))?;
        // What a profiler writes must outlast the run.
        if problem.settings.input_file.is_none() && problem.settings.output_file.is_none() {
            job.dir = std::env::current_dir()?.into();
        }
    }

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
    under: Option<&Under>,
    on_words: &mut dyn FnMut(Side, &[u8]),
) -> Result<(Usage, Option<Judgement>)> {
    if let Some(under) = under {
        ensure!(
            !under.is_debugger(),
            "a debugger needs the terminal: name no case, and type the interactor's lines"
        );
        entrant.program.built.argv = under.around(&entrant.program.built.argv, None)?;
    }
    let problem = interactor.problem;
    let mut runner = Runner::take()?;
    let files = CaseFiles::of(problem, case, &runner)?;
    let (result, feedback) = (runner.scratch_file()?, tempfile::tempdir_in(runner.scratch())?);
    let question = files.given(checker_args(problem, case)?).question(feedback.path());

    // Two sides that wait for each other would never end, so that is still timed.
    let stderr = io::stderr();
    let audience =
        Audience { on_words, stderr: Some(stderr.as_fd()), patience: patience(entrant.limits) };
    lift_limits(&mut entrant, under);
    let (outcome, mark) =
        run_dialogue(&mut runner, &entrant, interactor, question, result.path(), audience)?;
    let failure = if mark.is_taken() { None } else { Some(mark.judgement_in(None)) };
    Ok((outcome.usage, failure))
}

fn lift_limits(entrant: &mut Entrant, under: Option<&Under>) {
    // A tool's memory is not the program's.
    if under.is_some() {
        entrant.limits.memory = Bytes(1 << 60);
    }
    entrant.limits = Limits { cpu: Duration::MAX, output: Bytes(1 << 62), ..entrant.limits };
}

/// Those of the first group that the case is in and that has its own.
fn checker_args<'a>(problem: &'a Problem, case: &Case) -> Result<&'a [String]> {
    let groups = problem.subtasks()?.iter().filter(|subtask| subtask.cases.contains(&case.name));
    let mut own = groups.filter_map(|subtask| subtask.group.checker_args.as_ref());
    Ok(own.next().unwrap_or(&problem.settings.checker_args))
}
