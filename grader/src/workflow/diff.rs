//! Finds the case to explain, and keeps its output.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::Grader;
use super::grade::{self, Entry, Graded};
use crate::base::staging::Staging;
use crate::judge::{Basis, Judged, first_failure};
use crate::model::Exit;

pub struct Diffed {
    pub graded: Graded,
    /// Where the failing case's whole output is kept.
    pub saved_output: Option<PathBuf>,
}

impl Diffed {
    /// The first case that the solution failed, else the first that could not be judged.
    pub fn failure(&self) -> Option<&Judged> {
        let cases = &self.graded.cases;
        let failed = cases.iter().find(|case| case.verdict().exit() == Exit::SolutionFailed);
        failed.or(first_failure(cases))
    }
}

pub fn diff(grader: &Grader, entry: Entry) -> Result<Diffed> {
    let mut diffed = Diffed { graded: grade::grade_one(grader, entry, true), saved_output: None };
    if let Some(case) = diffed.failure()
        && let Some(evidence) = &case.evidence
        && !matches!(evidence.basis, Basis::Dialogue(_))
    {
        let folder = grader.workspace.cache().join("output").join(&diffed.graded.entry.id);
        let saved = folder.join(format!("{}.out", case.name));
        Staging::place(&saved, |file| fs::copy(&evidence.output, file).map(drop))?;
        diffed.saved_output = Some(saved);
    }
    Ok(diffed)
}
