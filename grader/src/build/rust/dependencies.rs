//! A solution's crates, built once, and the flags that give them to rustc.
//!
//! Cargo is asked to build the stand-in, but its last call of rustc is written down and not made.
//! That call has all that the manifest and Cargo's settings mean for the solution. For example:
//!
//! ```text
//! Cargo's call   --crate-name graded_solution stand-in.rs -C opt-level=3 --cfg feature="big"
//!                --out-dir TARGET/deps --extern mine=TARGET/deps/libmine-1a2b.rlib
//! what is kept   -Ldependency=ENTRY -Copt-level=3 --cfg feature="big"
//!                --extern=mine=ENTRY/libmine-1a2b.rlib
//! ```
//!
//! `ENTRY` is a folder of the cache, with a link to each library. So a save starts no Cargo, and
//! many solutions are built at once, where Cargo would lock its folder for each in turn.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::artifacts::Artifacts;
use super::cargo::{CALL_FILE, Cargo, RustcCall, STAND_IN_FILE};
use super::errors;
use crate::base::files;
use crate::base::text::display;
use crate::build::Environment;
use crate::build::cache::{Inputs, Kind, Slot, change_time};
use crate::model::{Bytes, Fault};

const CALL: &str = "call.json";

/// The flags that are about the stand-in and its output. A value may be joined on, or be the next word.
const DROPPED: [&str; 13] = [
    "--crate-name",
    "--edition",
    "--error-format",
    "--json",
    "--diagnostic-width",
    "--emit",
    "--out-dir",
    "--check-cfg",
    "-Cmetadata",
    "-Cextra-filename",
    "-Cincremental",
    "-Cstrip",
    "-Ldependency",
];

/// Beyond this Cargo's folder is emptied. Entries have links of their own to what they need.
const MAX_TARGET: Bytes = Bytes::mib(2048);

#[derive(Default)]
pub struct Dependencies {
    pub flags: Vec<String>,
    pub env: Environment,
    pub inputs: Inputs,
}

impl Dependencies {
    /// `source` is the file that needs them.
    pub fn build(cargo: &Cargo, source: &Path) -> Result<Self, Fault> {
        let slot = Slot::of(cargo.builder, Kind::Crates, &cargo.recipe());
        let entry = slot.entry(source, |folder| build_into(folder, cargo, source))?;
        let call = read_call(&entry.folder)?;
        let flags = flags_for_solution(&call.arguments, &entry.folder);
        Ok(Self { flags, env: call.env, inputs: entry.inputs })
    }
}

fn read_call(folder: &Path) -> Result<RustcCall> {
    let json = fs::read(folder.join(CALL)).context("Cargo did not call rustc")?;
    Ok(serde_json::from_slice(&json)?)
}

fn build_into(folder: &Path, cargo: &Cargo, source: &Path) -> Result<Inputs, Fault> {
    let _lock = cargo.lock()?;
    let (artifacts, inputs) = build_afresh(folder, cargo, source)?;
    // Cargo replaces a library when it builds it again, so a link keeps this one.
    for library in artifacts.libraries() {
        let link = folder.join(library.file_name().unwrap_or_default());
        let linked = fs::hard_link(library, &link).or_else(|_| fs::copy(library, &link).map(drop));
        cargo.slot.writing(linked)?;
    }
    let (target, real_target) = (cargo.target()?, cargo.real_target());
    let mut call = read_call(folder)?;
    for word in &mut call.arguments {
        *word = word.replace(&*target.to_string_lossy(), &real_target.to_string_lossy());
    }
    call.env.retain(|(name, value)| is_set_by_cargo(name, value));
    let json = serde_json::to_vec(&call).context("cannot keep Cargo's call of rustc")?;
    cargo.slot.writing(fs::write(folder.join(CALL), json))?;

    let sizes = files::walk(&real_target, |_| true)
        .filter_map(|file| Some(file.ok()?.metadata().ok()?.len()));
    if sizes.sum::<u64>() > MAX_TARGET.0 {
        let _ = fs::remove_dir_all(real_target);
    }
    Ok(inputs)
}

/// Builds until Cargo has used no crate that is out of date.
fn build_afresh(folder: &Path, cargo: &Cargo, source: &Path) -> Result<(Artifacts, Inputs), Fault> {
    // A stale crate may fail one that uses it, and so hide others that are stale.
    for _ in 0..10 {
        // The disk's own clock tells which files are saved while Cargo runs.
        let marker = cargo.slot.writing(tempfile::NamedTempFile::new_in(folder))?;
        let command =
            cargo.command("build")?.args(["--release", "--message-format=json-render-diagnostics"]);
        let output = cargo.run(command.variable(CALL_FILE, folder.join(CALL)), source)?;

        let artifacts = Artifacts::parse(&output.stdout_text());
        let audit = artifacts.audit(&cargo.target()?, change_time(marker.path()))?;
        if audit.stale.is_empty() {
            output.compiled(source, errors)?;
            return Ok((artifacts, audit.inputs));
        }
        let packages = audit.stale.iter().map(|name| format!("--package={name}"));
        cargo.run(cargo.command("clean")?.arg("--release").args(packages), source)?;
    }
    Err(anyhow!("the crates of {} keep changing while they are compiled", display(source)).into())
}

/// The libraries are now in `folder`.
fn flags_for_solution(arguments: &[String], folder: &Path) -> Vec<String> {
    let mut flags = vec![format!("-Ldependency={}", folder.display())];
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let flag = match word {
            "-C" | "-L" => format!("{word}{}", words.next().unwrap_or_default()),
            _ if word == "--extern" || DROPPED.contains(&word) => {
                format!("{word}={}", words.next().unwrap_or_default())
            }
            _ => word.to_owned(),
        };
        let (name, value) = flag.split_once('=').unwrap_or((&flag, ""));
        if let ("--extern", Some((crate_name, library))) = (name, value.split_once('=')) {
            let kept = folder.join(Path::new(library).file_name().unwrap_or_default());
            // One that the user's own flags name stays where it is.
            let library = if kept.exists() { &kept } else { Path::new(library) };
            flags.push(format!("--extern={crate_name}={}", library.display()));
        } else if !DROPPED.contains(&name) && flag != STAND_IN_FILE {
            flags.push(flag);
        }
    }
    flags
}

/// Whether `env!` and macros may need a variable: Cargo's own, and those of `[env]` in its
/// configuration. The user's are not kept, as they may be secret, and may be different next time.
fn is_set_by_cargo(name: &OsStr, value: &OsStr) -> bool {
    let is_inherited = std::env::var_os(name).as_deref() == Some(value);
    let name = name.to_string_lossy();
    let is_of_that_run = ["CARGO_MAKEFLAGS", "TMPDIR", "PATH"].contains(&&*name)
        || name.starts_with("GRADER_")
        || name.ends_with("LIBRARY_PATH");
    !is_inherited && !is_of_that_run
}
