//! The worker process: starts one program at a time, waits for it, and ends all that it left.

use std::fs::{self, File};
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process as os;
use rustix::process::{Pid, Resource, Signal};

use super::monitor::Monitor;
use super::sys::{self, Reaped};
use super::wire::{self, Reply, Request};
use super::{Bytes, Captured, Job, Mode, Outcome, Status, Stop, Usage};

/// The first argument that makes the grader's binary a worker. The second is its scratch folder.
pub const ARGUMENT: &str = "__worker";

/// A limit that the worker's own size could come near to.
const SMALL_MEMORY_LIMIT: Bytes = Bytes::mib(16);

struct Worker {
    grader: UnixStream,
    /// Gets a byte for each SIGCHLD.
    child_ended: UnixStream,
    buffer: Vec<u8>,
    memory_cap: Bytes,
}

/// Serves the socket on stdin until the grader closes it or dies.
pub fn serve(scratch: &Path) -> Result<()> {
    let (child_ended, alarm) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, alarm)?;
    sys::adopt_orphans()?;
    set_limit(Resource::Core, Bytes(0))?;
    let grader = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut worker =
        Worker { grader, child_ended, buffer: vec![0; 1 << 16], memory_cap: memory_cap() };
    while let Ok((request, streams)) = wire::receive(&worker.grader) {
        if let Request::Start(job) = request {
            let reply: Reply = worker.run(&job, streams).map_err(|error| format!("{error:#}"));
            // If the grader is gone, the next receive ends the loop.
            let _ = wire::send(&worker.grader, &reply, &[]);
        }
    }
    Ok(fs::remove_dir_all(scratch)?)
}

/// The machine's memory, or less if `ulimit` says so.
fn memory_cap() -> Bytes {
    let limits = [Resource::As, Resource::Data].map(|resource| os::getrlimit(resource).current);
    Bytes(limits.into_iter().flatten().fold(sys::machine_memory(), u64::min))
}

/// Sets a limit that children inherit, as far as the system allows, and returns what was set.
fn set_limit(resource: Resource, wanted: Bytes) -> io::Result<Bytes> {
    let maximum = os::getrlimit(resource).maximum;
    let current = wanted.0.min(maximum.unwrap_or(u64::MAX));
    os::setrlimit(resource, os::Rlimit { current: Some(current), maximum })?;
    Ok(Bytes(current))
}

impl Worker {
    fn run(&mut self, job: &Job, streams: Vec<OwnedFd>) -> Result<Outcome> {
        // Each new thread asks for as large a stack, which a small machine would refuse.
        let stack = job.limits.stack.min(Bytes(self.memory_cap.0 / 2));
        let stack_limit = set_limit(Resource::Stack, stack)?;
        // One byte more, so that an output of exactly the limit differs from one that was cut.
        set_limit(Resource::Fsize, Bytes(job.limits.output.0 + 1))?;
        let mut streams = streams.into_iter();
        let (stdin, stdout) = streams.next().zip(streams.next()).context("too many open files")?;
        let output = (job.mode == Mode::Files).then(|| stdout.try_clone()).transpose()?;
        // The writing end stays open here, so that the program's exit wakes this process once.
        let (errors, errors_in) = io::pipe()?;
        rustix::io::ioctl_fionbio(&errors, true)?;
        let stderr = streams.next().map_or_else(|| errors_in.try_clone().map(Into::into), Ok)?;

        let started = Instant::now();
        let mut command = Command::new(&job.argv[0]);
        if job.limits.memory <= SMALL_MEMORY_LIMIT {
            sys::start_by_fork(&mut command);
        }
        let child = command
            .args(&job.argv[1..])
            .envs(job.env.iter().cloned())
            .current_dir(&job.dir)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr)
            .process_group(if let Mode::Live { group } = job.mode { group } else { 0 })
            .spawn()
            .with_context(|| format!("cannot start {}", job.argv[0].display()))?;
        // The command holds the program's ends of the streams.
        drop(command);
        let pid = Pid::from_child(&child);

        let mut run = Run { pid, status: None, usage: Usage::default() };
        let mut monitor = Monitor::new(job, output.map(File::from));
        let mut stderr = Captured::default();
        let stopped = self.wait(&mut run, &mut monitor, &errors, &mut stderr);
        run.usage.wall = started.elapsed();
        let status = run.end_all()?;
        while self.drain(&errors, &mut stderr) {}
        Ok(Outcome {
            status,
            stopped: stopped?,
            usage: Usage { memory: run.usage.memory.max(monitor.peak), ..run.usage },
            stack_seen: monitor.stack,
            stack_limit,
            memory_cap: self.memory_cap,
            stderr,
        })
    }

    /// Waits for the program's exit, not for the end of its output, or for a reason to stop it.
    fn wait(
        &mut self,
        run: &mut Run,
        monitor: &mut Monitor,
        errors: &PipeReader,
        stderr: &mut Captured,
    ) -> Result<Option<Stop>> {
        loop {
            let sources = [self.child_ended.as_fd(), errors.as_fd(), self.grader.as_fd()];
            let mut sources = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let tick = monitor.tick().try_into()?;
            rustix::io::retry_on_intr(|| poll(&mut sources, Some(&tick)))?;
            let [ended, wrote, asked] = sources.map(|source| !source.revents().is_empty());
            if ended {
                let _ = self.child_ended.read(&mut self.buffer)?;
            }
            if wrote {
                self.drain(errors, stderr);
            }
            run.reap();
            if run.status.is_some() {
                return Ok(None);
            }
            let stop = if asked { Some(Stop::Asked) } else { monitor.look(run.usage.cpu) };
            if stop.is_some() {
                return Ok(stop);
            }
        }
    }

    /// Reads some of stderr, and says whether there was any.
    fn drain(&mut self, mut errors: &PipeReader, stderr: &mut Captured) -> bool {
        let length = errors.read(&mut self.buffer).unwrap_or(0);
        stderr.push(&self.buffer[..length]);
        length > 0
    }
}

/// A program and everything that it starts.
struct Run {
    pid: Pid,
    status: Option<Status>,
    usage: Usage,
}

impl Run {
    /// Collects the processes that have ended, and says whether any are left.
    fn reap(&mut self) -> bool {
        loop {
            match sys::reap() {
                Reaped::NoChildren => return false,
                Reaped::StillRunning => return true,
                Reaped::Child { pid, status, cpu, memory } => {
                    self.usage.cpu += cpu;
                    self.usage.memory = self.usage.memory.max(memory);
                    if pid == self.pid.as_raw_pid() {
                        self.status.get_or_insert(status);
                    }
                }
            }
        }
    }

    /// Kills the process group, then whatever left it, until nothing of the program remains.
    fn end_all(&mut self) -> Result<Status> {
        let _ = os::kill_process_group(self.pid, Signal::KILL);
        let deadline = Instant::now() + Duration::from_secs(30);
        while self.reap() {
            if Instant::now() > deadline {
                bail!("the program left a process that cannot be killed");
            }
            for pid in sys::descendants(os::getpid()) {
                let _ = os::kill_process(pid, Signal::KILL);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        self.status.context("the program's exit was not seen")
    }
}
