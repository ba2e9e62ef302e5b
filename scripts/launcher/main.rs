//! Builds the grader if it is out of date, then runs it. `scripts/grader`, `cargo grader` and the
//! Justfile all start this.
//!
//! It has no dependencies, and builds in a moment. Cargo alone would either print on every run or
//! hide the first build too.

mod chores;
mod release;

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};

/// Names this program's folder. It is read when it runs, so that a checkout that was moved works.
const OWN_FOLDER: &str = "CARGO_MANIFEST_DIR";
/// How the commands that reports suggest begin.
const LAUNCHER: &str = "GRADER_LAUNCHER";

fn main() {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    exit(launch(&arguments).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        2
    }))
}

fn launch(arguments: &[OsString]) -> io::Result<i32> {
    let root = checkout()?;
    if let Some((name, rest)) = arguments.split_first()
        && let Some(done) = chores::run(&root, name, rest)
    {
        return done.map(|succeeded| i32::from(!succeeded));
    }
    let mut grader = Command::new(release::current_grader(&root)?);
    grader.args(arguments).env_remove(OWN_FOLDER);
    grader.env(LAUNCHER, env::var_os(LAUNCHER).unwrap_or("cargo grader".into()));
    hand_over(&mut grader).map_err(|error| cannot_start(&grader, error))
}

fn checkout() -> io::Result<PathBuf> {
    let own_folder = std::path::absolute(env::var_os(OWN_FOLDER).unwrap_or(".".into()))?;
    let root = own_folder.ancestors().find(|folder| folder.join("scripts/launcher").is_dir());
    root.map(Path::to_owned).ok_or_else(|| io::Error::other("this is no checkout of the grader"))
}

fn succeeds(command: &mut Command) -> io::Result<bool> {
    let status = command.status().map_err(|error| cannot_start(command, error))?;
    Ok(status.success())
}

fn cannot_start(command: &Command, error: io::Error) -> io::Error {
    io::Error::other(format!("cannot start {}: {error}", command.get_program().display()))
}

/// Every file at or below a path.
fn files_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir()? {
        files.extend(files_at(&entry?.path())?);
    }
    Ok(files)
}

#[cfg(unix)]
fn hand_over(grader: &mut Command) -> io::Result<i32> {
    Err(std::os::unix::process::CommandExt::exec(grader))
}

/// A process cannot become another here. This one waits, and leaves Ctrl-C to the grader.
#[cfg(windows)]
fn hand_over(grader: &mut Command) -> io::Result<i32> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
    }
    extern "system" fn call_it_handled(_event: u32) -> i32 {
        1
    }
    SetConsoleCtrlHandler(call_it_handled, 1);
    Ok(grader.status()?.code().unwrap_or(2))
}
