//! What can make a judge turn down a file that passes here.

use anyhow::Result;
use memchr::memmem;
use rayon::prelude::*;

use super::alone::PasteDir;
use super::judges::OnlineJudge;
use super::{Draft, grade_with};
use crate::build::rust;
use crate::judge::{Graded, Grader};
use crate::model::{Exit, Fault, Problem, Source, Verdict};

pub const USUAL_SIZE_LIMIT: usize = 64 << 10;
const EDITIONS: [&str; 3] = ["2018", "2021", "2024"];
/// To see what a file does where the first name is not defined, it is given the second.
const DEFINED: &[u8; 12] = b"ONLINE_JUDGE";
const UNDEFINED: &[u8; 12] = b"NOT_ON_JUDGE";
/// Cases here are mostly small, so this much on one of them is far more on the judge's largest.
const MUCH_DEBUG_OUTPUT: u64 = 16 << 10;

pub enum Warning {
    /// The file uses these crates, and the judge is not known to have them.
    Crates(Vec<String>),
    /// It does not compile in this edition.
    Edition(&'static str),
    /// Pasted code may mean something else than it did in its library.
    Meaning(String),
    /// It has more bytes than [`USUAL_SIZE_LIMIT`].
    Size(usize),
    /// It gets this verdict where `ONLINE_JUDGE` is not defined.
    NeedsOnlineJudge(Verdict),
    DebugOutput {
        case: String,
        bytes: u64,
    },
}

pub(super) fn of_size(text: &[u8]) -> Vec<Warning> {
    if text.len() > USUAL_SIZE_LIMIT { vec![Warning::Size(text.len())] } else { Vec::new() }
}

/// What can be told without running the file.
pub(super) fn of_file(grader: &Grader, problem: &Problem, draft: &Draft) -> Result<Vec<Warning>> {
    let mut warnings = of_size(&draft.bundle.text);
    warnings.extend(draft.bundle.doubts.iter().cloned().map(Warning::Meaning));
    let judge = OnlineJudge::of(&problem.settings);
    let mut crates: Vec<_> = draft.bundle.needs.iter().map(|need| need.package.clone()).collect();
    crates.retain(|name| !judge.has_crate(name));
    if !crates.is_empty() {
        warnings.push(Warning::Crates(crates));
    }
    if draft.source.language == rust::NAME {
        warnings.extend(
            other_editions_that_fail(grader, &draft.source)?.into_iter().map(Warning::Edition),
        );
    }
    Ok(warnings)
}

fn other_editions_that_fail(grader: &Grader, source: &Source) -> Result<Vec<&'static str>> {
    let own = rust::Package::of(source, &grader.workspace.root)?.edition;
    let fails = |&edition: &&str| {
        let other = Source { edition: Some(edition.into()), ..source.clone() };
        let is_error = |fault: Fault| fault.verdict == Verdict::Ce;
        edition != own && rust::check(&grader.builder, &other).is_err_and(is_error)
    };
    Ok(EDITIONS.into_par_iter().filter(fails).collect())
}

/// What its runs tell, if they all passed.
pub(super) fn of_runs(
    grader: &Grader,
    graded: &Graded,
    draft: &Draft,
    alone: &PasteDir,
) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    if graded.exit() != Exit::Success {
        return Ok(warnings);
    }
    let loudest = graded.cases.iter().max_by_key(|case| case.stderr_length);
    if let Some(case) = loudest.filter(|case| case.stderr_length > MUCH_DEBUG_OUTPUT) {
        warnings.push(Warning::DebugOutput { case: case.name.clone(), bytes: case.stderr_length });
    }

    let problem = grader.problem(&graded.entry.id)?;
    let is_defined =
        OnlineJudge::of(&problem.settings).defines_online_judge(&draft.source.language);
    let mut text = draft.bundle.text.clone();
    let mentions: Vec<_> = memmem::find_iter(&text, DEFINED).collect();
    if !is_defined && !mentions.is_empty() {
        for at in mentions {
            text[at..at + DEFINED.len()].copy_from_slice(UNDEFINED);
        }
        alone.write(&text)?;
        let graded = grade_with(grader, problem, &draft.source, true);
        if graded.exit() == Exit::SolutionFailed {
            warnings.push(Warning::NeedsOnlineJudge(graded.verdict()));
        }
    }
    Ok(warnings)
}
