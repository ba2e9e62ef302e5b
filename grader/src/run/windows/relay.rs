//! Carries the words between the two programs of a dialogue. A pipe cannot be polled here, so each
//! direction has a thread, which tells the relay what it has carried.

use std::fs::File;
use std::io::{PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::OwnedHandle;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, SyncSender};

use anyhow::Result;

use super::job::{PIPE_SIZE, pipe};
use crate::run::{Activity, Job, Runner, Side, Step, Stream, TICK};

/// Each array is in the order of [`Side::BOTH`].
pub struct Relay<'a> {
    runners: [&'a Runner; 2],
    /// Each side's words, on their way to the other.
    lanes: [Lane; 2],
    news: Receiver<(Side, News)>,
    /// Keeps the channel open, so that waiting for news always takes a tick.
    _tell: SyncSender<(Side, News)>,
    /// The sides whose exit is not yet reported, the earlier one first.
    exited: Vec<Side>,
}

enum News {
    Words(Vec<u8>),
    /// Its output has ended, and all of it is delivered. The listener sees that when this is dropped.
    Closed(PipeWriter),
    Exited,
}

#[derive(Default)]
struct Lane {
    is_delivering: Arc<AtomicBool>,
    is_closed: bool,
    may_pass_end: bool,
    held_end: Option<PipeWriter>,
}

impl<'a> Relay<'a> {
    /// Starts both programs. `stderr` is the solution's.
    pub fn start(runners: [&'a Runner; 2], jobs: [Job; 2], stderr: Stream) -> Result<Self> {
        let (tell, news) = mpsc::sync_channel(16);
        let start = |side: Side, job, stderr| -> Result<_> {
            let (stdin, to_program) = pipe()?;
            let (from_program, stdout) = pipe()?;
            let [stdin, stdout] = [OwnedHandle::from(stdin), stdout.into()].map(File::from);
            let streams = [Stream::File(&stdin), Stream::File(&stdout), stderr];
            let tell = tell.clone();
            let on_end = move || _ = tell.send((side, News::Exited));
            runners[side as usize].worker().start_and_tell(job, streams, on_end)?;
            Ok((to_program, from_program))
        };
        let [solution, interactor] = jobs;
        let (to_interactor, from_interactor) = start(Side::Interactor, interactor, Stream::Null)?;
        let (to_solution, from_solution) = start(Side::Solution, solution, stderr)?;
        let lanes = [
            Lane::open(Side::Solution, from_solution, to_interactor, tell.clone()),
            Lane::open(Side::Interactor, from_interactor, to_solution, tell.clone()),
        ];
        Ok(Self { runners, lanes, news, _tell: tell, exited: Vec::new() })
    }

    /// Waits for at most a tick. `on_words` hears all that is said.
    pub fn step(&mut self, on_words: &mut dyn FnMut(Side, &[u8])) -> Result<Step> {
        if self.exited.first().is_some_and(|&side| self.lanes[side as usize].is_closed) {
            return self.report_exit();
        }
        let Ok((side, news)) = self.news.recv_timeout(TICK) else {
            // Its last words are not waited for if the listener does not take them.
            let is_stuck = |&side: &Side| self.lanes[side as usize].is_delivering.load(SeqCst);
            let has_exit = self.exited.first().is_some_and(is_stuck);
            return if has_exit { self.report_exit() } else { Ok(Step::Still) };
        };
        let lane = &mut self.lanes[side as usize];
        match news {
            News::Words(words) => on_words(side, &words),
            News::Closed(end) => {
                lane.is_closed = true;
                lane.held_end = Some(end).filter(|_| !lane.may_pass_end);
            }
            News::Exited => self.exited.push(side),
        }
        Ok(Step::Moved)
    }

    fn report_exit(&mut self) -> Result<Step> {
        let side = self.exited.remove(0);
        Ok(Step::Ended(side, self.runners[side as usize].finish()?))
    }

    pub fn stop(&self, side: Side) {
        self.runners[side as usize].worker().stop();
    }

    /// From now on the other side may see the end of this side's output, after all its words.
    pub fn pass_end(&mut self, side: Side) {
        let lane = &mut self.lanes[side as usize];
        lane.may_pass_end = true;
        lane.held_end = None;
    }

    /// Whether a side has closed its output, and the other may not see that yet.
    pub fn holds_end_of(&self, side: Side) -> bool {
        self.lanes[side as usize].held_end.is_some()
    }

    /// Words that lie in its pipe count as read: to ask the pipe would wait behind the reader.
    pub fn has_read_all(&self, side: Side) -> bool {
        !self.lanes[1 - side as usize].is_delivering.load(SeqCst)
    }

    /// A side that is gone counts as running until that is reported, so that it is not at rest.
    pub fn activity(&self, side: Side) -> Activity {
        if self.exited.contains(&side) {
            return Activity::Running;
        }
        self.runners[side as usize].worker().activity()
    }
}

impl Lane {
    fn open(
        speaker: Side,
        mut from: PipeReader,
        mut to: PipeWriter,
        tell: SyncSender<(Side, News)>,
    ) -> Self {
        let lane = Self::default();
        let is_delivering = Arc::clone(&lane.is_delivering);
        std::thread::spawn(move || {
            let mut buffer = vec![0; PIPE_SIZE];
            while let Ok(length @ 1..) = from.read(&mut buffer) {
                // Told first, so that an answer is never heard before its question.
                let _ = tell.send((speaker, News::Words(buffer[..length].to_vec())));
                is_delivering.store(true, SeqCst);
                // If the listener is gone the words are dropped, so the speaker meets no error.
                let _ = to.write_all(&buffer[..length]);
                is_delivering.store(false, SeqCst);
            }
            let _ = tell.send((speaker, News::Closed(to)));
        });
        lane
    }
}
