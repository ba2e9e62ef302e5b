//! Shows results. Nothing here decides a verdict or runs a program.

mod align;
pub mod diff;
mod excerpt;
pub mod failure;
pub mod json;
mod side_by_side;
pub mod summary;

use anstyle::Style;

use crate::terminal::{BAD, DIM, DOUBTFUL, GOOD, Page};
use crate::text::clip;
use crate::verdict::{Exit, Verdict};

pub fn style(verdict: Verdict) -> Style {
    match verdict.exit() {
        _ if verdict == Verdict::Skip => DIM,
        Exit::Success => GOOD.bold(),
        Exit::SolutionFailed => BAD.bold(),
        Exit::CannotJudge => DOUBTFUL.bold(),
    }
}

/// `SUBJECT: VERDICT, message`, with a message of any size cut to fit a screen.
pub fn headline(page: &mut Page, subject: &str, verdict: Verdict, message: &str) {
    const LINES: usize = 24;
    let mut lines: Vec<_> = message.lines().take(LINES + 1).map(|line| clip(line, 400)).collect();
    if let Some(last) = lines.get_mut(LINES) {
        *last = "…".into();
    }
    page.put(Style::new().bold(), subject).plain(": ").put(style(verdict), verdict.to_string());
    page.plain(if message.is_empty() { "" } else { ", " }).line(lines.join("\n"));
}
