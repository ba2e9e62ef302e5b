//! A solution's crates, built once, and the flags that give them to rustc.
//!
//! Cargo is asked to build the stand-in, but its last call of rustc is written down and not made.
//! That call has all that the manifest and Cargo's settings mean for the solution.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::artifacts::Report;
use super::cargo::{Cargo, STAND_IN, STAND_IN_FILE};
use super::messages;
use crate::base::files;
use crate::base::text::display;
use crate::build::Environment;
use crate::build::cache::{Inputs, Kind, Slot, change_time};
use crate::model::{Bytes, Fault};

const FLAGS: &str = "flags";
const VARIABLES: &str = "variables";

/// Those that are about the stand-in and its output. A value may be joined on, or be the next word.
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
const LARGEST_TARGET: Bytes = Bytes::mib(2048);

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
        let read = |name| {
            let file = entry.folder.join(name);
            fs::read_to_string(&file).with_context(|| format!("cannot read {}", display(&file)))
        };
        let flags = flags_for_solution(&read(FLAGS)?, &entry.folder);
        let variables = read(VARIABLES)?;
        let variables = variables.lines().filter_map(|line| line.split_once('='));
        let env = variables.map(|(name, value)| (name.into(), value.into())).collect();
        Ok(Self { flags, env, inputs: entry.inputs })
    }
}

fn build_into(folder: &Path, cargo: &Cargo, source: &Path) -> Result<Inputs, Fault> {
    let _turn = cargo.take_turn()?;
    let (report, inputs) = build_afresh(folder, cargo, source)?;
    // Cargo replaces a library when it builds it again, so a link keeps this one.
    for library in report.libraries() {
        let link = folder.join(library.file_name().unwrap_or_default());
        let linked = fs::hard_link(library, &link).or_else(|_| fs::copy(library, &link).map(drop));
        cargo.slot.writing(linked)?;
    }
    let (target, real_target) = (cargo.target()?, cargo.real_target());
    let flags = fs::read_to_string(folder.join(FLAGS)).context("Cargo did not call rustc")?;
    let flags = flags.replace(&*target.to_string_lossy(), &real_target.to_string_lossy());
    cargo.slot.writing(fs::write(folder.join(FLAGS), flags))?;
    let variables = fs::read(folder.join(VARIABLES)).context("Cargo did not call rustc")?;
    let variables = set_by_cargo(&String::from_utf8_lossy(&variables));
    cargo.slot.writing(fs::write(folder.join(VARIABLES), variables))?;

    let sizes = files::walk(&real_target, |_| true)
        .filter_map(|file| Some(file.ok()?.metadata().ok()?.len()));
    if sizes.sum::<u64>() > LARGEST_TARGET.0 {
        let _ = fs::remove_dir_all(real_target);
    }
    Ok(inputs)
}

/// Builds until Cargo has used no crate that is out of date.
fn build_afresh(folder: &Path, cargo: &Cargo, source: &Path) -> Result<(Report, Inputs), Fault> {
    let recorder = format!(
        "#!/bin/sh\n\
         case \" $* \" in *\" --crate-name {STAND_IN} \"*) ;; *) exec \"$@\" ;; esac\n\
         shift\n\
         printf '%s\\0' \"$@\" >\"$GRADER_RECORD/{FLAGS}\" && env >\"$GRADER_RECORD/{VARIABLES}\"\n"
    );
    // A stale crate may fail one that uses it, and so hide others that are stale.
    for _ in 0..10 {
        let recorder = cargo.write("recorder", &recorder)?;
        let command =
            cargo.command("build")?.args(["--release", "--message-format=json-render-diagnostics"]);
        let command = command
            .variable("RUSTC_WORKSPACE_WRAPPER", &recorder)
            .variable("GRADER_RECORD", folder);
        let said = cargo.run(command, source)?;

        let report = Report::parse(&said.stdout_text());
        let audit = report.audit(&cargo.target()?, change_time(&recorder))?;
        if audit.stale.is_empty() {
            said.compiled(source, messages::errors)?;
            return Ok((report, audit.inputs));
        }
        let packages = audit.stale.iter().map(|name| format!("--package={name}"));
        cargo.run(cargo.command("clean")?.arg("--release").args(packages), source)?;
    }
    Err(anyhow!("the crates of {} keep changing while they are compiled", display(source)).into())
}

/// `recorded` has a zero byte after each word. The libraries are now in `folder`.
fn flags_for_solution(recorded: &str, folder: &Path) -> Vec<String> {
    let mut flags = vec![format!("-Ldependency={}", folder.display())];
    let mut words = recorded.split_terminator('\0');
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

/// The lines of `env` that `env!` and macros may need: Cargo's own, and those of `[env]` in its
/// configuration. The user's are not kept, as they may be secret, and may be different next time.
fn set_by_cargo(recorded: &str) -> String {
    let of_that_run = ["CARGO_MAKEFLAGS", "GRADER_RECORD", "TMPDIR", "PWD", "OLDPWD"];
    let mut inherited = HashSet::new();
    for (name, value) in std::env::vars_os() {
        let text = format!("{}={}", name.display(), value.display());
        inherited.extend(text.lines().map(str::to_owned));
    }
    let mut kept = String::new();
    for line in recorded.lines().filter(|&line| !inherited.contains(line)) {
        let name = line.split('=').next().unwrap_or(line);
        if !of_that_run.contains(&name) && name != "PATH" && !name.ends_with("LIBRARY_PATH") {
            kept += &format!("{line}\n");
        }
    }
    kept
}
