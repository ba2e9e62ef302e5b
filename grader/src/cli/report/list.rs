//! The report of `list`.

use anyhow::Result;

use super::column_widths;
use crate::base::text::{clip, millis};
use crate::cli::terminal::{BOLD, DIM, DOUBTFUL, PLAIN, Page};
use crate::workflow::list::Listed;

const HEADINGS: [&str; 6] = ["ID", "TITLE", "TIME", "MEMORY", "CASES", "CHECKED BY"];

pub fn page(problems: &[(&str, Result<Listed>)]) -> Page {
    let mut rows = vec![HEADINGS.map(String::from)];
    rows.extend(problems.iter().map(|(id, listed)| row(id, listed.as_ref().ok())));
    let widths = column_widths(&rows);

    let mut page = Page::default();
    for (heading, width) in HEADINGS.iter().zip(widths) {
        page.cell(DIM, heading, width);
    }
    page.end();
    for ((id, listed), row) in problems.iter().zip(&rows[1..]) {
        page.cell(BOLD, id, widths[0]);
        match listed {
            Ok(listed) => {
                for (cell, width) in row.iter().zip(widths).skip(1) {
                    page.cell(PLAIN, cell, width);
                }
                if !listed.has_solution {
                    page.put(DOUBTFUL, "no solution yet");
                }
            }
            Err(error) => _ = page.put(DOUBTFUL, format!("{error:#}")),
        }
        page.end();
    }
    page
}

fn row(id: &str, listed: Option<&Listed>) -> [String; 6] {
    let Some(Listed { problem, case_count, judges, .. }) = listed else {
        return [id, "", "", "", "", ""].map(String::from);
    };
    [
        id.to_owned(),
        clip(problem.settings.title.as_deref().unwrap_or_default(), 40),
        millis(problem.limits.cpu),
        problem.limits.memory.to_string(),
        case_count.to_string(),
        if judges.is_empty() { problem.rule.to_string() } else { judges.join(", ") },
    ]
}
