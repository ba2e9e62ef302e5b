use std::fs;
use std::time::Instant;

use anyhow::Result;

use super::options::{One, Running};
use crate::base::cleanup::Staging;
use crate::base::text::shown;
use crate::cli::report::{diff, summary};
use crate::cli::terminal::{BOLD, Page};
use crate::judge::Basis;
use crate::judge::batch::{self, Entry};
use crate::load::workspace::{Choice, Workspace};
use crate::model::verdict::Exit;

/// Run one case, and show the whole difference
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader diff poj1753           the first case that fails
  grader diff poj1753 sample-1  that case")]
pub struct Args {
    #[command(flatten)]
    problem: One,
    /// The case [default: the first that fails]
    case: Option<String>,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let started = Instant::now();
        let (builder, instead) = self.running.start(workspace)?;
        let (id, case) = self.problem.with_case(workspace, self.case.as_ref())?;
        let mut entry = Entry::load(workspace, Choice::named(id));
        if let Some(case) = case {
            entry.cases = Ok(vec![case]);
        }
        let graded = batch::grade(&builder, vec![entry], instead.as_ref(), true);
        let (cases, mut page) = (&graded[0].cases, Page::default());
        let failed = cases.iter().find(|case| case.verdict.exit() == Exit::SolutionFailed);
        match (&graded[0].entry.problem, failed.or(batch::first_failure(cases)), &graded[0].fault) {
            (Ok(problem), Some(case), _) => {
                diff::show(&mut page, problem, case);
                let evidence = case.evidence.as_ref();
                if let Some(evidence) = evidence.filter(|e| !matches!(e.basis, Basis::Dialogue(_)))
                {
                    let folder = workspace.cache().join("output").join(&problem.id);
                    let saved = folder.join(format!("{}.out", case.name));
                    Staging::place(&saved, |file| fs::copy(&evidence.output, file).map(drop))?;
                    page.plain("  the full output is saved in ").put(BOLD, shown(&saved)).end();
                }
            }
            (.., Some(fault)) => diff::show_fault(&mut page, &graded[0].entry.id, fault),
            _ => page = summary::page(&graded, false, &[], started.elapsed()),
        }
        page.print()?;
        Ok(batch::exit(&graded))
    }
}
