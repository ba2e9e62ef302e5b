//! What `cargo grader` runs. An alias can start only a Rust program, and Cargo either prints on
//! every run or hides the first build too. This builds in a moment, and leaves the rest to
//! `scripts/grader`.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    // Read when it runs, so that a checkout that was moved still works.
    let folder = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or("scripts/launcher".into());
    let script = Path::new(&folder).join("../grader");
    let error = Command::new(&script)
        .args(std::env::args_os().skip(1))
        .env("GRADER_LAUNCHER", "cargo grader")
        .exec();
    eprintln!("error: cannot start {}: {error}", script.display());
    ExitCode::from(2)
}
