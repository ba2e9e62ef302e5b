//! Runs a solution on an input that the grader has made, for the sake of its output.

use std::io::Write;

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::{Judge, Runnable};
use crate::base::disk::scratch_file;
use crate::model::Judgement;
use crate::run::Runner;

impl Judge<'_> {
    /// The output, unchecked, or how the run failed.
    pub fn output_of(
        &self,
        runnable: &Runnable,
        input: &[u8],
    ) -> Result<Result<TempPath, Judgement>> {
        let input = temporary(input)?;
        let attempt = runnable.solve(&mut Runner::take()?, &self.problem.settings, &input)?;
        Ok(match attempt.failure {
            Some(failure) => Err(failure),
            None => Ok(attempt.output.into_temp_path()),
        })
    }
}

/// A file with these bytes, which is removed when it is dropped or the grader ends.
pub fn temporary(bytes: &[u8]) -> Result<TempPath> {
    let mut file = scratch_file()?;
    file.write_all(bytes).context("cannot write a temporary file")?;
    Ok(file.into_temp_path())
}
