//! A problem's helper, built; and the calls of those that give no verdict.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use tempfile::{NamedTempFile, TempPath};

use super::{Runnable, making, protocol};
use crate::base::disk;
use crate::base::text::{self, display};
use crate::build::Builder;
use crate::model::{Helper, Problem, Role};
use crate::run::{Mode, Outcome, Runner};

/// How many of a helper's last lines go with the message that it failed.
const LINES_QUOTED: usize = 6;

pub struct HelperProgram<'a> {
    pub runnable: Runnable,
    pub(super) helper: &'a Helper,
    pub(super) problem: &'a Problem,
}

impl<'a> HelperProgram<'a> {
    /// `None` if the problem has no such helper.
    pub fn build(problem: &'a Problem, role: Role, builder: &Builder) -> Result<Option<Self>> {
        let Some(helper) = problem.helper(role)? else { return Ok(None) };
        // A helper that does not compile is an error, and no CE of the solution's.
        let program = builder.build(&helper.source).map_err(|fault| anyhow!(fault.message))?;
        Ok(Some(Self { runnable: Runnable { program, limits: helper.limits }, helper, problem }))
    }

    /// `the checker problems/ID/checker.rs`
    pub fn name(&self) -> String {
        format!("the {} {}", self.helper.role.name(), display(&self.helper.source.file))
    }

    /// The generator's input number `k`.
    pub fn generate(&self, k: u64) -> Result<TempPath> {
        let mut runner = Runner::take()?;
        let mut job = self.runnable.job(&mut runner, Mode::Files)?;
        job.argv.push(k.to_string().into());
        let input = runner.scratch_file()?;
        let outcome = runner.run(job, None, Some(input.as_file()))?;
        match self.runnable.failure(&outcome) {
            Some(failure) => Err(self.error(failure.reason(), &outcome)),
            None => whole(input),
        }
    }

    /// The reference's output.
    pub fn answer(&self, input: &Path) -> Result<TempPath> {
        let attempt = self.runnable.solve(&mut Runner::take()?, &self.problem.settings, input)?;
        match attempt.failure {
            Some(failure) => Err(self.error(failure.reason(), &attempt.outcome)),
            None => whole(attempt.output),
        }
    }

    /// The result that the interactor writes for its checker, after a dialogue with the reference.
    pub fn answer_through(&self, interactor: &HelperProgram, input: &Path) -> Result<TempPath> {
        let result = making::answer(self.problem, &self.runnable, Some(interactor), input);
        result.with_context(|| format!("{} fails its dialogue", self.name()))
    }

    /// Fails unless the validator accepts an input that is in no group.
    pub fn validate(&self, input: &Path) -> Result<()> {
        self.validate_with(&self.problem.settings.validator_args, input)
    }

    /// Fails unless the validator accepts a case's input, with the arguments of each of its groups.
    pub fn validate_case(&self, name: &str, input: &Path) -> Result<()> {
        let mut tried = Vec::new();
        for subtask in self.problem.groups()? {
            let own = subtask.group.validator_args.as_ref();
            let arguments = own.unwrap_or(&self.problem.settings.validator_args);
            if subtask.cases.contains(name) && !tried.contains(&arguments) {
                let valid = self.validate_with(arguments, input);
                valid.with_context(|| format!("in the group {}", subtask.group.name))?;
                tried.push(arguments);
            }
        }
        if tried.is_empty() { self.validate(input) } else { Ok(()) }
    }

    fn validate_with(&self, arguments: &[String], input: &Path) -> Result<()> {
        let mut runner = Runner::take()?;
        let mut job = self.runnable.job(&mut runner, Mode::Files)?;
        job.argv.extend(arguments.iter().map(Into::into));
        let outcome = runner.run(job, Some(&text::open(input)?), None)?;
        let code = self.exit_code(&outcome)?;
        if code != protocol::of(self.helper.protocol).valid_input {
            return Err(self.error(&format!("rejects the input (exit {code})"), &outcome));
        }
        Ok(())
    }

    pub(super) fn exit_code(&self, outcome: &Outcome) -> Result<i32> {
        let code = self.runnable.program.exit_code(outcome, self.runnable.limits);
        code.map_err(|failure| self.error(failure.reason(), outcome))
    }

    /// What the helper did wrong, with its last words unless `what` already quotes them.
    pub(super) fn error(&self, what: &str, outcome: &Outcome) -> anyhow::Error {
        let mut message = format!("{} {what}", self.name());
        let crash = self.runnable.program.error(outcome);
        if !crash.is_some_and(|crash| what.contains(&crash)) {
            let stderr = outcome.stderr.tail();
            let lines: Vec<_> = stderr.lines().collect();
            for line in &lines[lines.len().saturating_sub(LINES_QUOTED)..] {
                message += &format!("\n{line}");
            }
        }
        anyhow!(message)
    }
}

/// An output that may be stored. A program that ignores errors exits 0 with half of it written.
pub(super) fn whole(output: NamedTempFile) -> Result<TempPath> {
    // The runner has seen to a full disk, but not to a quota. That cuts a file at a block's end.
    if output.as_file().metadata()?.len().is_multiple_of(512) {
        disk::ensure_room(&std::env::temp_dir())?;
    }
    Ok(output.into_temp_path())
}
