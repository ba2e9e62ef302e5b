//! The report of `verify` on one problem.

use super::failure;
use crate::cli::suggest::with_advice;
use crate::cli::terminal::{BAD, BOLD, DOUBTFUL, GOOD, Page};
use crate::workflow::grade::Entry;
use crate::workflow::verify::{Finding, Status};

const LABEL: usize = 13;

pub fn page(entry: &Entry, findings: &[Finding]) -> Page {
    let mut page = Page::default();
    let problem = entry.problem.as_ref().ok();
    let title = problem.and_then(|problem| problem.settings.title.as_deref());
    page.put(BOLD, &entry.id).pad(2).plain(title.unwrap_or_default()).end();
    for finding in findings {
        let (style, label) = match finding.status {
            Status::Proved => (GOOD, "proved"),
            Status::NotChecked => (DOUBTFUL, "not checked"),
            Status::Failed(_) => (BAD.bold(), "failed"),
        };
        let text = with_advice(&finding.text, finding.advice.as_ref());
        for (index, line) in super::bounded(&text).iter().enumerate() {
            page.pad(2).cell(style, if index == 0 { label } else { "" }, LABEL).line(line);
        }
    }
    for finding in findings {
        if let (Some(case), Some(problem)) = (&finding.witness, problem) {
            failure::show(page.end(), problem, case, None);
        }
    }
    page.end();
    page
}
