use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::options::plain_grader;
use crate::base::text::{count, shown, some_of};
use crate::cli::terminal::Page;
use crate::load::Workspace;
use crate::model::{Exit, Problem};
use crate::workflow::import::{self, Imported};

/// Take cases from a judge's folder or zip file
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "\
Examples:
  grader import usaco-rock ~/Downloads/rock.zip
  grader import hello hello/data"
)]
pub struct Args {
    /// The problem's ID or folder [default: the problem you stand in]
    id: Option<String>,
    /// The folder or zip file
    path: PathBuf,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let problem = plain_grader(workspace).problem(&workspace.select_one(self.id.as_ref())?)?;
        let path = self.path.canonicalize();
        let path = path.with_context(|| format!("cannot read {}", shown(&self.path)))?;
        let imported = import::cases(&problem, &path)?;
        page(&problem, &imported).print()?;
        let has_any = !imported.taken.is_empty() || imported.already_there > 0;
        ensure!(has_any, "nothing was taken from {}", shown(&path));
        Ok(Exit::Success)
    }
}

fn page(problem: &Problem, Imported { taken, already_there, left }: &Imported) -> Page {
    let mut page = Page::default();
    let folder = shown(&problem.folders.testdata);
    page.plain(format!("took {} into {folder}", count(taken.len(), "case")));
    if !taken.is_empty() {
        page.plain(": ").plain(some_of(taken.iter().map(String::as_str)));
    }
    page.end();
    if *already_there > 0 {
        page.line(format!("{} already there, unchanged", count(*already_there, "case")));
    }
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for (what, why) in left {
        by_reason.entry(why).or_default().push(what.as_str());
    }
    for (why, names) in by_reason {
        page.line(format!("left {} ({why}): {}", names.len(), some_of(names)));
    }
    page
}
