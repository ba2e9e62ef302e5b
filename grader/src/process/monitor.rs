//! Looks at a running program now and then, and says when a limit must stop it.

use std::fs::File;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::{Bytes, Job, Mode, Stop, sys};

pub const TICK: Duration = Duration::from_millis(10);

/// Lets a stack that fills the memory limit reach its end, and so be called an overflow.
/// A program that ends inside this margin is still judged by its peak.
const MEMORY_MARGIN: Bytes = Bytes::mib(16);

pub struct Monitor<'a> {
    job: &'a Job,
    pid: Pid,
    output: Option<File>,
    looked: Instant,
    cpu: Duration,
    /// Time in which no thread ran or was ready to.
    waited: Duration,
    pub peak: Bytes,
    pub stack: Option<Bytes>,
}

impl<'a> Monitor<'a> {
    pub fn new(job: &'a Job, pid: Pid, output: Option<File>) -> Self {
        let (looked, cpu, waited) = (Instant::now(), Duration::ZERO, Duration::ZERO);
        Self { job, pid, output, looked, cpu, waited, peak: Bytes(0), stack: None }
    }

    /// `ended_cpu` is the time used by those of the program's processes that are gone.
    pub fn look(&mut self, ended_cpu: Duration) -> Option<Stop> {
        let elapsed = self.looked.elapsed();
        if elapsed < TICK {
            return None;
        }
        self.looked += elapsed;
        let limits = self.job.limits;
        let sample = sys::sample(&sys::descendants(self.pid));
        let cpu = sample.cpu + ended_cpu;
        if !sample.runnable {
            // A lively dialogue is mostly waiting for the other side, which is not idleness.
            let talking = self.job.mode == Mode::Dialogue && cpu > self.cpu;
            self.waited += if talking { elapsed / 10 } else { elapsed };
        }
        self.cpu = cpu;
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
