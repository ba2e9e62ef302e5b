//! Makes the one file that a judge takes, and checks it as that judge would get it: alone.

mod alone;
mod judges;
mod warnings;

use std::fs;
use std::path::PathBuf;

use anyhow::Context;

pub use warnings::{USUAL_SIZE_LIMIT, Warning};

use super::{Bundle, Keep, Layout, Sources};
use crate::base::text::display;
use crate::judge::{Entry, Graded, Grader, grade, solution_of};
use crate::model::{Exit, Fault, Problem, Role, Source, Verdict};
use alone::PasteDir;

pub struct Request {
    /// Crates from a registry or git to paste in, besides those of `grader.toml`.
    pub bundle: Vec<String>,
    pub minify: bool,
}

/// What would be pasted into a judge, and how it fared.
pub struct Paste {
    /// The solution's own file.
    pub file: PathBuf,
    pub bytes: Vec<u8>,
    /// How the library in it is printed, if there is one.
    pub library: Option<Layout>,
    pub check: Check,
    pub warnings: Vec<Warning>,
}

pub enum Check {
    Graded(Box<Graded>),
    /// It compiles, but the interactor that could grade it is not written yet.
    Ungraded,
    Failed(Fault),
}

impl Check {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Graded(graded) => graded.exit(),
            Self::Ungraded => Exit::CannotJudge,
            Self::Failed(fault) => fault.verdict.exit(),
        }
    }
}

/// A bundle that compiles alone.
struct Draft {
    bundle: Bundle,
    layout: Layout,
    source: Source,
}

/// The error is for a problem with no solution to paste, even by force.
pub fn paste(grader: &Grader, problem: Problem, request: &Request) -> Result<Paste, Fault> {
    let solution = solution_of(&problem)?;
    let file = solution.file.clone();
    let written = fs::read(&file).with_context(|| format!("cannot read {}", display(&file)))?;
    let alone = PasteDir::take(grader, &solution)?;

    let mut bytes = written.clone();
    let draft = match first_that_compiles(grader, &problem, &alone, request, &mut bytes) {
        Ok(draft) => draft,
        Err(fault) => {
            // A mistake of the user's is best told by the compiler, of the files as they are.
            let own = grader.builder.build(&solution).err();
            let fault = own.filter(|own| own.verdict == Verdict::Ce).unwrap_or(fault);
            let (check, warnings) = (Check::Failed(fault), warnings::of_size(&bytes));
            return Ok(Paste { file, bytes, library: None, check, warnings });
        }
    };

    let mut warnings = warnings::of_file(grader, &problem, &draft)?;
    let check = if has_untouched_interactor(&problem) {
        Check::Ungraded
    } else {
        let mut graded = grade_with(grader, problem, &draft.source, false);
        alone.name_own_files_in(&mut graded, &draft.bundle.map);
        warnings.extend(warnings::of_runs(grader, &graded, &draft, &alone)?);
        Check::Graded(Box::new(graded))
    };
    let library = (bytes != written).then_some(draft.layout);
    Ok(Paste { file, bytes, library, check, warnings })
}

/// Pastes as little of the library as will compile. `bytes` is left with the last text tried.
fn first_that_compiles(
    grader: &Grader,
    problem: &Problem,
    alone: &PasteDir,
    request: &Request,
    bytes: &mut Vec<u8>,
) -> Result<Draft, Fault> {
    let bundled = [&grader.workspace.config.bundle[..], &request.bundle].concat();
    let sources =
        Sources::read(&grader.builder, alone.solution, &problem.folders.problem, &bundled)?;
    request.bundle.iter().try_for_each(|name| sources.expect_dependency(name))?;

    let mut failure: Option<Fault> = None;
    for keep in Keep::ALL {
        let (bundle, layout) = match (laid_out(&sources, keep, request), &failure) {
            (Ok(laid_out), _) => laid_out,
            (Err(refusal), None) => return Err(refusal.into()),
            // What cannot be pasted came in only because more was kept.
            (Err(_), Some(_)) => break,
        };
        if failure.is_some() && bundle.text == *bytes {
            continue;
        }
        bytes.clone_from(&bundle.text);
        match alone.compile(&sources, &bundle, &problem.folders.problem) {
            Ok(source) => return Ok(Draft { bundle, layout, source }),
            Err(fault) if fault.verdict == Verdict::Ce => failure = Some(fault),
            Err(fault) => return Err(fault),
        }
    }
    Err(failure.context("no way to paste it was tried")?)
}

fn laid_out(sources: &Sources, keep: Keep, request: &Request) -> anyhow::Result<(Bundle, Layout)> {
    if !request.minify {
        let readable = sources.bundle(keep, Layout::Readable)?;
        if readable.text.len() <= USUAL_SIZE_LIMIT {
            return Ok((readable, Layout::Readable));
        }
    }
    Ok((sources.bundle(keep, Layout::Minified)?, Layout::Minified))
}

fn grade_with(grader: &Grader, mut problem: Problem, source: &Source, fail_fast: bool) -> Graded {
    problem.solution = Ok(Some(source.clone()));
    grade::grade_one(grader, Entry::named(problem), fail_fast)
}

fn has_untouched_interactor(problem: &Problem) -> bool {
    let interactor = problem.helper(Role::Interactor).ok().flatten();
    interactor.is_some_and(|interactor| interactor.source.is_untouched)
}
