//! Rust: rustc alone for a file that has no dependencies, and Cargo for one that has.

mod cargo;
mod manifest;
mod template;

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

pub use manifest::{Package, package_name, shared_crates};
pub use template::helper_template;

use super::builder::{COMPILER_LIMITS, compiled};
use super::cache::{self, Output};
use super::tool::{Search, words};
use super::{Builder, Built, Crash, Language, Streams};
use crate::base::text::clip;
use crate::model::{Fault, Source};
use crate::process::{Outcome, Status};

pub const NAME: &str = "rust";

const FLAGS: [&str; 4] = ["--cfg", "ONLINE_JUDGE", "-Awarnings", "-Cstrip=symbols"];
const CHECKS: [&str; 2] = ["-Cdebug-assertions", "-Coverflow-checks"];
/// For a program that starts without the dynamic loader, which is most of a tiny case's time.
const STATIC: [&str; 2] = ["-Ctarget-feature=+crt-static", "-Crelocation-model=static"];

pub struct Rust {
    compiler: Search,
}

impl Default for Rust {
    fn default() -> Self {
        let compiler = Search {
            what: "a Rust compiler",
            variable: "RUSTC",
            usual_names: &["rustc"],
            question: &["-vV"],
            found: OnceLock::new(),
        };
        Self { compiler }
    }
}

impl Language for Rust {
    fn name(&self) -> &str {
        NAME
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["rs"]
    }

    fn template(&self, streams: Streams) -> String {
        template::solution(streams)
    }

    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault> {
        let package = Package::of(source, builder.root)?;
        let rustc = self.compiler.tool_for(builder, &source.file)?;
        let mut flags = words(FLAGS);
        if source.debug {
            flags.extend(words(CHECKS));
        }
        let stack = super::builder::linked_stack(source).map(super::stack::flag);
        flags.extend(stack.map(|flag| format!("-Clink-arg={flag}").into()));
        flags.extend(builder.users_flags(source));
        if !package.crates.is_empty() {
            return cargo::build(builder, &source.file, &package, rustc, &flags);
        }

        let mut command = vec![rustc.program.clone(), builder.short(&source.file).into()];
        command.extend(words(["-O", "--edition", &package.edition]));
        command.extend(flags);
        cache::get(builder, &source.file, &(rustc, &command), |folder| {
            let outcome = compile(builder, &command, folder)?;
            compiled(&source.file, &outcome, COMPILER_LIMITS)?;
            Ok(Output::in_folder(folder)?)
        })
    }

    fn crash(&self, outcome: &Outcome) -> Option<Crash> {
        let aborted = outcome.status == Status::Signal(libc::SIGABRT);
        if aborted && outcome.stderr.contains("has overflowed its stack") {
            Some(Crash::StackOverflow)
        } else if aborted && outcome.stderr.contains("memory allocation of ") {
            Some(Crash::AllocationRefused)
        } else {
            let panic = first_panic(&outcome.stderr.tail());
            panic.or_else(|| first_panic(&outcome.stderr.head())).map(Crash::Error)
        }
    }
}

/// Links statically where the system can.
fn compile(builder: &Builder, command: &[OsString], folder: &Path) -> anyhow::Result<Outcome> {
    let mut argv = command.to_vec();
    argv.extend(words(["--emit=link,dep-info", "--crate-name", cache::PROGRAM, "--out-dir"]));
    argv.push(folder.into());
    if cfg!(target_os = "linux") {
        let statically = [argv.clone(), words(STATIC)].concat();
        let outcome = builder.run_tool(statically, COMPILER_LIMITS, None)?;
        if !outcome.stderr.contains("error: linking with") {
            return Ok(outcome);
        }
    }
    builder.run_tool(argv, COMPILER_LIMITS, None)
}

/// `panicked at FILE:LINE:COLUMN:` and the line after it. The first panic is the cause.
fn first_panic(stderr: &str) -> Option<String> {
    let start = stderr.find(" panicked at ")? + 1;
    let lines: Vec<_> = stderr[start..].lines().take(2).collect();
    Some(clip(&lines.join(" "), 300))
}
