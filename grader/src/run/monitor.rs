//! Looks at a running program now and then, and says when a limit must stop it.

use std::fs::File;
use std::time::{Duration, Instant};

use super::{Activity, Job, Mode, Stop};
use crate::model::{Bytes, Limits};

/// The time between two looks.
pub const TICK: Duration = Duration::from_millis(10);
const COMPILER_TICK: Duration = Duration::from_millis(200);

/// Lets a stack that fills the memory limit reach its end, and so be called an overflow.
/// A program that ends inside this margin is still judged by its peak.
const MEMORY_MARGIN: Bytes = Bytes::mib(16);

/// How long a program's CPU time and its waiting may come to.
pub fn timeout(limits: Limits) -> Duration {
    limits.cpu.saturating_mul(2).saturating_add(TICK * 5)
}

/// The state of a program's processes at one look, taken together. Sizes are in bytes.
pub struct Sample {
    pub processes: usize,
    pub activity: Activity,
    /// With that of the processes that have ended.
    pub cpu: Duration,
    pub resident: u64,
    /// The largest main-thread stack.
    pub stack: u64,
}

pub struct Monitor<'a> {
    job: &'a Job,
    output: Option<File>,
    looked: Instant,
    /// Time in which no thread ran or was ready to.
    waited: Duration,
    /// The memory of all its processes at the last look.
    resident: u64,
    pub peak: Bytes,
    pub stack: Option<Bytes>,
}

impl<'a> Monitor<'a> {
    pub fn new(job: &'a Job, output: Option<File>) -> Self {
        let looked = Instant::now();
        Self {
            job,
            output,
            looked,
            waited: Duration::ZERO,
            resident: 0,
            peak: Bytes(0),
            stack: None,
        }
    }

    pub fn tick(&self) -> Duration {
        if self.job.mode == Mode::Compiler { COMPILER_TICK } else { TICK }
    }

    /// Takes a sample, if a tick has passed since the last.
    pub fn look(&mut self, take_sample: impl FnOnce() -> Sample) -> Option<Stop> {
        let elapsed = self.looked.elapsed();
        if elapsed < self.tick() {
            return None;
        }
        self.looked += elapsed;

        let mut sample = take_sample();
        let is_waiting = match sample.activity {
            Activity::Running => false,
            Activity::Blocked => self.job.mode != Mode::Dialogue,
            Activity::Napping => true,
        };
        if is_waiting {
            // A look that came late does not know what the program did meanwhile.
            self.waited += elapsed.min(self.tick() * 3);
        }
        let last_resident = std::mem::replace(&mut self.resident, sample.resident);
        if sample.processes > 1 {
            // Processes are read one after another, and a page can be counted twice if they share
            // it at one moment and not at the next. That does not happen at two looks in a row.
            sample.resident = sample.resident.min(last_resident);
        }
        self.peak = self.peak.max(Bytes(sample.resident));
        if sample.stack > 0 {
            self.stack = Some(Bytes(sample.stack));
        }
        self.limit_passed(&sample)
    }

    fn limit_passed(&self, sample: &Sample) -> Option<Stop> {
        let limits = self.job.limits;
        let besides_stack = sample.resident.saturating_sub(sample.stack);
        if besides_stack > limits.memory.0 + MEMORY_MARGIN.0
            || sample.resident > 2 * limits.memory.0 + MEMORY_MARGIN.0
        {
            return Some(Stop::Memory);
        }
        if self.job.mode == Mode::Live {
            return None;
        }
        let output = self.output.as_ref().and_then(|file| file.metadata().ok());
        if output.is_some_and(|file| file.len() > limits.output.0) {
            return Some(Stop::Output);
        }
        let out_of_time = if sample.cpu > limits.cpu {
            Stop::Cpu
        } else if sample.cpu + self.waited > timeout(limits) {
            Stop::Idle
        } else {
            return None;
        };
        // A program that lived on inside the margin had passed the memory limit first.
        Some(if self.peak > limits.memory { Stop::Memory } else { out_of_time })
    }
}
