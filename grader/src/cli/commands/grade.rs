use std::time::Instant;

use anyhow::Result;

use super::options::{Running, Several};
use crate::cli::report::{json, summary};
use crate::cli::{suggest, terminal};
use crate::load::Workspace;
use crate::model::Exit;
use crate::workflow::{grade, new};

/// Build the solutions and judge them on their cases
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader grade                            every problem
  grader grade 'poj*' --fail-fast         some, each up to its first failure
  grader grade poj1753 --case sample-1    one case
  grader grade poj1753 --solution try.cpp another file")]
pub struct Args {
    #[command(flatten)]
    problems: Several,
    /// Only this case; may be repeated
    #[arg(long, value_name = "NAME")]
    case: Vec<String>,
    /// Stop each problem at its first failing case, as a judge does
    #[arg(long)]
    fail_fast: bool,
    /// Print a line for every case
    #[arg(short, long)]
    verbose: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// For `watch`: a problem with no solution or cases is skipped, even when it is named
    #[arg(long, hide = true)]
    skip_unready: bool,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let started = Instant::now();
        let grader = self.running.start(workspace)?;
        for id in new::without_manifest(workspace)? {
            let new = suggest::command("new", &[&id], &[]);
            terminal::warn(format!(
                "solutions/{id} has no Cargo.toml, so Cargo refuses the workspace; `{new}` adds it"
            ));
        }
        let mut chosen = workspace.select(&self.problems.ids)?;
        if self.skip_unready {
            chosen.iter_mut().for_each(|choice| choice.by_name = false);
        }
        let entries = grade::entries(&grader, chosen, &self.case)?;
        let graded = grade::grade(&grader, entries, self.fail_fast);
        if self.json {
            json::print(&graded)?;
        } else {
            summary::page(&graded, self.verbose, started.elapsed()).print()?;
        }
        Ok(grade::exit(&graded))
    }
}
