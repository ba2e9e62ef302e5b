use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::options::{One, Running};
use crate::base::disk::TempDir;
use crate::base::text::display;
use crate::inputs;
use crate::judge::{
    Basis, Entry, Graded, Grader, Judged, first_not_accepted, first_solution_failure, grade,
};
use crate::model::Exit;
use crate::report::terminal::{BOLD, Page};
use crate::report::{self, diff, failure, summary};
use crate::workspace::Workspace;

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
        let diffed = diff(&grader, entry)?;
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
            page.plain("  the full output is saved in ").put(BOLD, display(saved)).end();
        }
        if let Some(saved) = &diffed.saved_test {
            page.plain("  the test alone is saved in ").put(BOLD, display(saved)).end();
        }
        page.print()?;
        // The report does not wait for this build.
        if let Some(finding) = inputs::debug_rerun(&grader, graded) {
            report::cause::debug_page("  ", &finding).print()?;
        }
        Ok(graded.exit())
    }
}

// Finds the case to explain, and keeps its output.

pub struct Diffed {
    pub graded: Graded,
    pub failing_test: Option<inputs::FailingTest>,
    /// Where the failing case's whole output is kept.
    pub saved_output: Option<PathBuf>,
    /// Where its failing test is kept, as an input of its own.
    pub saved_test: Option<PathBuf>,
}

impl Diffed {
    /// The first case that the solution failed, else the first that could not be judged.
    pub fn failure(&self) -> Option<&Judged> {
        first_solution_failure(&self.graded.cases).or(first_not_accepted(&self.graded.cases))
    }
}

pub fn diff(grader: &Grader, entry: Entry) -> Result<Diffed> {
    let graded = grade::grade_one(grader, entry, true);
    let failing_test = match first_solution_failure(&graded.cases) {
        Some(case) => inputs::failing_test(grader, graded.entry.problem()?, case),
        None => None,
    };
    let mut diffed = Diffed { graded, failing_test, saved_output: None, saved_test: None };
    if let Some(case) = diffed.failure()
        && let Some(evidence) = &case.evidence
        && !matches!(evidence.basis, Basis::Dialogue(_))
    {
        let folder = grader.workspace.cache().join("output").join(&diffed.graded.entry.id);
        // Outputs are large, so only the last is kept. There may be none yet.
        let _ = fs::remove_dir_all(&folder);
        let keep = |file: &Path, ending: &str| -> Result<PathBuf> {
            let saved = folder.join(format!("{}.{ending}", case.name));
            TempDir::place(&saved, |draft| fs::copy(file, draft).map(drop))?;
            Ok(saved)
        };
        let output = keep(&evidence.output, "out")?;
        let test = diffed.failing_test.as_ref();
        diffed.saved_test = test.map(|test| keep(&test.input, "test.in")).transpose()?;
        diffed.saved_output = Some(output);
    }
    Ok(diffed)
}
