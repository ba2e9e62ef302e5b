use anyhow::Result;

use super::options::{Several, plain_grader};
use crate::cli::{report, suggest, terminal};
use crate::load::Workspace;
use crate::model::Exit;
use crate::workflow::list;

/// Show the problems, with their limits, cases and last results
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader list
  grader list 'cf1873*' --json")]
#[command(mut_arg("ids", |ids| ids.help("IDs, folders or patterns [default: all]")))]
pub struct Args {
    #[command(flatten)]
    problems: Several,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let ids = match &self.problems.ids[..] {
            [] => workspace.ids()?,
            words => workspace.select(words)?.into_iter().map(|choice| choice.id).collect(),
        };
        let listed = list::list(&plain_grader(workspace), &ids);
        if self.json {
            report::list::print_json(&listed)?;
        } else if listed.is_empty() {
            let new = suggest::command("new", &["ID"], &[]);
            terminal::say(format!("no problems yet: `{new}` adds one"))?;
        } else {
            report::list::page(&listed).print()?;
        }
        Ok(Exit::Success)
    }
}
