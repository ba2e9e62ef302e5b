//! What differs between systems, and the grader's only `unsafe`.
#![allow(unsafe_code)]

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod native;

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use rustix::process::Pid;

pub use native::{activity, adopt_orphans, file_in_memory, own_executable, sample};

use super::{Bytes, Status};

/// The state of some living processes, taken together. Sizes are in bytes.
#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub resident: u64,
    /// The largest main-thread stack.
    pub stack: u64,
}

/// The usual way to start a program, posix_spawn, is much quicker than fork. But it borrows the
/// worker's memory, whose size then counts as the least peak of the program.
pub fn start_by_fork(command: &mut Command) {
    // SAFETY: the hook does nothing. To have one is what makes the standard library fork.
    unsafe { command.pre_exec(|| Ok(())) };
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

/// In bytes.
pub fn machine_memory() -> u64 {
    // SAFETY: the call only returns a number.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    u64::try_from(pages).map_or(u64::MAX, |pages| pages * rustix::param::page_size() as u64)
}

/// The signals on which the grader cleans up and exits. Wrapper `nohup`, a hang-up is not one.
pub fn ending_signals() -> Vec<i32> {
    // SAFETY: zero is a value of the struct, and with no new action the call only writes to it.
    let on_hang_up = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction
    };
    let mut signals = vec![libc::SIGINT, libc::SIGTERM, libc::SIGQUIT];
    if on_hang_up != libc::SIG_IGN {
        signals.push(libc::SIGHUP);
    }
    signals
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
