//! Runs a solution on an input, through stdin and stdout or through named files.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::base::text;
use crate::lang::ending;
use crate::lang::{Builder, Language, Program};
use crate::load::problem::{Config, Problem};
use crate::model::verdict::{Fault, Verdict};
use crate::process::{Bytes, Limits, Mode, Outcome, Runner, Status, Stop};

/// A built program that tries to solve a problem: the solution, a submission or the reference.
pub struct Entrant {
    pub program: Program,
    pub limits: Limits,
    /// Whether stdin and stdout serve it too, where the problem names files.
    pub(super) streams_too: bool,
}

pub struct Attempt {
    pub outcome: Outcome,
    pub output: NamedTempFile,
    /// Why the output is not worth checking.
    pub fault: Option<Fault>,
}

impl Entrant {
    pub fn build(problem: &Problem, source: &Path, builder: &Builder) -> Result<Self, Fault> {
        let is_rust = Language::of(source)? == Language::Rust;
        let manifest = is_rust.then(|| super::manifest(problem, builder)).transpose()?;
        let program = builder.solution(source, &manifest.unwrap_or_default())?;
        Ok(Self { program, limits: problem.config.limits, streams_too: false })
    }

    pub(super) fn solve(
        &self,
        runner: &mut Runner,
        config: &Config,
        input: &Path,
    ) -> Result<Attempt> {
        let job = runner.job(self.program.argv.clone(), self.limits, Mode::Files)?;
        let named_output = config.output_file.as_ref().map(|name| Path::new(&job.dir).join(name));
        if let Some(name) = &config.input_file {
            fs::copy(input, Path::new(&job.dir).join(name)).context("cannot copy the input")?;
        }
        let reads_stdin = config.input_file.is_none() || self.streams_too;
        let stdin = reads_stdin.then(|| text::open(input)).transpose()?;
        let mut output = runner.scratch_file()?;
        let mut outcome = runner.run(job, stdin.as_ref(), Some(output.as_file()))?;

        let mut written = output.as_file().metadata()?.len();
        let mut missing = None;
        if let Some(path) = named_output {
            if path.is_file() {
                output = runner.scratch_file()?;
                written = written.max(std::io::copy(&mut text::open(&path)?, &mut output)?);
            } else if !self.streams_too {
                let name = config.output_file.as_deref().unwrap_or_default();
                let instead = if written > 0 { "; it printed to stdout instead" } else { "" };
                let message = format!("the output file {name} is missing{instead}");
                missing = Some(Fault::new(Verdict::Wa, message));
            }
        }
        // A program that ignores the signal for too large a file is over the limit all the same.
        if Bytes(written) > self.limits.output && outcome.stopped != Some(Stop::Output) {
            outcome.status = Status::Signal(libc::SIGXFSZ);
        }
        let fault = ending::fault(&outcome, self.limits).or(missing);
        Ok(Attempt { outcome, output, fault })
    }
}
