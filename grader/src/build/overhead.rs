//! What a debug build may use beyond the limits, so that its checks never cause TLE or MLE.

use std::time::Duration;

use super::Program;
use crate::model::{Bytes, Limits};

/// To start a sanitizer, or to look up the names in a backtrace.
const TIME_TO_REPORT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default)]
pub enum Overhead {
    #[default]
    None,
    /// Assertions, overflow checks and a backtrace.
    Checks,
    /// A check of each access, and guard zones around each object.
    Sanitizers,
}

impl Overhead {
    pub fn allowance(self, limits: Limits) -> Limits {
        let (time_factor, memory_factor, more_memory) = match self {
            Self::None => return limits,
            Self::Checks => (3, 1, Bytes::mib(128)),
            Self::Sanitizers => (20, 4, Bytes::mib(256)),
        };
        Limits {
            cpu: limits.cpu * time_factor + TIME_TO_REPORT,
            memory: Bytes(limits.memory.0 * memory_factor + more_memory.0),
            stack: Bytes(limits.stack.0 * memory_factor),
            ..limits
        }
    }
}

impl Program {
    /// The limits to run it under, where a judge's build would have these.
    pub fn allowance(&self, limits: Limits) -> Limits {
        self.built.overhead.allowance(limits)
    }
}
