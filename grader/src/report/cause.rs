//! What is known of a failure's cause: the failing test, a near miss, a debug build's finding.

use anyhow::Result;

use super::failure::{Listed, start_of};
use super::suggest;
use super::terminal::{BOLD, DIM, DOUBTFUL, Page};
use crate::base::text::{self, display};
use crate::compare::{self, NearMiss};
use crate::inputs::{FailingTest, Finding};
use crate::judge::{Basis, Evidence};
use crate::model::{Problem, Settings};

/// The test's own input, answer and output. Returns whether all of its output was shown.
pub fn failing_test(page: &mut Page, test: &FailingTest, lines: u64) -> Result<Listed> {
    let alone = match (test.carries_state, &test.expected, &test.actual) {
        (false, ..) => "fails, and also on its own",
        (true, Some(_), _) => "fails, but passes on its own",
        (true, None, Some(_)) => "fails, but has another output on its own",
        (true, None, None) => "crashes, but not on its own",
    };
    page.pad(2).put(BOLD, format!("test {} of {}", test.number, test.count)).pad(1).plain(alone);
    if test.carries_state {
        page.plain(": ").put(DOUBTFUL, "state is carried over from an earlier test");
    }
    page.end();

    start_of(page, "input", &test.input, lines)?;
    let mut listed = Listed::All;
    for (name, part) in [("expected", &test.expected), ("actual", &test.actual)] {
        if let Some(part) = part
            && start_of(page, name, part, lines)? == Listed::Part
        {
            listed = Listed::Part;
        }
    }
    Ok(listed)
}

pub fn near_miss(page: &mut Page, problem: &Problem, evidence: &Evidence) -> Result<()> {
    let (Basis::Difference(at), Some(answer)) = (&evidence.basis, &evidence.answer) else {
        return Ok(());
    };
    let (answer, output) = (text::open(&answer.path)?, text::open(&evidence.output)?);
    let found = compare::near_miss(problem.rule, &answer, &output, *at)?;
    let Some(NearMiss { distance, passes_with }) = found else { return Ok(()) };

    page.pad(2);
    if distance == 0.0 {
        page.put(DOUBTFUL, "these are the same number, written in two ways");
    } else {
        page.put(DOUBTFUL, format!("these numbers differ by {distance:.1e}"));
    }
    if problem.rule.tolerance.is_some() {
        // That tolerance is the statement's, so a wider one would only hide the fault.
        page.plain(format!(", which is more than the comparison allows ({})", problem.rule)).end();
    } else if let Some(error) = passes_with {
        let settings = display(&problem.folders.problem.join(Settings::FILE));
        page.end().line(format!("  if the statement allows an error, put it in {settings}:"));
        page.pad(4).put(BOLD, format!("abs_tolerance = {error:e}")).end();
        page.pad(4).put(BOLD, format!("rel_tolerance = {error:e}")).end();
    } else {
        page.plain(", but no usual tolerance would pass the rest of the output").end();
    }
    Ok(())
}

/// `lead` starts the line.
pub fn debug_page(lead: &str, finding: &Finding) -> Page {
    let mut page = Page::default();
    page.plain(lead);
    match finding {
        Finding::Stops(reason) => {
            page.put(DOUBTFUL.bold(), "a debug build stops: ");
            page.line(crate::report::bounded(reason).join("\n"));
        }
        Finding::Passes => {
            page.put(DOUBTFUL.bold(), "a debug build passes: ");
            page.line("look for undefined behaviour, or for chance in the output");
        }
        Finding::CannotBuild(fault) => {
            let message = suggest::message_of(fault);
            let first_line = message.lines().next().unwrap_or_default();
            page.put(DIM, format!("there is no debug build: {first_line}")).end();
        }
    }
    page
}
