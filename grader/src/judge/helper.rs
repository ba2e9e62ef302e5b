//! Calls a problem's helper programs, in the testlib or the Kattis protocol.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use tempfile::{NamedTempFile, TempPath};

use super::Entrant;
use crate::base::text::{self, clip, shown};
use crate::lang::ending;
use crate::lang::{Builder, Manifest};
use crate::load::problem::{Config, Problem, Protocol, Role};
use crate::model::verdict::{Fault, Verdict};
use crate::process::{Captured, Job, Mode, Outcome, Runner};

const KATTIS_YES: i32 = 42;
const KATTIS_NO: i32 = 43;

pub struct Helper<'a> {
    /// The helper as a program that could be judged, under a helper's limits.
    pub entrant: Entrant,
    role: Role,
    config: &'a Config,
}

/// What a checker's or an interactor's call needs until its verdict is read.
pub(super) struct Call {
    message_file: Option<PathBuf>,
    _no_answer: Option<NamedTempFile>,
}

impl<'a> Helper<'a> {
    /// `None` if the problem has no such helper.
    pub fn build(problem: &'a Problem, role: Role, builder: &Builder) -> Result<Option<Self>> {
        let Some(source) = problem.helper(role)? else { return Ok(None) };
        // A reference often starts as a copy of the solution, crates and all.
        let manifest = (role == Role::Reference).then(|| super::manifest(problem, builder).ok());
        let manifest = manifest.flatten().filter(|manifest| !manifest.crates.is_empty());
        let program = builder.helper(&source, &manifest.unwrap_or_else(Manifest::default))?;
        let config = &problem.config;
        let entrant = Entrant { program, limits: config.helper_limits(), streams_too: true };
        Ok(Some(Self { entrant, role, config }))
    }

    /// `the checker problems/ID/checker.rs`.
    pub fn name(&self) -> String {
        format!("the {} {}", self.role.name(), shown(&self.entrant.program.source))
    }

    fn job(&self, runner: &mut Runner, mode: Mode) -> Result<Job> {
        runner.job(self.entrant.program.argv.clone(), self.entrant.limits, mode)
    }

    /// The helper's own failure, with the last of what it said.
    fn failure(&self, what: &str, stderr: &Captured) -> anyhow::Error {
        let said = stderr.tail();
        let lines: Vec<_> = said.lines().filter(|_| !what.starts_with("panicked")).collect();
        let last = lines[lines.len().saturating_sub(6)..].iter().map(|line| format!("\n{line}"));
        anyhow!("{} {what}{}", self.name(), last.collect::<String>())
    }

    fn exit_code(&self, outcome: &Outcome) -> Result<i32> {
        ending::exit_code(outcome, self.entrant.limits)
            .map_err(|fault| self.failure(&fault.message, &outcome.stderr))
    }

    /// The generator's input number `k`.
    pub fn generate(&self, k: u64) -> Result<TempPath> {
        let mut runner = Runner::take()?;
        let mut job = self.job(&mut runner, Mode::Files)?;
        job.argv.push(k.to_string().into());
        let input = runner.scratch_file()?;
        let outcome = runner.run(job, None, Some(input.as_file()))?;
        match ending::fault(&outcome, self.entrant.limits) {
            Some(fault) => Err(self.failure(&fault.message, &outcome.stderr)),
            None => Ok(input.into_temp_path()),
        }
    }

    /// The reference's output.
    pub fn answer(&self, input: &Path) -> Result<TempPath> {
        let attempt = self.entrant.solve(&mut Runner::take()?, self.config, input)?;
        match attempt.fault {
            Some(fault) => Err(self.failure(&fault.message, &attempt.outcome.stderr)),
            None => Ok(attempt.output.into_temp_path()),
        }
    }

    /// Fails unless the validator accepts the input.
    pub fn validate(&self, input: &Path) -> Result<()> {
        let mut runner = Runner::take()?;
        let job = self.job(&mut runner, Mode::Files)?;
        let outcome = runner.run(job, Some(&text::open(input)?), None)?;
        let valid = if self.config.protocol == Protocol::Kattis { KATTIS_YES } else { 0 };
        match self.exit_code(&outcome)? {
            code if code == valid => Ok(()),
            code => Err(self.failure(&format!("rejects the input (exit {code})"), &outcome.stderr)),
        }
    }

    /// The checker's verdict on an output.
    pub fn check(
        &self,
        runner: &mut Runner,
        input: &Path,
        output: &Path,
        answer: Option<&Path>,
    ) -> Result<(), Fault> {
        let (job, call) = self.call(runner, Mode::Files, input, output, answer)?;
        let on_stdin = self.config.protocol == Protocol::Kattis;
        let stdin: Option<File> = on_stdin.then(|| text::open(output)).transpose()?;
        self.verdict(&call, &runner.run(job, stdin.as_ref(), None)?)
    }

    /// Prepares a checker or an interactor, for which `output` is where it writes its result.
    pub(super) fn call(
        &self,
        runner: &mut Runner,
        mode: Mode,
        input: &Path,
        output: &Path,
        answer: Option<&Path>,
    ) -> Result<(Job, Call)> {
        let mut job = self.job(runner, mode)?;
        let no_answer = answer.is_none().then(|| runner.scratch_file()).transpose()?;
        let answer = answer.or(no_answer.as_ref().map(|file| file.path())).context("no answer")?;
        let feedback = Path::new(&job.dir).join("");
        let (arguments, message_file) = match self.config.protocol {
            Protocol::Testlib => ([input, output, answer], None),
            Protocol::Kattis => {
                ([input, answer, &feedback], Some(feedback.join("judgemessage.txt")))
            }
        };
        job.argv.extend(arguments.map(Into::into));
        Ok((job, Call { message_file, _no_answer: no_answer }))
    }

    pub(super) fn verdict(&self, call: &Call, outcome: &Outcome) -> Result<(), Fault> {
        let code = self.exit_code(outcome)?;
        let from_file = call.message_file.as_ref().and_then(|path| {
            let start = crate::check::seek::bytes(&fs::File::open(path).ok()?, 0, 4096).ok()?;
            Some(text::readable(&start)).filter(|message| !message.is_empty())
        });
        match (self.config.protocol, code) {
            (Protocol::Testlib, 0) | (Protocol::Kattis, KATTIS_YES) => Ok(()),
            (Protocol::Testlib, 1 | 2) | (Protocol::Kattis, KATTIS_NO) => {
                let mut message = from_file.unwrap_or_else(|| outcome.stderr.head());
                if message.is_empty() {
                    message = format!("the {} rejects it and gives no reason", self.role.name());
                }
                Err(Fault::new(Verdict::Wa, clip(message.trim_start(), 1000)))
            }
            (protocol, _) => {
                let ended = ending::fault(outcome, self.entrant.limits).map(|fault| fault.message);
                let mut what = ended.unwrap_or_else(|| "exited with code 0".into());
                what += match (protocol, code) {
                    (Protocol::Testlib, KATTIS_YES | KATTIS_NO) => {
                        "; if it is from Kattis, set protocol = \"kattis\" in problem.toml"
                    }
                    (Protocol::Kattis, 0) => "; the Kattis protocol wants 42 or 43",
                    _ => "",
                };
                what.extend(from_file.map(|message| format!("\n{message}")));
                Err(self.failure(&what, &outcome.stderr).into())
            }
        }
    }
}
