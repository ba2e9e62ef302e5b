use anyhow::Result;

use super::options::{Several, plain_grader};
use crate::cli::{report, suggest, terminal};
use crate::load::Workspace;
use crate::model::Exit;
use crate::workflow::list;

/// Show the problems, with their limits, cases and how each is checked
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader list
  grader list 'cf1873*'")]
pub struct Args {
    #[command(flatten)]
    problems: Several,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let ids = match &self.problems.ids[..] {
            [] => workspace.ids()?,
            words => workspace.select(words)?.into_iter().map(|choice| choice.id).collect(),
        };
        if ids.is_empty() {
            let new = suggest::command("new", &["ID"], &[]);
            terminal::say(format!("no problems yet: `{new}` adds one"))?;
            return Ok(Exit::Success);
        }
        let grader = plain_grader(workspace);
        let listed: Vec<_> = ids.iter().map(|id| (&**id, list::describe(&grader, id))).collect();
        report::list::page(&listed).print()?;
        Ok(Exit::Success)
    }
}
