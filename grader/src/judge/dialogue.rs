//! Runs a solution against an interactor, and finds which of them failed first.
//!
//! The grader relays their words. That gives it the transcript, and lets it hold back the end of
//! one side's output: what the other side does before it sees that end is its own doing.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::Result;

use super::solve::Attempt;
use super::{Basis, Entrant, Helper};
use crate::base::cleanup::lock;
use crate::lang::ending;
use crate::model::verdict::Fault;
use crate::process::{Bytes, Job, Limits, Outcome, Runner, Stop};

/// How long one side gets to end by itself after the other has failed or closed its output.
const GRACE: Duration = Duration::from_millis(250);
/// How many of those an interactor gets if it closed its output first: a solution that then dies
/// may have died of the closed pipe, so the verdict is worth a wait.
const GRACES_AFTER_CLOSING: i32 = 12;
const LINES_KEPT: usize = 200;
const LINE_LENGTH: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Solution,
    Interactor,
}

pub struct Line {
    pub speaker: Speaker,
    pub text: Vec<u8>,
    ended: bool,
}

enum Event {
    Ended(Speaker, Box<Result<Outcome>>),
    /// The speaker's output has ended. The listener learns of it when this is dropped.
    Closed(Speaker, PipeWriter),
    Flooded,
}

pub(super) fn hold(
    runner: &mut Runner,
    entrant: &Entrant,
    interactor: &Helper,
    input: &Path,
    answer: Option<&Path>,
) -> Result<(Attempt, Basis)> {
    let mut other = Runner::take()?;
    let output = runner.scratch_file()?;
    let (their_job, call) =
        interactor.call(&mut other, runner.as_partner(), input, output.path(), answer)?;
    let job = runner.job(entrant.program.argv.clone(), entrant.limits, other.as_partner())?;
    let (to_interactor, from_interactor) = start(&other, their_job)?;
    let (to_solution, from_solution) = start(runner, job)?;

    let (runner, other, transcript) = (&*runner, &other, Mutex::default());
    let (send, events) = mpsc::channel();
    let decided = std::thread::scope(|scope| {
        for (speaker, runner, from, to, limit) in [
            (Speaker::Solution, runner, from_solution, to_interactor, entrant.limits.output),
            (Speaker::Interactor, other, from_interactor, to_solution, Bytes(u64::MAX)),
        ] {
            let (send, transcript) = (&send, &transcript);
            scope.spawn(move || send.send(Event::Ended(speaker, Box::new(runner.finish()))).ok());
            scope.spawn(move || relay(speaker, from, to, limit, transcript, send));
        }
        let verdict = |outcome: &Outcome| interactor.verdict(&call, outcome);
        let decided = referee(&events, [runner, other], entrant.limits, verdict);
        if decided.is_err() {
            runner.stop();
            other.stop();
        }
        decided
    });
    let (mut outcome, mut fault) = decided?;
    // The last of a flood can still be in the pipe when both sides have ended.
    if fault.is_none() && events.try_iter().any(|event| matches!(event, Event::Flooded)) {
        outcome.stopped = Some(Stop::Output);
        fault = ending::fault(&outcome, entrant.limits);
    }
    let lines = lock(&transcript).drain(..).collect();
    Ok((Attempt { outcome, output, fault }, Basis::Dialogue(lines)))
}

fn start(runner: &Runner, job: Job) -> Result<(PipeWriter, PipeReader)> {
    let ((stdin, to_program), (from_program, stdout)) = (io::pipe()?, io::pipe()?);
    runner.start(job, &[stdin.as_fd(), stdout.as_fd()])?;
    Ok((to_program, from_program))
}

/// Follows both sides to their ends. Returns the solution's outcome and the fault that stands.
fn referee(
    events: &Receiver<Event>,
    [solution_runner, interactor_runner]: [&Runner; 2],
    limits: Limits,
    verdict: impl Fn(&Outcome) -> Result<(), Fault>,
) -> Result<(Outcome, Option<Fault>)> {
    let (mut solution, mut judge) = (None::<Outcome>, None::<Outcome>);
    let (mut to_interactor, mut to_solution) = (None, None);
    let (mut failure, mut rejection) = (None, None);
    let (mut flooded, mut saw_end) = (false, false);
    let mut graces = 1;
    let solution = loop {
        let event = events.recv_timeout(GRACE).ok();
        let quiet = event.is_none();
        match event {
            Some(Event::Ended(Speaker::Solution, outcome)) => {
                let outcome = solution.insert((*outcome)?);
                outcome.stopped = if flooded { Some(Stop::Output) } else { outcome.stopped };
                failure = ending::fault(outcome, limits);
            }
            Some(Event::Ended(Speaker::Interactor, outcome)) => {
                let outcome = judge.insert((*outcome)?);
                rejection = verdict(outcome).err().filter(|_| outcome.stopped != Some(Stop::Asked));
            }
            Some(Event::Closed(Speaker::Solution, pipe)) => to_interactor = Some(pipe),
            Some(Event::Closed(Speaker::Interactor, pipe)) => to_solution = Some(pipe),
            Some(Event::Flooded) => flooded = true,
            None => {}
        }
        if let Some(solution) = solution.take_if(|_| judge.is_some()) {
            break solution;
        }
        if flooded || rejection.is_some() && !saw_end {
            solution_runner.stop();
        }
        if failure.is_some() && quiet {
            graces -= 1;
            if graces == 0 {
                interactor_runner.stop();
            }
        } else if failure.is_none() && (solution.is_some() || quiet) {
            saw_end |= to_interactor.take().is_some();
        }
        if (judge.is_some() || quiet) && to_solution.take().is_some() && failure.is_none() {
            graces = GRACES_AFTER_CLOSING;
        }
    };

    if rejection.is_some() && !(saw_end && failure.is_some()) {
        return Ok((solution, rejection));
    }
    if let Some(fault) = failure.as_mut().filter(|_| solution.stopped == Some(Stop::Idle)) {
        fault.message += "; if both sides wait, flush the output after each line";
    }
    Ok((solution, failure))
}

fn relay(
    speaker: Speaker,
    mut from: PipeReader,
    mut to: PipeWriter,
    limit: Bytes,
    transcript: &Mutex<VecDeque<Line>>,
    events: &Sender<Event>,
) {
    let (mut buffer, mut total) = (vec![0; 1 << 16], 0);
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        record(&mut lock(transcript), speaker, &buffer[..length]);
        // If the listener is gone the words are dropped, so the speaker never meets a broken pipe.
        let _ = to.write_all(&buffer[..length]);
        if (total..total + length as u64).contains(&limit.0) {
            let _ = events.send(Event::Flooded);
        }
        total += length as u64;
    }
    let _ = events.send(Event::Closed(speaker, to));
}

fn record(lines: &mut VecDeque<Line>, speaker: Speaker, bytes: &[u8]) {
    let last: Vec<_> =
        bytes.split_inclusive(|&byte| byte == b'\n').rev().take(LINES_KEPT + 1).collect();
    for piece in last.into_iter().rev() {
        let goes_on = lines.back().is_some_and(|line| line.speaker == speaker && !line.ended);
        let open = goes_on.then(|| lines.pop_back()).flatten();
        let mut text = open.map(|line| line.text).unwrap_or_default();
        let words = piece.strip_suffix(b"\n");
        text.extend(words.unwrap_or(piece).iter().take(LINE_LENGTH - text.len()));
        lines.push_back(Line { speaker, text, ended: words.is_some() });
    }
    lines.drain(..lines.len().saturating_sub(LINES_KEPT));
}
