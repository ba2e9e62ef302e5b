//! `list`: shows where each problem stands, as a table or as JSON.

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use super::options::{Several, plain_grader};
use crate::base::text::{clip, millis};
use crate::contest::{self, LastResult};
use crate::judge::Grader;
use crate::model::{Exit, Problem, Role};
use crate::report::terminal::{self, BOLD, DIM, DOUBTFUL, PLAIN, Page};
use crate::report::{column_widths, json, style, suggest, summary};
use crate::workspace::Workspace;

const HEADINGS: [&str; 7] = ["ID", "TITLE", "TIME", "MEMORY", "CASES", "CHECKED BY", "LAST RESULT"];

/// Show the problems, with their limits, cases and last results
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader list
  grader list 'cf1873*' --json")]
#[command(mut_arg("ids", |ids| ids.help("IDs, folders or patterns [default: all]")))]
pub struct Args {
    #[command(flatten)]
    problems: Several,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let ids = match &self.problems.ids[..] {
            [] => workspace.ids()?,
            words => workspace.select(words)?.into_iter().map(|choice| choice.id).collect(),
        };
        let grader = plain_grader(workspace);
        let listed: Vec<_> =
            ids.par_iter().map(|id| (id.as_str(), describe(&grader, id))).collect();
        if self.json {
            print_json(&listed)?;
        } else if listed.is_empty() {
            let new = suggest::command("new", &["ID"], &[]);
            terminal::say(format!("no problems yet: `{new}` adds one"))?;
        } else {
            page(&listed).print()?;
        }
        Ok(Exit::Success)
    }
}

/// What is known of a problem without building or running anything.
struct Listed {
    problem: Problem,
    case_count: usize,
    /// The files of its interactor and checker.
    judges: Vec<String>,
    standing: Standing,
}

enum Standing {
    NoSolution,
    NotStarted,
    NotGraded,
    Graded { last: LastResult, has_changed: bool },
}

fn describe(grader: &Grader, id: &str) -> Result<Listed> {
    let problem = grader.problem(id)?;
    let mut judges = Vec::new();
    for role in [Role::Interactor, Role::Checker] {
        if let Some(helper) = problem.helper(role)? {
            let file = &helper.source.file;
            let file = file.strip_prefix(&problem.folders.problem).unwrap_or(file);
            judges.push(crate::base::files::slashed(file));
        }
    }
    let case_count = problem.cases()?.len();
    let standing = standing(grader, &problem)?;
    Ok(Listed { problem, case_count, judges, standing })
}

fn standing(grader: &Grader, problem: &Problem) -> Result<Standing> {
    let Some(solution) = problem.solution.clone()? else { return Ok(Standing::NoSolution) };
    if solution.is_untouched {
        return Ok(Standing::NotStarted);
    }
    let Some(last) = contest::last_result(grader, &problem.id) else {
        return Ok(Standing::NotGraded);
    };
    let has_changed = last.is_out_of_date(grader, problem);
    Ok(Standing::Graded { last, has_changed })
}

fn page(problems: &[(&str, Result<Listed>)]) -> Page {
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
                show_standing(&mut page, &listed.standing);
            }
            Err(error) => _ = page.put(DOUBTFUL, format!("{error:#}")),
        }
        page.end();
    }
    page
}

/// The last cell is left for [`show_standing`].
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

fn show_standing(page: &mut Page, standing: &Standing) {
    match standing {
        Standing::NoSolution => _ = page.put(DOUBTFUL, "no solution yet"),
        Standing::NotStarted => _ = page.put(DIM, "not started"),
        Standing::NotGraded => {}
        Standing::Graded { last, has_changed } => {
            page.cell(style(last.verdict), &last.verdict.to_string(), 4).pad(2);
            if let Some(score) = last.score {
                page.plain(summary::points(score.earned, score.most)).pad(2);
            }
            if *has_changed {
                page.put(DOUBTFUL, "changed since");
            }
        }
    }
}

#[derive(Default, Serialize)]
struct Json<'a> {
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

fn print_json(problems: &[(&str, Result<Listed>)]) -> Result<()> {
    let problems = problems.iter().map(|(id, listed)| match listed {
        Ok(listed) => as_json(listed),
        Err(error) => Json { id, message: Some(format!("{error:#}")), ..Json::default() },
    });
    json::print_report(problems.collect())
}

fn as_json(listed: &Listed) -> Json<'_> {
    let problem = &listed.problem;
    let mut json = Json {
        id: &problem.id,
        started: Some(!matches!(listed.standing, Standing::NoSolution | Standing::NotStarted)),
        title: problem.settings.title.as_deref(),
        url: problem.settings.url.as_deref(),
        time_limit_ms: Some(problem.limits.cpu.as_millis()),
        memory_limit_mib: Some(problem.limits.memory.0 >> 20),
        case_count: Some(listed.case_count),
        checked_by: Some(checked_by(listed)),
        ..Json::default()
    };
    if let Standing::Graded { last, has_changed } = &listed.standing {
        json.verdict = Some(last.verdict.to_string());
        json.score = last.score.map(|score| json::number(score.earned));
        json.max_score = last.score.map(|score| json::number(score.most));
        json.changed = Some(*has_changed);
    }
    json
}
