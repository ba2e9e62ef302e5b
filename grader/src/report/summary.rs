//! The report of `grade`: a line a problem, then what failed, then the totals.

use std::time::Duration;

use super::terminal::{BOLD, Page};
use super::{brief, failure, headline, suggest, table};
use crate::base::text::{count, some_of};
use crate::inputs::{FailingTest, FailingTests};
use crate::judge::Graded;
use crate::model::{Exit, Verdict};

/// How many failing problems are shown in full. The rest get a line each.
const DETAILED: usize = 3;

pub fn page_of_one(graded: &Graded, took: Duration) -> Page {
    page(std::slice::from_ref(graded), &FailingTests::new(), false, took)
}

pub fn page(graded: &[Graded], tests: &FailingTests, verbose: bool, took: Duration) -> Page {
    let mut page = Page::default();
    table::show(&mut page, graded, verbose);
    let detailed = detailed(graded, verbose);
    for problem in &detailed {
        failures(&mut page, problem, tests.get(&problem.entry.id));
    }
    for (index, problem) in failing(graded).skip(detailed.len()).enumerate() {
        if index == 0 {
            page.end();
        }
        brief::failure(&mut page, problem);
    }
    if !graded.is_empty() {
        page.end();
    }
    page.line(totals(graded, took));
    page
}

/// The problems whose failures are shown in full.
pub fn detailed(graded: &[Graded], verbose: bool) -> Vec<&Graded> {
    failing(graded).take(if verbose { graded.len() } else { DETAILED }).collect()
}

fn failing(graded: &[Graded]) -> impl Iterator<Item = &Graded> {
    graded.iter().filter(|problem| problem.has_failed() && !problem.is_not_started())
}

/// The first case that failed and the first that could not be judged, each with those like it.
fn failures(page: &mut Page, graded: &Graded, test: Option<&FailingTest>) {
    let id = &graded.entry.id;
    if let Some(fault) = graded.fault.as_ref().filter(|fault| fault.verdict != Verdict::Skip) {
        headline(page.end(), id, fault.verdict, &suggest::message_of(fault));
        if fault.message.lines().count() > crate::report::MESSAGE_LINES {
            see_more(page, &[id]);
        }
    }
    let Ok(problem) = &graded.entry.problem else { return };
    let mut kinds = [(Exit::SolutionFailed, "failed"), (Exit::CannotJudge, "could not be judged")];
    kinds.sort_by_key(|(kind, _)| *kind != graded.verdict().exit());
    for (kind, did) in kinds {
        let alike: Vec<_> =
            graded.cases.iter().filter(|case| case.verdict().exit() == kind).collect();
        let Some((first, more)) = alike.split_first() else { continue };
        let test = test.filter(|_| kind == Exit::SolutionFailed);
        failure::show(page.end(), problem, first, test);
        if !more.is_empty() {
            let names = some_of(more.iter().map(|case| case.name.as_str()));
            page.pad(2).line(format!("{} more {did}: {names}", more.len()));
        }
        see_more(page, &[id, &first.name]);
    }
}

pub fn see_more(page: &mut Page, what: &[&str]) {
    page.plain("  see all of it: ").put(BOLD, suggest::rerun("diff", what, &[])).end();
}

pub fn skipped(problems: usize) -> String {
    if problems == 0 { String::new() } else { format!(", {problems} skipped") }
}

pub fn totals(graded: &[Graded], took: Duration) -> String {
    let with = |verdict| graded.iter().filter(|problem| problem.verdict() == verdict).count();
    let skipped = skipped(with(Verdict::Skip));
    if graded.len() == with(Verdict::Skip) {
        let new = suggest::command("new", &["ID"], &[]);
        let advice = if graded.is_empty() { format!(": `{new}` adds a problem") } else { skipped };
        return format!("nothing was graded{advice}");
    }
    let judged: Vec<_> =
        graded.iter().filter(|problem| problem.verdict() != Verdict::Skip).collect();
    let passed: usize = judged.iter().map(|problem| table::passed(&problem.cases)).sum();
    let cases = match judged.iter().map(|problem| problem.entry.cases().len()).sum() {
        0 => String::new(),
        total => format!(" ({passed} of {})", count(total, "case")),
    };
    let problems = format!("{} of {}", with(Verdict::Ac), count(judged.len(), "problem"));
    format!("{problems} passed{cases}{skipped} in {:.2} s", took.as_secs_f64())
}
