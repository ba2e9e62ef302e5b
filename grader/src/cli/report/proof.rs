//! The report of `verify` on one problem.

use super::failure;
use crate::cli::terminal::{BAD, BOLD, DOUBTFUL, GOOD, Page};
use crate::judge::batch::Entry;
use crate::workflow::verify::Finding;

const LABEL: usize = 13;

pub fn page(entry: &Entry, findings: &[Finding]) -> Page {
    let mut page = Page::default();
    let problem = entry.problem.as_ref().ok();
    let title = problem.and_then(|problem| problem.config.title.as_deref());
    page.put(BOLD, &entry.id).pad(2).plain(title.unwrap_or_default()).end();
    for finding in findings {
        let (style, label, text) = match finding {
            Finding::Proved(text) => (GOOD, "proved", text),
            Finding::Open(text) => (DOUBTFUL, "not checked", text),
            Finding::Failed(_, text, _) => (BAD.bold(), "failed", text),
        };
        for (index, line) in super::bounded(text).iter().enumerate() {
            page.pad(2).cell(style, if index == 0 { label } else { "" }, LABEL).line(line);
        }
    }
    for finding in findings {
        if let (Finding::Failed(_, _, Some(case)), Some(problem)) = (finding, problem) {
            failure::show(page.end(), problem, case);
        }
    }
    page.end();
    page
}
