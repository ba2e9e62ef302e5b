//! Carries the words between the two programs of a dialogue, on one thread that never blocks.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::OwnedFd;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{ioctl_fionbio, ioctl_fionread, retry_on_intr};

use crate::run::{Activity, Job, Runner, Side, Step, Stream, TICK};

/// Each array is in the order of [`Side::BOTH`].
pub struct Relay<'a> {
    runners: [&'a Runner; 2],
    /// Each side's words, on their way to the other.
    lanes: [Lane; 2],
    buffer: Vec<u8>,
}

impl<'a> Relay<'a> {
    /// Starts both programs. `stderr` is the solution's.
    pub fn start(runners: [&'a Runner; 2], jobs: [Job; 2], stderr: Stream) -> Result<Self> {
        let start = |side: Side, job, stderr| -> Result<_> {
            let (stdin, to_program) = io::pipe()?;
            let (from_program, stdout) = io::pipe()?;
            let [stdin, stdout] = [OwnedFd::from(stdin), stdout.into()].map(File::from);
            let streams = [Stream::File(&stdin), Stream::File(&stdout), stderr];
            runners[side as usize].worker().start(job, streams)?;
            Ok((to_program, from_program))
        };
        let [solution, interactor] = jobs;
        let (to_interactor, from_interactor) = start(Side::Interactor, interactor, Stream::Null)?;
        let (to_solution, from_solution) = start(Side::Solution, solution, stderr)?;
        let lanes =
            [Lane::new(from_solution, to_interactor)?, Lane::new(from_interactor, to_solution)?];
        Ok(Self { runners, lanes, buffer: vec![0; 1 << 16] })
    }

    /// Waits for at most a tick, and carries what there is. `on_words` hears all that is said.
    pub fn step(&mut self, on_words: &mut dyn FnMut(Side, &[u8])) -> Result<Step> {
        let Some(ready) = self.wait()? else { return Ok(Step::Still) };
        for (side, [can_carry, has_ended]) in Side::BOTH.into_iter().zip(ready) {
            let lane = &mut self.lanes[side as usize];
            if can_carry {
                if lane.pending.is_empty() {
                    on_words(side, lane.hear(&mut self.buffer)?);
                }
                lane.deliver();
            }
            if has_ended {
                let outcome = self.runners[side as usize].finish()?;
                while let last_words @ [_, ..] = lane.hear(&mut self.buffer)? {
                    on_words(side, last_words);
                }
                // A stray process may still hold its output.
                lane.from = None;
                return Ok(Step::Ended(side, outcome));
            }
        }
        Ok(Step::Moved)
    }

    /// For each side, whether its lane is ready and whether it has ended. `None` after a tick.
    fn wait(&self) -> Result<Option<[[bool; 2]; 2]>> {
        let mut sources = Vec::with_capacity(4);
        let places = Side::BOTH.map(|side| {
            let worker = self.runners[side as usize].worker();
            let end = worker.is_busy().then(|| PollFd::new(&worker.socket, PollFlags::IN));
            [self.lanes[side as usize].interest(), end].map(|source| {
                sources.push(source?);
                Some(sources.len() - 1)
            })
        });
        let tick = TICK.try_into()?;
        if retry_on_intr(|| poll(&mut sources, Some(&tick)))? == 0 {
            return Ok(None);
        }
        let is_ready = |at: Option<usize>| at.is_some_and(|at| !sources[at].revents().is_empty());
        Ok(Some(places.map(|both| both.map(is_ready))))
    }

    pub fn stop(&self, side: Side) {
        self.runners[side as usize].worker().stop();
    }

    /// From now on the other side may see the end of this side's output, after all its words.
    pub fn pass_end(&mut self, side: Side) {
        let lane = &mut self.lanes[side as usize];
        lane.may_pass_end = true;
        lane.deliver();
    }

    /// Whether a side has closed its output, and the other may not see that yet.
    pub fn holds_end_of(&self, side: Side) -> bool {
        let lane = &self.lanes[side as usize];
        lane.from.is_none() && !lane.may_pass_end
    }

    /// Whether a side has read every word that was said to it.
    pub fn has_read_all(&self, side: Side) -> bool {
        let incoming = &self.lanes[1 - side as usize];
        let unread = incoming.to.as_ref().and_then(|to| ioctl_fionread(to).ok());
        incoming.pending.is_empty() && unread.unwrap_or(0) == 0
    }

    pub fn activity(&self, side: Side) -> Activity {
        self.runners[side as usize].worker().activity()
    }
}

/// One side's words, on their way to the other.
struct Lane {
    /// `None` once the speaker's output has ended.
    from: Option<PipeReader>,
    /// `None` once the listener has been shown that end.
    to: Option<PipeWriter>,
    /// Read, but not yet written.
    pending: Vec<u8>,
    may_pass_end: bool,
}

impl Lane {
    fn new(from: PipeReader, to: PipeWriter) -> io::Result<Self> {
        ioctl_fionbio(&from, true)?;
        ioctl_fionbio(&to, true)?;
        let (from, to) = (Some(from), Some(to));
        Ok(Self { from, to, pending: Vec::new(), may_pass_end: false })
    }

    /// What it waits for. It reads no more until the listener has taken the last words.
    fn interest(&self) -> Option<PollFd<'_>> {
        if self.pending.is_empty() {
            self.from.as_ref().map(|from| PollFd::new(from, PollFlags::IN))
        } else {
            self.to.as_ref().map(|to| PollFd::new(to, PollFlags::OUT))
        }
    }

    /// Takes what the speaker has said since the last time, which may be nothing.
    fn hear<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let Some(from) = &mut self.from else { return Ok(&[]) };
        let length = match from.read(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(&[]),
            result => result?,
        };
        if length == 0 {
            self.from = None;
        }
        self.pending.extend_from_slice(&buffer[..length]);
        Ok(&buffer[..length])
    }

    /// Gives the listener as much as it has room for.
    fn deliver(&mut self) {
        if let Some(to) = &mut self.to
            && !self.pending.is_empty()
        {
            let taken = match to.write(&self.pending) {
                Ok(length) => length,
                Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
                // The listener is gone. The words are dropped, so the speaker meets no broken pipe.
                Err(_) => self.pending.len(),
            };
            self.pending.drain(..taken);
        }
        if self.may_pass_end && self.from.is_none() && self.pending.is_empty() {
            self.to = None;
        }
    }
}
