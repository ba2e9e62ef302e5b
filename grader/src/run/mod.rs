//! Runs a program under limits and measures it. This module knows no verdicts.
//!
//! The grader starts no program itself: a [`Runner`] hands a [`Job`] to a small worker process.
//! `docs/verdicts.md` gives the reasons.

mod captured;
mod monitor;
mod private;
mod runner;
mod sys;
mod wire;
pub mod worker;

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use captured::Captured;
pub use monitor::{TICK, timeout};
pub use runner::{Runner, own_command};
pub use sys::ending_signals;

use crate::model::{Bytes, Limits};

/// What a program is joined to, which decides how it is watched.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Files,
    /// Files too, but it is looked at seldom: looks slow a compiler, and its limits are loose.
    Compiler,
    /// Another program. Waiting for that one is free here, and is timed by whoever joins the two.
    Dialogue,
    /// The user: stderr is passed through, and only memory is limited. The program joins the
    /// grader's process group, which may read the terminal.
    Live {
        group: i32,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub argv: Vec<OsString>,
    /// Set on top of the worker's own variables.
    pub env: Vec<(OsString, OsString)>,
    pub dir: OsString,
    pub limits: Limits,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Code(i32),
    Signal(i32),
}

/// Why a program was not left to end by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Idle,
    Memory,
    Output,
    Asked,
}

/// What a program is doing at one look. Of its threads, the busiest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// It sleeps, or waits for itself.
    #[cfg_attr(target_os = "macos", expect(dead_code, reason = "macOS cannot tell"))]
    Napping,
    /// It waits to read or to write. So does any waiting on a system that does not tell why.
    Blocked,
    /// It runs, or waits for a core or the disk.
    Running,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: Bytes,
}

impl Usage {
    /// The larger of each.
    pub fn max(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.max(other.cpu),
            wall: self.wall.max(other.wall),
            memory: self.memory.max(other.memory),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub stopped: Option<Stop>,
    pub usage: Usage,
    /// The size of the main thread's stack at the last look, if the program lived to be seen.
    pub stack_seen: Option<Bytes>,
    /// The stack it was allowed: what its limits say, unless the system has a lower cap.
    pub stack_limit: Bytes,
    /// The most memory that the system would give it.
    pub memory_cap: Bytes,
    pub stderr: Captured,
}
