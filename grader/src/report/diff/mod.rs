//! The report of `diff`: all that is wrong with one output.

mod hunks;
mod listing;
#[cfg(test)]
mod properties;

use anyhow::Result;

use super::failure::{self, Listed, Room};
use super::terminal::{BOLD, DIM, Page};
use super::{style, suggest};
use crate::base::text::{self, display};
use crate::inputs::FailingTest;
use crate::judge::{Basis, Evidence, Judged};
use crate::model::{Case, Fault, Problem, Verdict};

/// Lines shown of what is not itself the difference.
const GLIMPSE: u64 = 40;
/// A panic's place can be a long path.
const STDERR_COLUMNS: usize = 1000;
const CASES_WITH_STDERR: usize = 3;

pub fn show(page: &mut Page, problem: &Problem, case: &Judged, test: Option<&FailingTest>) {
    let stored = problem.cases().unwrap_or_default().iter().find(|stored| stored.name == case.name);
    let room = Room {
        input: GLIMPSE,
        input_file: stored.map(|stored| stored.input.as_path()),
        stderr: GLIMPSE as usize,
        stderr_columns: STDERR_COLUMNS,
    };
    failure::explain(page, problem, case, test, &room, |page, evidence, _| {
        let listed = whole(page, problem, case, evidence)?;
        if let (Listed::Part, Some(Case { answer: Some(answer), .. })) = (listed, stored) {
            page.plain("  the full answer is in ").put(BOLD, display(answer)).end();
        }
        Ok(())
    });
}

/// What the first few passing cases wrote to stderr, if they did.
pub fn show_stderr(page: &mut Page, id: &str, cases: &[Judged]) {
    for case in cases.iter().filter(|case| !case.stderr.is_empty()).take(CASES_WITH_STDERR) {
        page.put(BOLD, format!("{id} {}", case.name)).plain(": ");
        page.put(style(case.verdict()), case.verdict().to_string()).end();
        if failure::stderr(page, case, GLIMPSE as usize, STDERR_COLUMNS) == Listed::Part {
            let run = suggest::rerun("run", &[id, &case.name], &[]);
            page.plain(format!("  see all {} bytes: ", case.stderr_length)).put(BOLD, run).end();
        }
        page.end();
    }
}

/// Why nothing ran, with all of the compiler's message that was kept.
pub fn show_fault(page: &mut Page, id: &str, fault: &Fault) {
    let message = suggest::message_of(fault);
    let (first, rest) = message.split_once('\n').unwrap_or((&message, ""));
    crate::report::headline(page, id, fault.verdict, first);
    rest.lines().for_each(|line| _ = page.pad(2).line(line));
}

/// Returns how much of the answer it showed.
fn whole(page: &mut Page, problem: &Problem, case: &Judged, evidence: &Evidence) -> Result<Listed> {
    match (&evidence.basis, &evidence.answer) {
        (Basis::Difference(_), Some(answer)) => {
            let (answer, output) = (text::open(&answer.path)?, text::open(&evidence.output)?);
            return Ok(listing::show(page, problem.rule, &answer, &output)?);
        }
        (Basis::Dialogue(lines), _) => failure::dialogue(page, lines),
        (Basis::Checker, answer) => {
            let named = failure::named_line(case);
            let first = named.map_or(1, |line| line.saturating_sub(GLIMPSE).max(1));
            failure::numbered(page, &evidence.output, first, 2 * GLIMPSE + 1, named)?;
            if let Some(answer) = answer.as_ref().filter(|_| case.verdict() == Verdict::Wa) {
                page.pad(2).put(DIM, "one accepted answer:").end();
                return failure::start_of(page, "", &answer.path, GLIMPSE);
            }
        }
        _ => failure::numbered(page, &evidence.output, 1, GLIMPSE, None)?,
    }
    Ok(Listed::All)
}
