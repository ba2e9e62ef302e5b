//! Runs a solution on an input, through stdin and stdout or through named files.

use std::path::Path;

use anyhow::Result;
use tempfile::NamedTempFile;

use super::named_files::NamedFiles;
use crate::base::text;
use crate::build::{Builder, Program};
use crate::model::{Bytes, Fault, Judgement, Limits, Problem, Settings, Source, Verdict};
use crate::run::{Job, Mode, Outcome, Runner, Status, Stop};

/// A built program under its limits: the solution, a submission, or a helper.
pub struct Runnable {
    pub program: Program,
    pub limits: Limits,
}

pub struct Attempt {
    pub outcome: Outcome,
    pub output: NamedTempFile,
    /// Why the output is not worth checking.
    pub failure: Option<Judgement>,
}

impl Runnable {
    pub fn build(problem: &Problem, source: &Source, builder: &Builder) -> Result<Self, Fault> {
        let source = Source { stack: problem.limits.stack, ..source.clone() };
        let program = builder.build(&source)?;
        Ok(Self { limits: program.allowance(problem.limits), program })
    }

    pub(super) fn job(&self, runner: &mut Runner, mode: Mode) -> Result<Job> {
        let built = &self.program.built;
        let job = runner.job(built.argv.clone(), self.limits, mode)?;
        for file in &self.program.source.extra_files {
            let copy = Path::new(&job.dir).join(file.file_name().unwrap_or_default());
            std::io::copy(&mut text::open(file)?, &mut std::fs::File::create(copy)?)?;
        }
        Ok(Job { env: built.env.clone(), ..job })
    }

    pub(super) fn failure(&self, outcome: &Outcome) -> Option<Judgement> {
        self.program.failure(outcome, self.limits)
    }

    pub(super) fn solve(
        &self,
        runner: &mut Runner,
        settings: &Settings,
        input: &Path,
    ) -> Result<Attempt> {
        // Where the problem names files, a reference may still use the streams.
        let may_use_streams = self.program.source.is_helper;
        let job = self.job(runner, Mode::Files)?;
        let named = NamedFiles::of(settings, &job);
        let stdin = text::open(input)?;
        if named.has_input() {
            named.put_input(text::open(input)?)?;
        }
        let stdin = (may_use_streams || !named.has_input()).then_some(&stdin);
        let mut output = runner.scratch_file()?;
        let mut outcome = runner.run(job, stdin, Some(output.as_file()))?;

        let mut written = output.as_file().metadata()?.len();
        let mut missing = None;
        match named.output() {
            Some(Ok(mut file)) => {
                output = runner.scratch_file()?;
                written = written.max(std::io::copy(&mut file, &mut output)?);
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
            outcome.status = Status::Signal(libc::SIGXFSZ);
        }
        let failure = self.failure(&outcome).or(missing);
        Ok(Attempt { outcome, output, failure })
    }
}
