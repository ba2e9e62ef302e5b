use std::time::Instant;

use anyhow::Result;

use super::options::{Running, Several};
use crate::base::text::count;
use crate::cli::{report, terminal};
use crate::load::Workspace;
use crate::model::Exit;
use crate::workflow::grade::Entry;
use crate::workflow::verify;

/// Check the problem folders themselves: data, helpers, solution and submissions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader verify
  grader verify poj1753 --exhaustive    also all 65,536 boards")]
pub struct Args {
    #[command(flatten)]
    problems: Several,
    /// Also try every input, where problem.toml sets input_count
    #[arg(long)]
    exhaustive: bool,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let started = Instant::now();
        let grader = self.running.start(workspace)?;
        let (mut exits, mut skipped) = (Vec::new(), 0);
        for choice in workspace.select(&self.problems.ids)? {
            let entry = Entry::load(&grader, choice);
            let findings = verify::findings(&grader, &entry, self.exhaustive);
            report::verify::page(&entry, &findings).print()?;
            match verify::exit(&findings) {
                Some(exit) => exits.push(exit),
                None => skipped += 1,
            }
        }
        terminal::say(format!(
            "{} of {} verified{} in {:.1} s",
            exits.iter().filter(|&&exit| exit == Exit::Success).count(),
            count(exits.len(), "problem"),
            report::summary::skipped(skipped),
            started.elapsed().as_secs_f64()
        ))?;
        Ok(exits.into_iter().max().unwrap_or(Exit::CannotJudge))
    }
}
