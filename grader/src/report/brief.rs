//! The short forms of `grade`'s report, for when there are many problems.

use std::time::Duration;

use super::terminal::{BAD, Page};
use super::{headline, suggest, summary};
use crate::base::text::{clip, some_of};
use crate::judge::{Graded, first_not_accepted};

/// The IDs that did not pass, and the totals.
pub fn page(graded: &[Graded], took: Duration) -> Page {
    let mut page = Page::default();
    let failing: Vec<_> = graded.iter().filter(|problem| problem.has_failed()).collect();
    if !failing.is_empty() {
        let ids = some_of(failing.iter().map(|problem| problem.entry.id.as_str()));
        page.put(BAD, "did not pass: ").line(ids);
    }
    page.line(summary::totals(graded, took));
    page
}

/// A problem's first failure, in one line.
pub fn failure(page: &mut Page, graded: &Graded) {
    let id = &graded.entry.id;
    let (subject, message) = match (&graded.fault, first_not_accepted(&graded.cases)) {
        (Some(fault), _) => (id.clone(), suggest::message_of(fault)),
        (None, Some(case)) => (format!("{id} {}", case.name), case.judgement.reason().to_owned()),
        (None, None) => return,
    };
    let first_line = message.lines().next().unwrap_or_default();
    headline(page, &subject, graded.verdict(), &clip(first_line, 100));
}
