//! What a program may use.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub const TIME_LIMITS_MS: RangeInclusive<u64> = 1..=86_400_000;
/// A smaller peak of memory may be the worker's own size, from which a program's count starts.
pub const MEASURABLE_MIB: u64 = 8;
pub const SIZE_LIMITS_MIB: RangeInclusive<u64> = 1..=1 << 20;

/// An amount of memory or of output.
#[derive(
    Clone, Copy, Debug, Default, Hash, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Bytes(pub u64);

impl Bytes {
    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mib = Self::mib(1).0;
        let decimals = if self.0.is_multiple_of(mib) { 0 } else { 1 };
        write!(f, "{:.decimals$} MiB", self.0 as f64 / mib as f64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub memory: Bytes,
    /// The main thread's stack. Many runtimes give each new thread as much.
    pub stack: Bytes,
    pub output: Bytes,
}
