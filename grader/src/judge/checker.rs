//! Calls a checker or an interactor, and reads its judgement.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempPath;

use super::HelperProgram;
use super::protocol::{self, Arguments, Reply, Said};
use crate::base::text::{self, clip};
use crate::model::{Judgement, Verdict};
use crate::process::{Job, Mode, Outcome, Runner};

#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub input: &'a Path,
    /// For an interactor, where it writes its result.
    pub output: &'a Path,
    pub answer: Option<&'a Path>,
}

/// One call, from its start until its judgement is read.
pub struct Call<'a> {
    program: &'a HelperProgram<'a>,
    folder: PathBuf,
    _private_files: [TempPath; 2],
}

impl HelperProgram<'_> {
    /// The checker's judgement of an output.
    pub(super) fn check(&self, runner: &mut Runner, files: Files) -> Result<Judgement> {
        let output = runner.private_file(files.output)?;
        let (job, call) =
            Call::prepare(self, runner, Mode::Files, Files { output: &output, ..files })?;
        let mut stdin = None;
        if protocol::of(self.helper.protocol).output_on_stdin {
            stdin = Some(text::open(files.output)?);
        }
        Ok(call.judgement(&runner.run(job, stdin.as_ref(), None)?))
    }
}

impl<'a> Call<'a> {
    pub fn prepare(
        program: &'a HelperProgram,
        runner: &mut Runner,
        mode: Mode,
        files: Files,
    ) -> Result<(Job, Self)> {
        let mut job = program.entrant.job(runner, mode)?;
        let folder = Path::new(&job.dir).join("");
        let input = runner.private_file(files.input)?;
        let answer = match files.answer {
            Some(answer) => runner.private_file(answer)?,
            None => runner.scratch_file()?.into_temp_path(),
        };
        let arguments =
            Arguments { input: &input, output: files.output, answer: &answer, feedback: &folder };
        job.argv
            .extend((protocol::of(program.helper.protocol).arguments)(arguments).map(Into::into));
        Ok((job, Self { program, folder, _private_files: [input, answer] }))
    }

    pub fn judgement(&self, outcome: &Outcome) -> Judgement {
        self.read(outcome).unwrap_or_else(|error| Judgement::cannot_judge(&error))
    }

    fn read(&self, outcome: &Outcome) -> Result<Judgement> {
        let HelperProgram { entrant, helper, .. } = self.program;
        let code = self.program.exit_code(outcome)?;
        let reply = Reply { code, stderr: &outcome.stderr, feedback: &self.folder };
        match (protocol::of(helper.protocol).read)(&reply) {
            Said::Accepted => Ok(Judgement::ACCEPTED),
            Said::Rejected(reason) if reason.is_empty() => {
                let reason = format!("the {} rejects it and gives no reason", helper.role.name());
                Ok(Judgement::failed(Verdict::Wa, reason))
            }
            Said::Rejected(reason) => {
                Ok(Judgement::failed(Verdict::Wa, clip(reason.trim_start(), 1000)))
            }
            Said::Unexpected(hint) => {
                let failure = entrant.failure(outcome);
                let ended = failure.as_ref().map_or("exited with code 0", Judgement::reason);
                Err(self.program.error(&format!("{ended}{hint}"), outcome))
            }
        }
    }
}
