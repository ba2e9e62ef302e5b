//! Checks a solution's file as a judge would get it: alone.

use std::fs;

use anyhow::Context;
use rayon::prelude::*;

use super::grade::{self, Entry, Graded};
use super::{Grader, solution_of};
use crate::base::digest;
use crate::base::staging::Staging;
use crate::base::text::shown;
use crate::lang::rust::{self, Package};
use crate::model::{Fault, Problem, Source, Verdict};

const EDITIONS: [&str; 3] = ["2018", "2021", "2024"];
const USUAL_SIZE_LIMIT: usize = 64 << 10;

/// What would be pasted into a judge.
pub struct Paste {
    pub source: Source,
    pub bytes: Vec<u8>,
}

pub struct Checked {
    pub graded: Graded,
    /// What the judge must offer for this file.
    pub warnings: Vec<String>,
}

impl Paste {
    pub fn of(problem: &Problem) -> Result<Self, Fault> {
        let source = solution_of(problem)?;
        let bytes = fs::read(&source.file);
        let bytes = bytes.with_context(|| format!("cannot read {}", shown(&source.file)))?;
        Ok(Self { source, bytes })
    }

    pub fn size_warning(&self) -> Option<String> {
        let size = self.bytes.len().div_ceil(1024);
        let warning = format!("the file has {size} KiB; many judges take at most 64 KiB");
        (self.bytes.len() > USUAL_SIZE_LIMIT).then_some(warning)
    }

    /// Grades the very bytes that will be pasted, from a folder that holds nothing else.
    pub fn check(&self, grader: &Grader, mut problem: Problem) -> Result<Checked, Fault> {
        let file = &self.source.file;
        // The build in place knows which other files were read, and names the user's own path.
        let includes = grader.builder.build(&self.source)?.built.includes;
        if !includes.is_empty() {
            let needed: Vec<_> = includes.iter().map(|file| shown(file)).collect();
            let needed = needed.join(", ");
            let message = format!("a judge gets {} alone, but it needs {needed}", shown(file));
            return Err(Fault::new(Verdict::Ce, message));
        }
        let folder = grader.workspace.cache().join("paste").join(digest(&self.bytes));
        let file = folder.join(file.file_name().unwrap_or_default());
        Staging::place(&file, |draft| fs::write(draft, &self.bytes))?;
        let alone = Source { file, ..self.source.clone() };

        problem.solution = Ok(Some(alone.clone()));
        let graded = grade::grade_one(grader, Entry::named(problem), false);
        let is_rust = alone.language == rust::NAME;
        let warnings = if is_rust { needs_of_rust(grader, &alone)? } else { Vec::new() };
        Ok(Checked { graded, warnings })
    }
}

fn needs_of_rust(grader: &Grader, source: &Source) -> anyhow::Result<Vec<String>> {
    let mut warnings = Vec::new();
    let crates = Package::of(source, &grader.workspace.root)?.crates;
    if !crates.is_empty() {
        warnings.push(format!("the judge must have these crates: {}", crates.join(", ")));
    }
    let fails = |edition: &&str| {
        let source = Source { edition: Some(edition.to_string()), ..source.clone() };
        grader.builder.build(&source).is_err_and(|fault| fault.verdict == Verdict::Ce)
    };
    let failing: Vec<_> = EDITIONS.into_par_iter().filter(fails).collect();
    for edition in failing {
        warnings.push(format!("the file does not compile in edition {edition}; check the judge's"));
    }
    Ok(warnings)
}
