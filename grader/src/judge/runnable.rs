//! Runs a program on an input, through stdin and stdout or through the files that a problem names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::Basis;
use super::scores::Mark;
use crate::base::text;
use crate::build::{Builder, Program};
use crate::model::{Bytes, Fault, Judgement, Limits, Problem, Settings, Source, Verdict};
use crate::run::{Cause, Job, Mode, Outcome, Output, Runner, Status, Stop};

/// A built program under its limits: the solution, a submission, or a helper.
#[derive(Clone)]
pub struct Runnable {
    pub program: Program,
    pub limits: Limits,
}

/// One run of a program, as far as it has been judged.
pub(super) struct Run {
    pub outcome: Outcome,
    /// After a dialogue, the result that the interactor wrote.
    pub output: Output,
    pub mark: Mark,
    pub basis: Basis,
}

impl Runnable {
    pub fn build(problem: &Problem, source: &Source, builder: &Builder) -> Result<Self, Fault> {
        let Limits { stack, memory, .. } = problem.limits;
        let source = Source { stack, memory, ..source.clone() };
        let program = builder.build(&source)?;
        Ok(Self { limits: program.allowance(problem.limits), program })
    }

    pub(super) fn job(&self, runner: &mut Runner, mode: Mode) -> Result<Job> {
        let built = &self.program.built;
        let job = runner.job(built.argv.clone(), self.limits, mode)?;
        for file in &self.program.extra_files {
            let copy = Path::new(&job.dir).join(file.file_name().unwrap_or_default());
            io::copy(&mut text::open(file)?, &mut File::create(copy)?)?;
        }
        Ok(Job { env: built.env.clone(), ..job })
    }

    pub(super) fn failure(&self, outcome: &Outcome) -> Option<Judgement> {
        self.program.failure(outcome, self.limits)
    }

    /// The mark is a failure, or else [`Mark::Unchecked`].
    pub(super) fn solve(
        &self,
        runner: &mut Runner,
        settings: &Settings,
        input: &Path,
        mut output: Output,
    ) -> Result<Run> {
        // Where the problem names files, a reference may still use the streams.
        let may_use_streams = self.program.source.is_helper;
        let job = self.job(runner, Mode::Files)?;
        let folder = job.dir.clone();
        let mut stdin = Some(text::open(input)?);
        if settings.input_file.is_some() {
            write_input_file(settings, folder.as_ref(), text::open(input)?)?;
            if !may_use_streams {
                stdin = None;
            }
        }
        let mut outcome = runner.run(job, stdin.as_ref(), Some(&output.file))?;

        let mut written = output.file.metadata()?.len();
        let mut missing = None;
        match open_output_file(settings, folder.as_ref()) {
            Some(Ok(mut file)) => {
                output = runner.scratch_file()?.into();
                written = written.max(io::copy(&mut file, &mut output.file)?);
            }
            Some(Err(error)) if !may_use_streams => {
                let instead = if written > 0 { "; it printed to stdout instead" } else { "" };
                missing = Some(Judgement::failed(Verdict::Wa, format!("{error}{instead}")));
            }
            _ => {}
        }
        // A program that ignores the signal for too large a file is over the limit all the same.
        // It is recorded as that signal, so that TLE and MLE still come first.
        if Bytes(written) > self.limits.output && outcome.stopped != Some(Stop::Output) {
            outcome.status = Status::Killed { cause: Cause::FileTooLarge, name: String::new() };
        }
        let mark = self.failure(&outcome).or(missing).map_or(Mark::Unchecked, Mark::Judged);
        Ok(Run { outcome, output, mark, basis: Basis::Run })
    }
}

/// Writes the input file to a program's working folder, if the problem names one.
pub(super) fn write_input_file(
    settings: &Settings,
    folder: &Path,
    mut input: impl Read,
) -> Result<()> {
    if let Some(name) = &settings.input_file {
        let file = File::create(folder.join(name));
        let copied = file.and_then(|mut file| io::copy(&mut input, &mut file));
        copied.context("cannot copy the input")?;
    }
    Ok(())
}

/// The output file, if the problem names one. The error is that the program did not write it.
pub(super) fn open_output_file(settings: &Settings, folder: &Path) -> Option<Result<File>> {
    let name = settings.output_file.as_ref()?;
    let file = open_if_file(&folder.join(name));
    Some(file.with_context(|| format!("the output file {name} is missing")))
}

/// For what a program has left behind: to open a named pipe would wait for ever.
pub(super) fn open_if_file(path: &Path) -> Option<File> {
    if path.is_file() { File::open(path).ok() } else { None }
}
