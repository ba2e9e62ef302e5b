//! Runs a solution against an interactor.
//!
//! The grader relays their words. That gives it the transcript, and lets the referee hold back the
//! end of one side's output.

mod lane;
mod referee;
mod relay;
mod transcript;

use std::path::Path;

use anyhow::Result;

pub use referee::Side;
pub use transcript::{Line, Transcript};

use super::Entrant;
use super::checker::{Call, Question};
use super::helper::HelperProgram;
use super::mark::Mark;
use crate::model::Judgement;
use crate::process::{Mode, Outcome, Runner, Stop};
use referee::End;
use relay::Relay;

/// Returns the solution's outcome and the mark that stands. `result` is the file for the
/// interactor's result, and `on_words` hears both sides.
pub(super) fn run_dialogue(
    runner: &mut Runner,
    entrant: &Entrant,
    interactor: &HelperProgram,
    question: Question,
    result: &Path,
    on_words: &mut dyn FnMut(Side, &[u8]),
) -> Result<(Outcome, Mark)> {
    let mut second_runner = Runner::take()?;
    let (interactor_job, call) =
        Call::prepare(interactor, &mut second_runner, Mode::Dialogue, question, result)?;
    let solution_job = entrant.job(runner, Mode::Dialogue)?;

    let relay = Relay::start((runner, solution_job), (&second_runner, interactor_job), on_words)?;
    let ended = relay.finish(|side, outcome| {
        let is_well = match side {
            Side::Solution => entrant.failure(outcome).is_none(),
            Side::Interactor => call.mark(outcome, "").is_taken(),
        };
        match outcome.stopped {
            _ if is_well => End::Well,
            Some(Stop::Cpu | Stop::Idle) => End::OutOfTime,
            _ => End::Badly,
        }
    })?;

    let mark = match (ended.decides, entrant.failure(&ended.solution)) {
        (Side::Solution, Some(failure)) if ended.was_deadlocked => {
            let hint = "if both sides wait, flush the output after each line";
            Mark::Judged(Judgement::failed(
                failure.verdict,
                format!("{}; {hint}", failure.reason()),
            ))
        }
        (Side::Solution, Some(failure)) => Mark::Judged(failure),
        _ => call.mark(&ended.interactor, ""),
    };
    Ok((ended.solution, mark))
}
