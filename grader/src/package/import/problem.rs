//! Makes a new problem of a package. It is put together as a draft, which takes its place whole.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow};

use super::Imported;
use super::making::{self, Measured};
use crate::base::text::{count, display, escape, some_of};
use crate::judge::Grader;
use crate::model::{Problem, Role};
use crate::package::description::{Input, Package, Skipped};
use crate::package::files::PackageFiles;
use crate::workspace::Draft;

const NO_TIME_LIMIT: &str =
    "the time limit, which follows from an accepted solution that runs here; set time_limit_ms";

pub struct Made {
    pub problem: Problem,
    pub format: Option<&'static str>,
    pub cases: usize,
    pub submissions: usize,
    pub work: Work,
    pub skipped: Vec<Skipped>,
    pub notes: Vec<String>,
}

/// What the package's programs made, and what is missing where they did not run.
#[derive(Default)]
pub struct Work {
    pub inputs: usize,
    /// With the submission that made them.
    pub answers: Option<(usize, String)>,
    pub time_limit: Option<Measured>,
    pub missing: Vec<String>,
}

pub fn make(
    grader: &Grader,
    id: &str,
    mut package: Package,
    download: &PackageFiles,
    may_run: bool,
) -> Result<Imported> {
    check_cases(&mut package, download);
    if !package.refusals.is_empty() {
        return Ok(Imported::Refused(package.refusals));
    }
    download.check_copies(package.stored_files())?;
    let draft = Draft::new(grader.workspace, id)?;
    let work = fill(grader, &draft, &mut package, may_run);
    let work = work.map_err(|error| anyhow!(draft.with_final_paths(&format!("{error:#}"))))?;
    let is_interactive = package.has_helper(Role::Interactor);
    draft.publish(grader.workspace, &package.settings, is_interactive)?;
    Ok(Imported::Made(Box::new(Made {
        problem: grader.problem(id)?,
        format: package.format,
        cases: package.cases.len(),
        submissions: package.submissions.len(),
        work,
        skipped: package.no_cases.into_iter().chain(package.skipped).collect(),
        notes: package.notes,
    })))
}

fn check_cases(package: &mut Package, download: &PackageFiles) {
    let can_do_without = package.has_helper(Role::Checker)
        || package.has_helper(Role::Interactor)
        || !package.answer_makers.is_empty();
    let unanswered = package.cases.extract_if(.., |case| !case.brings_answer() && !can_do_without);
    let unanswered: Vec<String> = unanswered.map(|case| case.name).collect();
    if package.format.is_none() {
        let why = "an input without an answer, and there is no checker";
        package.no_cases.extend(unanswered.iter().map(|name| Skipped::new(name, why)));
    } else if !unanswered.is_empty() {
        let names = some_of(unanswered.iter().map(String::as_str));
        package.refuse(format!("cases with no answer, and nothing to make one: {names}"));
    }
    let mut seen = HashSet::new();
    if let Some(twice) = package.cases.iter().find(|case| !seen.insert(&case.name)) {
        package.refuse(format!("two cases called {}", escape(&twice.name)));
    }
    if package.cases.is_empty() && package.refusals.is_empty() {
        package.refuse(format!("{} holds no case", display(&download.path)));
    }
}

fn fill(grader: &Grader, draft: &Draft, package: &mut Package, may_run: bool) -> Result<Work> {
    for (path, content) in &package.programs.files {
        draft.add_program(path, content)?;
    }
    draft.set_expectations(&package.submissions)?;
    // What the grader cannot take is found before any work.
    let problem = read_draft(grader, draft, package)?;
    for role in [Role::Checker, Role::Interactor] {
        let usable = problem.helper(role);
        usable.with_context(|| format!("its {} cannot be used on this machine", role.name()))?;
    }
    copy_cases(grader, draft, package)?;

    let mut work = Work::default();
    if may_run {
        work.inputs = making::inputs(grader, draft, &problem, package)?;
        work.answers = making::answers(grader, draft, &problem, package)?;
        making::compare_checksums(draft, package)?;
    } else {
        work.missing = missing_data(package);
    }
    make_room_for_answers(&read_draft(grader, draft, package)?, package)?;

    if let Some(timing) = &package.timing {
        if may_run {
            let problem = read_draft(grader, draft, package)?;
            work.time_limit = making::time_limit(grader, problem, timing, &mut package.notes)?;
        }
        package.settings.time_limit_ms = work.time_limit.as_ref().map(|found| found.limit_ms);
        if work.time_limit.is_none() {
            work.missing.push(NO_TIME_LIMIT.into());
        }
    }
    package.settings.missing = Some(work.missing.join(", and ")).filter(|all| !all.is_empty());
    read_draft(grader, draft, package)?;
    Ok(work)
}

/// Writes the package's settings into the draft, and reads that as any other problem.
fn read_draft(grader: &Grader, draft: &Draft, package: &Package) -> Result<Problem> {
    draft.set_settings(&package.settings)?;
    let problem = grader.workspace.problem_in(&draft.id, draft.folders.clone(), &grader.options);
    problem.context("the package states a value that the grader cannot take")
}

fn copy_cases(grader: &Grader, draft: &Draft, package: &Package) -> Result<()> {
    let progress = grader.observer.progress("copying", package.cases.len() as u64);
    for case in &package.cases {
        if let Input::Stored(input) = &case.input {
            draft.add_case(&case.name, input, case.answer.as_deref())?;
        }
        progress.step();
    }
    Ok(())
}

fn missing_data(package: &Package) -> Vec<String> {
    let generated = package.cases.iter().filter(|case| case.is_generated());
    let unanswered = package.cases.iter().filter(|case| case.answer.is_none());
    let mut missing = Vec::new();
    if let inputs @ 1.. = generated.count() {
        missing.push(format!("{} that the package generates", count(inputs, "input")));
    }
    if let (answers @ 1.., Some(maker)) = (unanswered.count(), package.answer_makers.first()) {
        missing.push(format!("{} that {maker} makes", count(answers, "answer")));
    }
    missing
}

/// Most formats state no output limit, and no right output may fail by the grader's own.
fn make_room_for_answers(problem: &Problem, package: &mut Package) -> Result<()> {
    let mut largest = 0;
    for answer in problem.cases()?.iter().filter_map(|case| case.answer.as_ref()) {
        largest = largest.max(answer.metadata()?.len());
    }
    let is_stated = package.settings.output_limit_mib.is_some();
    let needed = if is_stated { largest } else { 2 * largest };
    if needed > problem.limits.output.0 {
        let mib = (2 * largest).div_ceil(1 << 20);
        package.settings.output_limit_mib = Some(mib);
        if is_stated {
            let note = format!("an answer is over the output limit, which is now {mib} MiB");
            package.notes.push(note);
        }
    }
    Ok(())
}
