//! Finds a language's compiler or interpreter, and tells one from another.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};

use super::{Builder, Invocation};
use crate::base::disk;
use crate::base::files::Stamp;
use crate::base::text::{clip, display};
use crate::model::Fault;

/// A compiler or interpreter that answered.
#[derive(Hash)]
pub struct Tool {
    /// The program, and any arguments that the user gave it.
    pub command: Vec<OsString>,
    /// What it printed when it was asked.
    pub answer: String,
    /// A compiler can be replaced by one that gives the same answer.
    pub stamps: Vec<Option<Stamp>>,
}

/// The file that a command's first word starts, for a command that runs in `root`.
pub fn executable(root: &Path, program: &OsStr) -> Option<PathBuf> {
    if program.as_encoded_bytes().contains(&b'/') {
        return Some(root.join(program));
    }
    let path = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&path).map(|folder| root.join(folder).join(program));
    candidates
        .find(|file| file.metadata().is_ok_and(|data| data.is_file() && data.mode() & 0o111 != 0))
}

/// How a tool is looked for. That is done once, when the first source needs it.
pub struct Search {
    /// For a message: `a C compiler`.
    pub what: &'static str,
    /// The environment variable that names the user's choice.
    pub variable: &'static str,
    pub usual_names: &'static [&'static str],
    /// Runs a command to learn which tool it is.
    pub ask: fn(&Builder, Vec<OsString>) -> Result<Tool>,
    pub found: OnceLock<Result<Tool, Fault>>,
}

impl Search {
    pub fn tool_for(&self, builder: &Builder, source: &Path) -> Result<&Tool> {
        match self.found(builder) {
            Ok(tool) => Ok(tool),
            Err(missing) => {
                // With no room for its answer, no tool can be found.
                disk::scratch()?;
                disk::ensure_room(&std::env::temp_dir())?;
                bail!("{} needs {missing}", display(source))
            }
        }
    }

    pub fn finds_one(&self, builder: &Builder) -> bool {
        self.found(builder).is_ok()
    }

    fn found(&self, builder: &Builder) -> &Result<Tool, Fault> {
        self.found.get_or_init(|| self.find(builder).map_err(Fault::from))
    }

    fn find(&self, builder: &Builder) -> Result<Tool> {
        let Self { what, variable, .. } = self;
        let chosen = std::env::var(variable).ok().filter(|line| !line.trim().is_empty());
        let commands = match chosen {
            Some(path) if builder.root.join(&path).is_file() => vec![vec![path]],
            Some(line) => {
                let words = shlex::split(&line).filter(|words| !words.is_empty());
                vec![words.with_context(|| format!("{what}, but ${variable} is no command"))?]
            }
            None => self.usual_names.iter().map(|&name| vec![name.to_owned()]).collect(),
        };
        let mut complaints = String::new();
        for command in commands {
            match (self.ask)(builder, command.into_iter().map(OsString::from).collect()) {
                Ok(tool) => return Ok(tool),
                Err(error) => complaints += &format!("\n{error}"),
            }
        }
        let usual = self.usual_names.join(" or ");
        bail!(
            "{what}, and none was found: install {usual}, or name yours in ${variable}{complaints}"
        )
    }
}

impl Tool {
    /// `question` holds the arguments that make it print which one it is.
    pub fn ask(builder: &Builder, command: Vec<OsString>, question: &[&str]) -> Result<Self> {
        let said = Invocation::of(&command).args(question).run(builder)?;
        if !said.succeeded() {
            bail!("{} failed: {}", command[0].display(), clip(&said.stderr, 1000));
        }
        // In `ccache g++` the compiler is the second word.
        let programs = command.iter().filter_map(|word| executable(builder.root, word));
        let stamps = programs.map(|program| Stamp::of(&program)).collect();
        Ok(Self { command, answer: said.stdout_text(), stamps })
    }
}

/// The values of environment variables, for a recipe.
pub fn values_of(variables: &[&str]) -> Vec<Option<OsString>> {
    variables.iter().map(std::env::var_os).collect()
}
