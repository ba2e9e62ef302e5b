use std::collections::BTreeSet;
use std::process::{Child, Stdio};

use anyhow::{Context, Result};

use super::options::{Running, Several};
use crate::base::text::some_of;
use crate::cli::suggest;
use crate::cli::terminal::{DIM, Page};
use crate::load::Workspace;
use crate::model::Exit;
use crate::process::own_command;
use crate::workflow::watch::{self, Screen};

/// Grade a problem again whenever its solution, helpers or cases change
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader watch               every problem, and those that `listen` adds
  grader watch cf1873a --debug")]
pub struct Args {
    #[command(flatten)]
    problems: Several,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let grader = self.running.start(workspace)?;
        watch::watch(&grader, &self.problems.ids, &self)?;
        Ok(Exit::Success)
    }
}

impl Screen for Args {
    fn start_grading(&self, ids: &BTreeSet<String>) -> Result<Child> {
        let names = some_of(ids.iter().map(String::as_str));
        Page::default().end().put(DIM, format!("── grading {names}")).end().print()?;

        let mut command = own_command()?;
        command.args(["grade", "--skip-unready"]).args(suggest::same_program());
        if let Some(jobs) = self.running.jobs {
            command.arg(format!("--jobs={jobs}"));
        }
        command.arg("--").args(ids).env("GRADER_LAUNCHER", suggest::launcher());
        command.stdin(Stdio::null()).spawn().context("cannot start grading")
    }

    fn rest(&self) -> Result<()> {
        Page::default().put(DIM, "waiting for a save; Ctrl-C stops").end().print()
    }
}
