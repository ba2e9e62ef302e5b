//! Runs a solution against an interactor.
//!
//! The grader relays their words. That gives it the transcript, and lets the referee hold back the
//! end of one side's output.

mod lane;
mod referee;
mod relay;
mod transcript;

use anyhow::Result;

pub use referee::Side;
pub use transcript::{Line, Transcript};

use super::Entrant;
use super::checker::{Call, Files};
use super::helper::HelperProgram;
use crate::model::Judgement;
use crate::process::{Mode, Outcome, Runner, Stop};
use referee::End;
use relay::Relay;

/// Returns the solution's outcome and the judgement that stands. `on_words` hears both sides.
pub(super) fn run_dialogue(
    runner: &mut Runner,
    entrant: &Entrant,
    interactor: &HelperProgram,
    files: Files,
    on_words: &mut dyn FnMut(Side, &[u8]),
) -> Result<(Outcome, Judgement)> {
    let mut second_runner = Runner::take()?;
    let (interactor_job, call) =
        Call::prepare(interactor, &mut second_runner, Mode::Dialogue, files)?;
    let solution_job = entrant.job(runner, Mode::Dialogue)?;

    let relay = Relay::start((runner, solution_job), (&second_runner, interactor_job), on_words)?;
    let ended = relay.finish(|side, outcome| {
        let is_well = match side {
            Side::Solution => entrant.failure(outcome).is_none(),
            Side::Interactor => call.judgement(outcome).is_accepted(),
        };
        match outcome.stopped {
            _ if is_well => End::Well,
            Some(Stop::Cpu | Stop::Idle) => End::OutOfTime,
            _ => End::Badly,
        }
    })?;

    let judgement = match (ended.decides, entrant.failure(&ended.solution)) {
        (Side::Solution, Some(failure)) if ended.was_deadlocked => {
            let hint = "if both sides wait, flush the output after each line";
            Judgement::failed(failure.verdict, format!("{}; {hint}", failure.reason()))
        }
        (Side::Solution, Some(failure)) => failure,
        _ => call.judgement(&ended.interactor),
    };
    Ok((ended.solution, judgement))
}
