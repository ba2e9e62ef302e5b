//! Calls a checker or an interactor, and reads its mark.

use std::path::Path;

use anyhow::{Result, bail};
use tempfile::TempPath;

use super::HelperProgram;
use super::mark::Mark;
use super::protocol::{self, Arguments, CheckerVerdict, Reply};
use crate::base::text;
use crate::model::{CheckerScore, Judgement, Verdict};
use crate::run::{Captured, Job, Mode, Outcome, Runner};

/// What a checker or an interactor is asked about.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub input: &'a Path,
    pub answer: Option<&'a Path>,
    pub more_arguments: &'a [String],
    /// Its working folder, which it keeps from one pass to the next.
    pub feedback: &'a Path,
}

/// One call, from its start until its mark is read.
pub struct Call<'a> {
    program: &'a HelperProgram<'a>,
    feedback: &'a Path,
    _private_files: [TempPath; 2],
}

impl HelperProgram<'_> {
    /// The checker's mark for an output.
    pub(super) fn check(
        &self,
        runner: &mut Runner,
        question: Question,
        output: &Path,
    ) -> Result<Mark> {
        let output = runner.private_file(output)?;
        let (job, call) = Call::prepare(self, runner, Mode::Files, question, &output)?;
        let mut stdin = None;
        if protocol::of(self.helper.protocol).output_on_stdin {
            stdin = Some(text::open(&output)?);
        }
        let stdout = runner.small_file()?;
        let outcome = runner.run(job, stdin.as_ref(), Some(&stdout))?;
        Ok(call.mark(&outcome, &Captured::of_file(&stdout)?.head()))
    }
}

impl<'a> Call<'a> {
    /// For an interactor, `output` is where it writes its result.
    pub fn prepare(
        program: &'a HelperProgram,
        runner: &mut Runner,
        mode: Mode,
        question: Question<'a>,
        output: &Path,
    ) -> Result<(Job, Self)> {
        let input = runner.private_file(question.input)?;
        let answer = match question.answer {
            Some(answer) => runner.private_file(answer)?,
            None => runner.scratch_file()?.into_temp_path(),
        };
        // Validators add a file's name to this without a slash of their own.
        let feedback = question.feedback.join("");
        let files = Arguments { input: &input, output, answer: &answer, feedback: &feedback };
        let files = (protocol::of(program.helper.protocol).arguments)(files);

        let mut job = program.runnable.job(runner, mode)?;
        job.dir = question.feedback.into();
        job.argv.extend(files.map(Into::into));
        job.argv.extend(question.more_arguments.iter().map(Into::into));
        Ok((job, Self { program, feedback: question.feedback, _private_files: [input, answer] }))
    }

    /// A helper that broke, or that is not understood, gives FAIL.
    pub fn mark(&self, outcome: &Outcome, stdout: &str) -> Mark {
        let mark = self.read(outcome, stdout);
        mark.unwrap_or_else(|error| Mark::Judged(Judgement::cannot_judge(&error)))
    }

    fn read(&self, outcome: &Outcome, stdout: &str) -> Result<Mark> {
        let HelperProgram { runnable, helper, .. } = self.program;
        let code = self.program.exit_code(outcome)?;
        let reply = Reply { code, stdout, stderr: &outcome.stderr, feedback: self.feedback };
        match (protocol::of(helper.protocol).read)(&reply) {
            // The thread that did the checking may have died, and left the main one to exit 0.
            CheckerVerdict::Accepted => match runnable.program.error(outcome) {
                Some(crash) => Err(self.program.error(&crash, outcome)),
                None => Ok(Mark::Judged(Judgement::ACCEPTED)),
            },
            CheckerVerdict::Rejected(mut reason) => {
                if reason.is_empty() {
                    reason = format!("the {} rejects it and gives no reason", helper.role.name());
                }
                Ok(Mark::Judged(Judgement::failed(Verdict::Wa, reason)))
            }
            CheckerVerdict::Score { value, unit, reason } => self.score(value, unit, reason),
            CheckerVerdict::NextPass => Ok(Mark::NextPass),
            CheckerVerdict::UnknownCode(hint) => {
                let failure = runnable.failure(outcome);
                let ended = failure.as_ref().map_or("exited with code 0", Judgement::reason);
                Err(self.program.error(&format!("{ended}{hint}"), outcome))
            }
            CheckerVerdict::Unclear(what) => Err(self.program.error(&what, outcome)),
        }
    }

    fn score(&self, value: f64, unit: Option<CheckerScore>, reason: String) -> Result<Mark> {
        let name = self.program.name();
        match unit.or(self.program.problem.settings.checker_score) {
            _ if value < 0.0 => bail!("{name} gives a score of {value}, which is below 0"),
            Some(CheckerScore::Fraction) => Ok(Mark::credit(value, &reason)),
            Some(CheckerScore::Percent) => Ok(Mark::credit(value / 100.0, &reason)),
            Some(CheckerScore::Points) => Ok(Mark::Points { points: value, reason }),
            None => bail!(
                "{name} gives a score of {value}; to say what that is out of, set checker_score \
                 in problem.toml to \"fraction\", \"percent\" or \"points\""
            ),
        }
    }
}
