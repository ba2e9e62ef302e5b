use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::base::cleanup::Staging;
use crate::base::text::{count, shown, some_of};
use crate::cli::terminal::Page;
use crate::load::download::Download;
use crate::load::problem::{Problem, Role};
use crate::load::workspace::Workspace;
use crate::model::verdict::Exit;
use crate::store::Additions;
use crate::store::case::{Shelf, Stored};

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
        let problem = Problem::load(workspace, &workspace.select_one(self.id.as_ref())?)?;
        let path = self
            .path
            .canonicalize()
            .with_context(|| format!("cannot read {}", shown(&self.path)))?;
        let needs_answers =
            problem.helper(Role::Checker)?.or(problem.helper(Role::Interactor)?).is_none();
        let shelf = Shelf::open(&problem.testdata)?;
        let staging = Staging::inside(&problem.testdata)?;
        let mut download = Download::read(&path, &staging.path)?;

        let mut additions = Additions::default();
        let (mut taken, mut there) = (Vec::new(), 0);
        for case in std::mem::take(&mut download.cases) {
            if let Err(error) = shelf.check_name(&case.name) {
                download.leave(case.name, error.to_string());
            } else if case.answer.is_none() && needs_answers {
                download.leave(case.name, "an input without an answer, and there is no checker");
            } else {
                match shelf.put(&mut additions, &case.name, &case.input, case.answer.as_deref())? {
                    Stored::New => taken.push(case.name),
                    Stored::Same => there += 1,
                    Stored::Conflict => {
                        download.leave(case.name, "a case of that name exists with other content");
                    }
                }
            }
        }
        additions.keep();

        let mut page = Page::default();
        page.plain(format!(
            "took {} into {}",
            count(taken.len(), "case"),
            shown(&problem.testdata)
        ));
        page.plain(if taken.is_empty() { "" } else { ": " })
            .line(some_of(taken.iter().map(|n| &**n)));
        if there > 0 {
            page.line(format!("{} already there, unchanged", count(there, "case")));
        }
        let mut reasons = BTreeMap::<_, Vec<_>>::new();
        for (what, why) in &download.left {
            reasons.entry(why).or_default().push(what.as_str());
        }
        for (why, names) in reasons {
            page.line(format!("left {} ({why}): {}", names.len(), some_of(names)));
        }
        page.print()?;
        ensure!(!taken.is_empty() || there > 0, "nothing was taken from {}", shown(&path));
        Ok(Exit::Success)
    }
}
