//! The report of `list`, as a table or as JSON.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::{column_widths, json, style, table};
use crate::base::text::{clip, millis};
use crate::cli::terminal::{BOLD, DIM, DOUBTFUL, PLAIN, Page};
use crate::workflow::list::{Listed, Status};

const HEADINGS: [&str; 7] = ["ID", "TITLE", "TIME", "MEMORY", "CASES", "CHECKED BY", "LAST RESULT"];

pub fn page(problems: &[(&str, Result<Listed>)]) -> Page {
    let mut rows = vec![HEADINGS.map(String::from)];
    rows.extend(problems.iter().map(|(id, listed)| row(id, listed.as_ref().ok())));
    let widths = column_widths(&rows);

    let mut page = Page::default();
    for (heading, width) in HEADINGS.iter().zip(widths) {
        page.cell(DIM, heading, width);
    }
    page.end();
    for ((id, listed), [_, cells @ .., _]) in problems.iter().zip(&rows[1..]) {
        page.cell(BOLD, id, widths[0]);
        match listed {
            Ok(listed) => {
                for (cell, &width) in cells.iter().zip(&widths[1..]) {
                    page.cell(PLAIN, cell, width);
                }
                show_status(&mut page, &listed.status);
            }
            Err(error) => _ = page.put(DOUBTFUL, format!("{error:#}")),
        }
        page.end();
    }
    page
}

/// The last cell is left for [`show_status`].
fn row(id: &str, listed: Option<&Listed>) -> [String; 7] {
    let Some(listed) = listed else {
        return [id, "", "", "", "", "", ""].map(String::from);
    };
    let problem = &listed.problem;
    [
        id.to_owned(),
        clip(problem.settings.title.as_deref().unwrap_or_default(), 40),
        millis(problem.limits.cpu),
        problem.limits.memory.to_string(),
        listed.case_count.to_string(),
        checked_by(listed),
        String::new(),
    ]
}

fn checked_by(listed: &Listed) -> String {
    if listed.judges.is_empty() {
        listed.problem.rule.to_string()
    } else {
        listed.judges.join(", ")
    }
}

fn show_status(page: &mut Page, status: &Status) {
    match status {
        Status::NoSolution => _ = page.put(DOUBTFUL, "no solution yet"),
        Status::NotStarted => _ = page.put(DIM, "not started"),
        Status::NotGraded => {}
        Status::Graded { last, has_changed } => {
            page.cell(style(last.verdict), &last.verdict.to_string(), 4).pad(2);
            if let Some(score) = last.score {
                page.plain(table::points(score.earned, score.most)).pad(2);
            }
            if *has_changed {
                page.put(DOUBTFUL, "changed since");
            }
        }
    }
}

#[derive(Default, Serialize)]
struct Problem<'a> {
    id: &'a str,
    verdict: Option<String>,
    score: Option<Value>,
    max_score: Option<Value>,
    changed: Option<bool>,
    started: Option<bool>,
    title: Option<&'a str>,
    url: Option<&'a str>,
    time_limit_ms: Option<u128>,
    memory_limit_mib: Option<u64>,
    case_count: Option<usize>,
    checked_by: Option<String>,
    message: Option<String>,
}

pub fn print_json(problems: &[(&str, Result<Listed>)]) -> Result<()> {
    let problems = problems.iter().map(|(id, listed)| match listed {
        Ok(listed) => as_json(listed),
        Err(error) => Problem { id, message: Some(format!("{error:#}")), ..Problem::default() },
    });
    json::print_report(problems.collect())
}

fn as_json(listed: &Listed) -> Problem<'_> {
    let problem = &listed.problem;
    let mut json = Problem {
        id: &problem.id,
        started: Some(!matches!(listed.status, Status::NoSolution | Status::NotStarted)),
        title: problem.settings.title.as_deref(),
        url: problem.settings.url.as_deref(),
        time_limit_ms: Some(problem.limits.cpu.as_millis()),
        memory_limit_mib: Some(problem.limits.memory.0 >> 20),
        case_count: Some(listed.case_count),
        checked_by: Some(checked_by(listed)),
        ..Problem::default()
    };
    if let Status::Graded { last, has_changed } = &listed.status {
        json.verdict = Some(last.verdict.to_string());
        json.score = last.score.map(|score| json::number(score.earned));
        json.max_score = last.score.map(|score| json::number(score.most));
        json.changed = Some(*has_changed);
    }
    json
}
