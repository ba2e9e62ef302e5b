use std::time::Instant;

use anyhow::Result;

use super::options::{Running, Several};
use crate::base::text::count;
use crate::cli::report;
use crate::cli::terminal;
use crate::judge::batch::Entry;
use crate::load::workspace::Workspace;
use crate::model::verdict::Exit;
use crate::workflow::verify::{self as proof, Finding, Request};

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
        let (builder, instead) = self.running.start(workspace)?;
        let (instead, flags) = (instead.as_ref(), &self.running.flags(workspace));
        let request = Request { builder: &builder, instead, exhaustive: self.exhaustive, flags };
        let (mut exits, mut skipped) = (Vec::new(), 0);
        for choice in workspace.select(&self.problems.ids)? {
            let entry = Entry::load(workspace, choice);
            let findings = proof::findings(&entry, &request);
            report::proof::page(&entry, &findings).print()?;
            let exit = findings.iter().filter_map(|finding| match finding {
                Finding::Proved(_) => Some(Exit::Success),
                Finding::Open(_) => None,
                Finding::Failed(exit, ..) => Some(*exit),
            });
            match exit.max() {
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
