//! Finds the case to explain, and keeps its output.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::grade::{self, Entry, Graded};
use super::{Grader, cause};
use crate::base::staging::Staging;
use crate::judge::{Basis, Judged, first_not_accepted, first_solution_failure};

pub struct Diffed {
    pub graded: Graded,
    pub failing_test: Option<cause::FailingTest>,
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
        Some(case) => cause::failing_test(grader, graded.entry.problem()?, case),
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
            Staging::place(&saved, |draft| fs::copy(file, draft).map(drop))?;
            Ok(saved)
        };
        let output = keep(&evidence.output, "out")?;
        let test = diffed.failing_test.as_ref();
        diffed.saved_test = test.map(|test| keep(&test.input, "test.in")).transpose()?;
        diffed.saved_output = Some(output);
    }
    Ok(diffed)
}
