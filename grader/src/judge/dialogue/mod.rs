//! Runs a solution against an interactor.
//!
//! The grader relays their words. That gives it the transcript, and lets the referee hold back the
//! end of one side's output.

mod lane;
mod referee;
mod relay;
mod transcript;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

pub use referee::Side;
pub use relay::Audience;
pub use transcript::{Line, Transcript};

use super::Runnable;
use super::checker::{Call, Question};
use super::helper::HelperProgram;
use super::mark::Mark;
use crate::model::Judgement;
use crate::run::{Mode, Outcome, Runner, Stop};
use referee::End;
use relay::Relay;

/// Returns the solution's outcome and the mark that stands. `result` is the file for the
/// interactor's result.
pub(super) fn run_dialogue(
    runner: &mut Runner,
    runnable: &Runnable,
    interactor: &HelperProgram,
    question: Question,
    result: &Path,
    audience: Audience,
) -> Result<(Outcome, Mark)> {
    let mut second_runner = Runner::take()?;
    let (interactor_job, call) =
        Call::prepare(interactor, &mut second_runner, Mode::Dialogue, question, result)?;
    let solution_job = runnable.job(runner, Mode::Dialogue)?;

    // The audience lives longer than the second runner, and is lent for that time only.
    let audience = Audience { on_words: &mut *audience.on_words, ..audience };
    let relay = Relay::start((runner, solution_job), (&second_runner, interactor_job), audience)?;
    let ended = relay.finish(|side, outcome| {
        let is_well = match side {
            Side::Solution => runnable.failure(outcome).is_none(),
            Side::Interactor => call.mark(outcome, "").is_taken(),
        };
        match outcome.stopped {
            _ if is_well => End::Well,
            Some(Stop::Cpu | Stop::Idle) => End::OutOfTime,
            _ => End::Badly,
        }
    })?;

    let mark = match (ended.decides, runnable.failure(&ended.solution)) {
        (Side::Solution, Some(failure)) if ended.was_deadlocked => {
            let hint = "if both sides wait, flush the output after each line";
            let reason = match runnable.limits.cpu {
                Duration::MAX => format!("was still waiting; {hint}"),
                _ => format!("{}; {hint}", failure.reason()),
            };
            Mark::Judged(Judgement::failed(failure.verdict, reason))
        }
        (Side::Solution, Some(failure)) => Mark::Judged(failure),
        _ => call.mark(&ended.interactor, ""),
    };
    Ok((ended.solution, mark))
}
