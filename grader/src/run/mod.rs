//! Runs a program under limits and measures it. This module knows no verdicts.
//!
//! A [`Runner`] takes a [`Job`] and gives its [`Outcome`]. A [`Relay`] joins two programs.
//!
//! All that is one system's lies in that system's folder, which provides `Worker`, `Relay`,
//! `file_in_memory`, `own_stdin` and the functions that are passed on below.

mod monitor;
mod runner;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use monitor::{TICK, timeout};
pub use runner::{Output, Runner};
pub use system::{Relay, cancel, detached, exit_when_asked};
pub use system::{own_command, own_stdin, serve_if_worker};

use crate::base::text::{clip, readable};
use crate::model::{Bytes, Limits};

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub argv: Vec<OsString>,
    /// Set on top of the worker's own variables.
    pub env: Vec<(OsString, OsString)>,
    pub dir: OsString,
    pub limits: Limits,
    pub mode: Mode,
}

/// For the log. A word of many lines is a script of the grader's, and is left out.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words: Vec<_> = self.argv.iter().map(|word| word.to_string_lossy()).collect();
        let words = words.iter().map(|word| if word.contains('\n') { "SCRIPT" } else { word });
        f.write_str(&shlex::try_join(words).unwrap_or_default())
    }
}

/// What a program is joined to, which decides how it is watched.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Files,
    /// Files too, but it is looked at seldom: looks slow a compiler, and its limits are loose.
    Compiler,
    /// Another program. Waiting for that one is free here, and is timed by whoever joins the two.
    Dialogue,
    /// The user: only memory is limited, and the program may read the terminal.
    Live,
}

/// What a program's stdin, stdout or stderr is joined to.
#[derive(Clone, Copy)]
pub enum Stream<'a> {
    /// Nothing. The ends of stderr are then kept in the outcome.
    Null,
    File(&'a File),
    /// The same stream of the grader's.
    Inherited,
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
    /// It was new, and was let wait for longer than its limits allow, since an antivirus may have
    /// held it. So this run does not show that it keeps them.
    pub was_waited_for: bool,
    pub stderr: Captured,
}

impl Outcome {
    /// Why the system ended the program, if it did.
    pub fn cause(&self) -> Option<Cause> {
        match self.status {
            Status::Code(_) => None,
            Status::Killed { cause, .. } => Some(cause),
        }
    }

    pub fn aborted(&self) -> bool {
        self.cause() == Some(Cause::Abort)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Code(i32),
    /// `name` is the system's own for the cause, such as `SIGSEGV (signal 11)`.
    Killed {
        cause: Cause,
        name: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    /// It called `abort`, as a failed assertion does.
    Abort,
    /// It touched memory that is not its own.
    BadAccess,
    /// Only Windows tells this from a bad access.
    StackOverflow,
    FileTooLarge,
    /// Nothing that it did: the system does this when memory runs out.
    Outside,
    Other,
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
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux can tell"))]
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

/// One of the two programs of a dialogue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Solution,
    Interactor,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Solution, Self::Interactor];

    pub fn name(self) -> &'static str {
        match self {
            Self::Solution => "solution",
            Self::Interactor => "interactor",
        }
    }
}

/// What a [`Relay`] saw in one step.
pub enum Step {
    /// Words were carried.
    Moved,
    /// Nothing happened for a whole [`TICK`].
    Still,
    /// A side has ended, and its last words have been heard.
    Ended(Side, Outcome),
}

/// How many bytes are kept of each end of a stream.
const KEPT: usize = 4096;

/// The two ends of a stream of any length. They overlap where it is short.
#[derive(Default, Serialize, Deserialize)]
pub struct Captured {
    head: Vec<u8>,
    tail: Vec<u8>,
    /// Of the whole stream, in bytes.
    pub length: u64,
}

impl Captured {
    pub fn of_file(mut file: &File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        let kept = length.min(KEPT as u64);
        let (mut head, mut tail) = (vec![0; kept as usize], vec![0; kept as usize]);
        if length > 0 {
            file.rewind()?;
            file.read_exact(&mut head)?;
            file.seek(SeekFrom::Start(length - kept))?;
            file.read_exact(&mut tail)?;
        }
        Ok(Self { head, tail, length })
    }

    fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        self.head.extend(bytes.iter().take(KEPT - self.head.len()));
        self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(KEPT)..]);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT));
    }

    pub fn head(&self) -> String {
        readable(&self.head)
    }

    pub fn tail(&self) -> String {
        readable(&self.tail)
    }

    pub fn contains(&self, words: &str) -> bool {
        self.head().contains(words) || self.tail().contains(words)
    }

    /// All of a short text. Of a long one, its first and last lines: the reason may be at either end.
    pub fn excerpt(&self) -> String {
        let (head, tail) = (self.head(), self.tail());
        if head.len() <= 1000 && head.lines().count() <= 20 && head == tail {
            return head.trim_start().to_owned();
        }
        let first_lines: Vec<_> = head.trim_start().lines().take(4).collect();
        let start = clip(&first_lines.join("\n"), 400);

        let tenth_last_line = tail.rmatch_indices('\n').nth(9).map_or(0, |(at, _)| at + 1);
        let last_characters = tail.char_indices().nth_back(600).map_or(0, |(at, _)| at);
        format!("{start}\n…\n{}", &tail[tenth_last_line.max(last_characters)..])
    }
}
