//! Joins two running programs, and tells the referee what happens to them.
//!
//! One thread both carries the words and looks for a deadlock. So the time for which it waits for
//! a core, or is suspended, is never taken for the programs' own waiting.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, poll};

use super::lane::Lane;
use super::referee::{Action, End, Event, Side, State};
use crate::model::Bytes;
use crate::run::{Activity, Job, Outcome, Runner, Stop, TICK};

const SIDES: [Side; 2] = [Side::Solution, Side::Interactor];

struct Party<'a> {
    runner: &'a Runner,
    /// Its words, on their way to the other.
    lane: Lane,
    /// The limit for which it is being stopped from here.
    stopped_for: Option<Stop>,
    outcome: Option<Outcome>,
}

pub struct Relay<'a> {
    /// In the order of [`SIDES`].
    parties: [Party<'a>; 2],
    output_limit: Bytes,
    audience: Audience<'a>,
    buffer: Vec<u8>,
    state: State,
    /// For how long nothing has moved.
    standstill: Duration,
    was_deadlocked: bool,
}

/// Who follows the dialogue.
pub struct Audience<'a> {
    /// Hears all that either side says.
    pub on_words: &'a mut dyn FnMut(Side, &[u8]),
    /// Where the solution's stderr goes, if it is not to be captured.
    pub stderr: Option<BorrowedFd<'a>>,
    /// For how long both sides may wait for each other.
    pub timeout: Duration,
}

pub struct Ended {
    pub solution: Outcome,
    pub interactor: Outcome,
    /// The side whose end is the verdict.
    pub decides: Side,
    pub was_deadlocked: bool,
}

impl<'a> Relay<'a> {
    /// Starts both programs.
    pub fn start(
        (solution, solution_job): (&'a Runner, Job),
        (interactor, interactor_job): (&'a Runner, Job),
        audience: Audience<'a>,
    ) -> Result<Self> {
        let output_limit = solution_job.limits.output;
        let start = |runner: &Runner, job, stderr: Option<BorrowedFd>| -> Result<_> {
            let (stdin, to_program) = io::pipe()?;
            let (from_program, stdout) = io::pipe()?;
            let mut streams = vec![stdin.as_fd(), stdout.as_fd()];
            streams.extend(stderr);
            runner.start(job, &streams)?;
            Ok((to_program, from_program))
        };
        let (to_interactor, from_interactor) = start(interactor, interactor_job, None)?;
        let (to_solution, from_solution) = start(solution, solution_job, audience.stderr)?;
        let party = |runner, lane| Party { runner, lane, stopped_for: None, outcome: None };
        Ok(Self {
            parties: [
                party(solution, Lane::new(from_solution, to_interactor)?),
                party(interactor, Lane::new(from_interactor, to_solution)?),
            ],
            output_limit,
            audience,
            buffer: vec![0; 1 << 16],
            state: State::Talking,
            standstill: Duration::ZERO,
            was_deadlocked: false,
        })
    }

    /// Follows both sides to their ends. `classify` says how a side's end counts.
    pub fn finish(mut self, classify: impl Fn(Side, &Outcome) -> End) -> Result<Ended> {
        while self.living().next().is_some() {
            let Some(ready) = self.wait()? else {
                self.look();
                continue;
            };
            self.standstill = Duration::ZERO;
            for (side, is_ready) in SIDES.into_iter().zip(ready) {
                if is_ready.lane {
                    self.carry(side)?;
                }
                if is_ready.end {
                    let end = classify(side, self.collect(side)?);
                    self.tell_referee(Event::Ended(side, end));
                }
            }
        }
        match (self.parties.map(|party| party.outcome), self.state) {
            ([Some(solution), Some(interactor)], State::Decided(decides)) => {
                Ok(Ended { solution, interactor, decides, was_deadlocked: self.was_deadlocked })
            }
            (_, state) => anyhow::bail!("the dialogue ended undecided, in the state {state:?}"),
        }
    }

    fn party(&mut self, side: Side) -> &mut Party<'a> {
        &mut self.parties[side as usize]
    }

    fn living(&self) -> impl Iterator<Item = Side> {
        SIDES.into_iter().filter(|&side| self.parties[side as usize].outcome.is_none())
    }

    /// What is ready on each side, or `None` if nothing was for a whole tick.
    fn wait(&self) -> Result<Option<[Ready; 2]>> {
        let mut sources = Vec::with_capacity(4);
        let places = self.parties.each_ref().map(|party| {
            let end = PollFd::from_borrowed_fd(party.runner.end_signal(), PollFlags::IN);
            let end = party.outcome.is_none().then_some(end);
            [party.lane.interest(), end].map(|source| {
                sources.push(source?);
                Some(sources.len() - 1)
            })
        });
        let tick = TICK.try_into()?;
        if rustix::io::retry_on_intr(|| poll(&mut sources, Some(&tick)))? == 0 {
            return Ok(None);
        }
        let is_ready = |at: Option<usize>| at.is_some_and(|at| !sources[at].revents().is_empty());
        Ok(Some(places.map(|[lane, end]| Ready { lane: is_ready(lane), end: is_ready(end) })))
    }

    fn carry(&mut self, speaker: Side) -> Result<()> {
        if self.party(speaker).lane.is_ready_for_more() {
            self.hear(speaker)?;
        }
        self.party(speaker).lane.deliver();
        Ok(())
    }

    /// Says whether there were any words.
    fn hear(&mut self, speaker: Side) -> Result<bool> {
        let party = &mut self.parties[speaker as usize];
        let words = party.lane.hear(&mut self.buffer)?;
        (self.audience.on_words)(speaker, words);
        let is_flood = speaker == Side::Solution && party.lane.total > self.output_limit.0;
        if is_flood && party.stopped_for.replace(Stop::Output).is_none() {
            party.runner.stop();
        }
        Ok(!words.is_empty())
    }

    /// Takes the outcome of a side that has ended, and its last words, which may be a flood.
    fn collect(&mut self, side: Side) -> Result<&Outcome> {
        let mut outcome = self.party(side).runner.finish()?;
        while self.hear(side)? {}
        let party = self.party(side);
        party.lane.hang_up();
        outcome.stopped = party.stopped_for.or(outcome.stopped);
        Ok(party.outcome.insert(outcome))
    }

    /// Finds out why nothing moves.
    fn look(&mut self) {
        let is_blocked = |side| self.parties[side as usize].runner.activity() == Activity::Blocked;
        if !self.living().all(is_blocked) {
            return;
        }
        self.standstill += TICK;
        let incoming = |side| &self.parties[1 - side as usize].lane;
        let has_read_all = self.living().all(|side| incoming(side).is_all_read());
        let closed = self.living().find(|&side| self.parties[side as usize].lane.holds_the_end());
        if self.standstill > self.audience.timeout {
            self.tell_referee(Event::Deadlock);
        } else if has_read_all {
            self.tell_referee(closed.map_or(Event::AtRest, Event::AtRestAfterClosing));
        }
    }

    fn tell_referee(&mut self, event: Event) {
        let (state, action) = self.state.after(event);
        self.state = state;
        match action {
            Some(Action::PassEnd(side)) => self.party(side).lane.pass_end(),
            Some(Action::Stop(side)) => self.party(side).runner.stop(),
            Some(Action::TimeOut(side)) => {
                self.was_deadlocked = true;
                self.party(side).stopped_for.get_or_insert(Stop::Idle);
                self.party(side).runner.stop();
            }
            None => {}
        }
    }
}

struct Ready {
    lane: bool,
    end: bool,
}
