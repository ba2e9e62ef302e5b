//! What differs between systems, and the grader's only `unsafe`.
#![allow(unsafe_code)]

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod native;

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::Pid;

pub use native::{activity, adopt_orphans, own_executable, sample};

use super::{Bytes, Status};

/// The state of some living processes, taken together. Sizes are in bytes.
#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub resident: u64,
    /// The largest main-thread stack.
    pub stack: u64,
}

/// Every process below a worker, which is its program and all that this started.
pub fn descendants(worker: Pid) -> Vec<Pid> {
    let mut found = vec![worker];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        for child in native::children(parent) {
            // A process that is adopted during the walk is listed under two parents.
            if !found.contains(&child) {
                found.push(child);
            }
        }
        next += 1;
    }
    found.split_off(1)
}

pub enum Reaped {
    Child { pid: i32, status: Status, cpu: Duration, memory: Bytes },
    StillRunning,
    NoChildren,
}

/// Collects one child that has ended, with what it used. It never blocks.
pub fn reap() -> Reaped {
    let mut status = 0;
    // SAFETY: `rusage` is integers only, so zero is a value of it, and both pointers are to locals.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage), usage)
    };
    let time = |t: libc::timeval| Duration::new(t.tv_sec as u64, t.tv_usec as u32 * 1000);
    let status = ExitStatus::from_raw(status);
    match pid {
        ..0 => Reaped::NoChildren,
        0 => Reaped::StillRunning,
        _ => Reaped::Child {
            pid,
            status: status
                .code()
                .map_or(Status::Signal(status.signal().unwrap_or(0)), Status::Code),
            cpu: time(usage.ru_utime) + time(usage.ru_stime),
            memory: Bytes(usage.ru_maxrss as u64 * native::MAXRSS_UNIT),
        },
    }
}
