//! Finds rustc.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::base::files::Stamp;
use crate::build::tool::{self, Search, Tool};
use crate::build::{Builder, Invocation};

pub static RUSTC: Search = Search {
    what: "a Rust compiler",
    variable: "RUSTC",
    usual_names: &["rustc"],
    ask: identify,
    found: OnceLock::new(),
};

/// Starting rustc only to hear its version would be most of a grade that builds nothing. So where
/// rustup can name the compiler's file, that file and its libraries tell which one it is.
fn identify(builder: &Builder, command: Vec<OsString>) -> Result<Tool> {
    let Some(compiler) = behind_rustup(builder, &command) else {
        return Tool::ask(builder, command, &["-vV"]);
    };
    let stamps = vec![Stamp::of(&compiler), Stamp::of(&compiler.with_file_name("../lib"))];
    Ok(Tool { command: vec![compiler.into()], answer: String::new(), stamps })
}

/// The compiler that a command would start, if the command is rustup's stand-in for it.
fn behind_rustup(builder: &Builder, command: &[OsString]) -> Option<PathBuf> {
    let [program] = command else { return None };
    let program = tool::executable(builder.root, program)?;
    let rustup = program.with_file_name("rustup");
    if Stamp::of(&rustup)? != Stamp::of(&program)? {
        return None;
    }
    let said = Invocation::of([rustup]).args(["which", "rustc"]).run(builder).ok()?;
    let compiler = said.stdout_text();
    let compiler = Path::new(compiler.trim_end());
    (said.succeeded() && compiler.is_file()).then(|| compiler.to_owned())
}

/// Such as `x86_64-unknown-linux-gnu`.
pub fn host(builder: &Builder, rustc: &Tool) -> Result<String> {
    let version = Tool::ask(builder, rustc.command.clone(), &["-vV"])?.answer;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    host.map(str::to_owned).context("rustc does not name its host")
}
