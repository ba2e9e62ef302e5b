use std::time::Instant;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::options::{Running, Several};
use crate::cli::report::{json, summary};
use crate::cli::suggest;
use crate::cli::terminal;
use crate::judge::batch::{self, Entry};
use crate::load::problem::cases;
use crate::load::workspace::{Place, Workspace};
use crate::model::verdict::Exit;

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
        let (builder, instead) = self.running.start(workspace)?;
        warn_of_missing_manifests(workspace)?;
        let mut chosen = workspace.select(&self.problems.ids)?;
        chosen.iter_mut().for_each(|choice| choice.by_name &= !self.skip_unready);
        let chosen = chosen.into_par_iter();
        let mut entries: Vec<_> = chosen.map(|choice| Entry::load(workspace, choice)).collect();
        if !self.case.is_empty() {
            keep_cases(&mut entries, &self.case)?;
        }
        let graded = batch::grade(&builder, entries, instead.as_ref(), self.fail_fast);
        if self.json {
            json::print(&graded)?;
        } else {
            let flags = self.running.flags(workspace);
            summary::page(&graded, self.verbose, &flags, started.elapsed()).print()?;
        }
        Ok(batch::exit(&graded))
    }
}

fn warn_of_missing_manifests(workspace: &Workspace) -> Result<()> {
    if workspace.root.join("Cargo.toml").exists() {
        for id in workspace.ids_in(Place::Solutions)? {
            if !workspace.folder(Place::Solutions, &id).join("Cargo.toml").exists() {
                terminal::warn(format!(
                    "solutions/{id} has no Cargo.toml, so Cargo refuses the workspace; `{}` adds it",
                    suggest::command("new", &[&id], &workspace.flags)
                ));
            }
        }
    }
    Ok(())
}

/// Keeps the named cases. A problem that has others only is left out, unless it was named too.
fn keep_cases(entries: &mut Vec<Entry>, words: &[String]) -> Result<()> {
    let lists = || entries.iter().flat_map(|entry| &entry.cases);
    for word in words.iter().filter(|_| lists().any(|cases| !cases.is_empty())) {
        if lists().all(|cases| cases::pick(cases, word).is_none()) {
            let advice = suggest::nearest(word, lists().flatten().map(|case| case.name.as_str()));
            bail!("there is no case {word}{}", advice.unwrap_or_default());
        }
    }
    entries.retain_mut(|entry| {
        let Some(cases) = entry.cases.as_mut().ok().filter(|cases| !cases.is_empty()) else {
            return true;
        };
        let picked = words.iter().filter_map(|word| cases::pick(cases, word));
        let names: Vec<_> = picked.map(|case| case.name.clone()).collect();
        cases.retain(|case| names.contains(&case.name));
        if names.is_empty() {
            entry.cases = Err(entry.skipped(format!("it has no case {}", words.join(" or "))));
        }
        entry.by_name || !names.is_empty()
    });
    Ok(())
}
