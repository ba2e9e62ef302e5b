//! Looks at a running program now and then, and says when a limit must stop it.

use std::fs::File;
use std::time::{Duration, Instant};

use rustix::process::{Pid, getpid, getppid};

use super::{Bytes, Job, Mode, Stop, sys};

pub const TICK: Duration = Duration::from_millis(10);

/// Lets a stack that fills the memory limit reach its end, and so be called an overflow.
/// A program that ends inside this margin is still judged by its peak.
const MEMORY_MARGIN: Bytes = Bytes::mib(16);

pub struct Monitor<'a> {
    job: &'a Job,
    output: Option<File>,
    looked: Instant,
    partner_cpu: Duration,
    /// Time in which no thread ran or was ready to.
    waited: Duration,
    pub peak: Bytes,
    pub stack: Option<Bytes>,
}

impl<'a> Monitor<'a> {
    pub fn new(job: &'a Job, output: Option<File>) -> Self {
        let (looked, partner_cpu, waited) = (Instant::now(), Duration::ZERO, Duration::ZERO);
        Self { job, output, looked, partner_cpu, waited, peak: Bytes(0), stack: None }
    }

    /// How much of a time counts as waiting, if the program did not run in it.
    fn waiting_in(&mut self, elapsed: Duration) -> Duration {
        let Mode::Dialogue { partner } = self.job.mode else { return elapsed };
        let partner =
            sys::sample(&Pid::from_raw(partner).map(sys::descendants).unwrap_or_default());
        let has_run = std::mem::replace(&mut self.partner_cpu, partner.cpu) < partner.cpu;
        // The grader relays the words, so nothing moves while it is suspended.
        if partner.runnable || getppid().is_some_and(sys::is_suspended) {
            Duration::ZERO
        } else if has_run {
            // In a lively dialogue a look often falls between the two sides' turns.
            elapsed / 10
        } else {
            elapsed
        }
    }

    /// `ended_cpu` is the time used by those of the program's processes that are gone.
    pub fn look(&mut self, ended_cpu: Duration) -> Option<Stop> {
        let elapsed = self.looked.elapsed();
        if elapsed < TICK {
            return None;
        }
        self.looked += elapsed;
        let limits = self.job.limits;
        let sample = sys::sample(&sys::descendants(getpid()));
        let cpu = sample.cpu + ended_cpu;
        let waited = self.waiting_in(elapsed);
        if !sample.runnable {
            self.waited += waited;
        }
        self.peak = self.peak.max(Bytes(sample.resident));
        if sample.stack > 0 {
            self.stack = Some(Bytes(sample.stack));
        }

        let written = self.output.as_ref().and_then(|file| file.metadata().ok());
        let stop = if sample.resident.saturating_sub(sample.stack)
            > limits.memory.0 + MEMORY_MARGIN.0
            || sample.resident > 2 * limits.memory.0 + MEMORY_MARGIN.0
        {
            Stop::Memory
        } else if matches!(self.job.mode, Mode::Live { .. }) {
            return None;
        } else if written.is_some_and(|file| file.len() > limits.output.0) {
            return Some(Stop::Output);
        } else if cpu > limits.cpu {
            Stop::Cpu
        } else if cpu + self.waited > limits.cpu * 2 + TICK * 5 {
            Stop::Idle
        } else {
            return None;
        };
        // A program that lived on inside the margin had passed the memory limit first.
        Some(if self.peak > limits.memory { Stop::Memory } else { stop })
    }
}
