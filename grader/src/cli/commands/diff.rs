use std::time::Instant;

use anyhow::Result;

use super::options::{One, Running};
use crate::base::text::shown;
use crate::cli::report::{cause, diff, failure, summary};
use crate::cli::terminal::{BOLD, Page};
use crate::load::Workspace;
use crate::model::Exit;
use crate::workflow;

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
        let grader = self.running.start(workspace)?;
        let (mut entry, case) = self.problem.with_case(&grader, self.case.as_deref())?;
        if let (Ok(problem), Some(case)) = (&mut entry.problem, case) {
            problem.cases = Ok(vec![case]);
        }
        let diffed = workflow::diff::diff(&grader, entry)?;
        let graded = &diffed.graded;

        let mut page = Page::default();
        if let Some(fault) = &graded.fault {
            diff::show_fault(&mut page, &graded.entry.id, fault);
        } else if let Some(case) = diffed.failure() {
            diff::show(&mut page, graded.entry.problem()?, case, diffed.failing_test.as_ref());
        } else {
            diff::show_stderr(&mut page, &graded.entry.id, &graded.cases);
            page.print()?;
            page = summary::page_of_one(graded, started.elapsed());
        }
        failure::warnings(&mut page, &graded.warnings);
        if let Some(saved) = &diffed.saved_output {
            page.plain("  the full output is saved in ").put(BOLD, shown(saved)).end();
        }
        if let Some(saved) = &diffed.saved_test {
            page.plain("  the test alone is saved in ").put(BOLD, shown(saved)).end();
        }
        page.print()?;
        // The report does not wait for this build.
        if let Some(finding) = workflow::cause::debug::rerun(&grader, graded) {
            cause::debug_page("  ", &finding).print()?;
        }
        Ok(graded.exit())
    }
}
