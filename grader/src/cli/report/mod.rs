//! Shows results. Nothing here decides a verdict or runs a program.

mod align;
pub mod diff;
mod excerpt;
pub mod failure;
pub mod json;
pub mod proof;
mod side_by_side;
pub mod summary;

use anstyle::Style;

use crate::base::text::clip;
use crate::cli::terminal::{BAD, DIM, DOUBTFUL, GOOD, Page};
use crate::model::verdict::{Exit, Verdict};

const MESSAGE_LINES: usize = 24;

pub fn style(verdict: Verdict) -> Style {
    match verdict.exit() {
        _ if verdict == Verdict::Skip => DIM,
        Exit::Success => GOOD.bold(),
        Exit::SolutionFailed => BAD.bold(),
        Exit::CannotJudge => DOUBTFUL.bold(),
    }
}

/// The lines of a message of any size, cut to fit a screen.
fn bounded(message: &str) -> Vec<String> {
    let mut lines: Vec<_> =
        message.lines().take(MESSAGE_LINES + 1).map(|line| clip(line, 400)).collect();
    if let Some(last) = lines.get_mut(MESSAGE_LINES) {
        *last = "…".into();
    }
    lines
}

/// `SUBJECT: VERDICT, message`.
pub fn headline(page: &mut Page, subject: &str, verdict: Verdict, message: &str) {
    page.put(Style::new().bold(), subject).plain(": ").put(style(verdict), verdict.to_string());
    page.plain(", ").line(bounded(message).join("\n"));
}
