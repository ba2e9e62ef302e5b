//! The report of `diff`: all that is wrong with one output.

mod hunks;
mod listing;
#[cfg(test)]
mod properties;

use anyhow::Result;

use super::failure::{self, Listed, Room};
use crate::base::text::{self, shown};
use crate::cli::suggest;
use crate::cli::terminal::{BOLD, DIM, Page};
use crate::judge::{Basis, Evidence, Judged};
use crate::model::{Case, Fault, Problem, Verdict};

/// Lines shown of what is not itself the difference.
const GLIMPSE: u64 = 40;
/// A panic's place can be a long path.
const STDERR_COLUMNS: usize = 1000;

pub fn show(page: &mut Page, problem: &Problem, case: &Judged) {
    let stored = problem.cases().unwrap_or_default().iter().find(|stored| stored.name == case.name);
    let room = Room {
        input: GLIMPSE,
        input_file: stored.map(|stored| stored.input.as_path()),
        stderr: GLIMPSE as usize,
        stderr_columns: STDERR_COLUMNS,
    };
    failure::explain(page, problem, case, &room, |page, evidence| {
        let listed = whole(page, problem, case, evidence)?;
        if let (Listed::Part, Some(Case { answer: Some(answer), .. })) = (listed, stored) {
            page.plain("  the full answer is in ").put(BOLD, shown(answer)).end();
        }
        Ok(())
    });
}

/// Why nothing ran, with all of the compiler's message that was kept.
pub fn show_fault(page: &mut Page, id: &str, fault: &Fault) {
    let message = suggest::message_of(fault);
    let (first, rest) = message.split_once('\n').unwrap_or((&message, ""));
    super::headline(page, id, fault.verdict, first);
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
