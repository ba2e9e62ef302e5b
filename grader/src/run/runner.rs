//! The grader's handle on a worker process and its scratch folder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, anyhow};
use rustix::process::Pid;
use tempfile::NamedTempFile;

use super::wire::{self, Reply, Request};
use super::{Activity, Job, Limits, Mode, Outcome, sys, worker};
use crate::base::cleanup::{self, Cleanup};
use crate::base::disk::{self, TempDir};

static IDLE: Mutex<Vec<Link>> = Mutex::new(Vec::new());

const LOST: &str = "the process that watches the program was killed";

/// Variables that change how a program behaves, and that no judge sets.
const NOT_INHERITED: [&str; 8] = [
    "RUST_BACKTRACE",
    "RUST_LIB_BACKTRACE",
    "RUST_MIN_STACK",
    "PYTHONUNBUFFERED",
    "PYTHONOPTIMIZE",
    "PYTHONINSPECT",
    "PYTHONWARNINGS",
    "PYTHONINTMAXSTRDIGITS",
];

struct Link {
    socket: UnixStream,
    pid: Pid,
    work: PathBuf,
    busy: AtomicBool,
    /// Before the folder, so that the worker has ended when that is removed.
    _cleanup: Cleanup,
    folder: TempDir,
}

/// A worker on loan: it runs one job at a time, and is used again after this is dropped.
pub struct Runner(Option<Link>);

/// A command that starts this very grader, even if a newer one has been built over it.
pub fn own_command() -> Result<Command> {
    let mut command = Command::new(sys::own_executable()?);
    command.arg0("grader");
    Ok(command)
}

impl Link {
    fn open() -> Result<Self> {
        let folder = TempDir::inside(&std::env::temp_dir())?;
        let (socket, theirs) = UnixStream::pair()?;
        let hang_up = socket.try_clone()?;
        let mut command = own_command()?;
        for name in NOT_INHERITED {
            command.env_remove(name);
        }
        let mut child = command
            .arg(worker::ARGUMENT)
            .arg(&folder.path)
            // What a program or a stopped compiler leaves there goes with the folder.
            .env("TMPDIR", &folder.path)
            .env("ONLINE_JUDGE", "1")
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // A signal to the grader's group must leave the worker alive to clean up.
            .process_group(0)
            .spawn()
            .context("cannot start a worker process")?;
        let pid = Pid::from_child(&child);
        let _cleanup = cleanup::register(move || {
            let _ = hang_up.shutdown(Shutdown::Both);
            let _ = child.wait();
        });
        let work = folder.path.join("work");
        Ok(Self { socket, pid, work, busy: false.into(), _cleanup, folder })
    }
}

impl Runner {
    pub fn take() -> Result<Self> {
        let idle = cleanup::lock(&IDLE).pop();
        Ok(Self(Some(idle.map_or_else(Link::open, Ok)?)))
    }

    fn link(&self) -> &Link {
        self.0.as_ref().expect("only drop takes the link")
    }

    /// What the job in progress is doing.
    pub fn activity(&self) -> Activity {
        let worker = self.link().pid;
        sys::activity(worker, &sys::descendants(worker))
    }

    /// Becomes readable when the job has ended, so that `finish` need not wait.
    pub fn end_signal(&self) -> BorrowedFd<'_> {
        self.link().socket.as_fd()
    }

    /// Where temporary files go. It lasts until the grader exits.
    pub fn scratch(&self) -> &Path {
        &self.link().folder.path
    }

    pub fn scratch_file(&self) -> Result<NamedTempFile> {
        NamedTempFile::new_in(self.scratch()).context("cannot make a temporary file")
    }

    /// A job in an empty working folder. The last one is used again if it is still empty.
    pub fn job(&mut self, argv: Vec<OsString>, limits: Limits, mode: Mode) -> Result<Job> {
        let link = self.0.as_mut().expect("only drop takes the link");
        if !fs::read_dir(&link.work).is_ok_and(|mut entries| entries.next().is_none()) {
            let _ = fs::remove_dir_all(&link.work);
            link.work = tempfile::tempdir_in(&link.folder.path)?.keep();
        }
        Ok(Job { argv, env: Vec::new(), dir: link.work.clone().into(), limits, mode })
    }

    /// Runs a job to its end, on a copy of `stdin`. A stream that is `None` is joined to nothing.
    pub fn run(&self, job: Job, stdin: Option<&File>, stdout: Option<&File>) -> Result<Outcome> {
        let stdin = match stdin {
            Some(original) => self.private_stream(original)?,
            None => File::open("/dev/null")?,
        };
        let stdout = match stdout {
            Some(file) => file,
            None => &File::options().write(true).open("/dev/null")?,
        };
        self.start(job, &[stdin.as_fd(), stdout.as_fd()])?;
        self.finish()
    }

    /// `streams` are stdin, stdout and, if it is not to be captured, stderr.
    pub fn start(&self, job: Job, streams: &[BorrowedFd]) -> Result<()> {
        self.link().busy.store(true, Relaxed);
        wire::send(&self.link().socket, &Request::Start(job), streams).context(LOST)
    }

    /// Asks for the job to be ended. If the worker is gone, `finish` says so.
    pub fn stop(&self) {
        let _ = wire::send(&self.link().socket, &Request::Stop, &[]);
    }

    /// Fails if the disk has filled up, since the program may then have lost what it wrote.
    pub fn finish(&self) -> Result<Outcome> {
        let (reply, _) = wire::receive::<Reply>(&self.link().socket).context(LOST)?;
        self.link().busy.store(false, Relaxed);
        if disk::is_low(self.scratch()) {
            disk::ensure_room(&std::env::temp_dir())?;
        }
        reply.map_err(|message| anyhow!(message))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Some(link) = self.0.take().filter(|link| !link.busy.load(Relaxed)) {
            cleanup::lock(&IDLE).push(link);
        }
    }
}
