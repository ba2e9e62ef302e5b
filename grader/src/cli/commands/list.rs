use anyhow::Result;

use super::options::Several;
use crate::base::text::{clip, millis};
use crate::cli::report::summary::column_widths;
use crate::cli::suggest;
use crate::cli::terminal::{self, BOLD, DIM, DOUBTFUL, PLAIN, Page};
use crate::load::problem::{Problem, Role};
use crate::load::workspace::Workspace;
use crate::model::verdict::Exit;

/// Show the problems, with their limits, cases and how each is checked
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader list
  grader list 'cf1873*'")]
pub struct Args {
    #[command(flatten)]
    problems: Several,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let ids = match &self.problems.ids[..] {
            [] => workspace.ids()?,
            words => workspace.select(words)?.into_iter().map(|choice| choice.id).collect(),
        };
        if ids.is_empty() {
            let new = suggest::command("new", &["ID"], &workspace.flags);
            terminal::say(format!("no problems yet: `{new}` adds one"))?;
            return Ok(Exit::Success);
        }
        let mut rows =
            vec![["ID", "TITLE", "TIME", "MEMORY", "CASES", "CHECKED BY"].map(String::from)];
        let mut remarks = vec![String::new()];
        for id in ids {
            let (row, remark) = describe(workspace, &id).unwrap_or_else(|error| {
                let mut row: [String; 6] = Default::default();
                row[0] = id;
                (row, format!("{error:#}"))
            });
            rows.push(row);
            remarks.push(remark);
        }
        let widths = column_widths(&rows);
        let mut page = Page::default();
        for (index, (row, remark)) in rows.iter().zip(remarks).enumerate() {
            let filled = if row[2].is_empty() { 1 } else { row.len() };
            for (column, cell) in row[..filled].iter().enumerate() {
                let style = if index == 0 {
                    DIM
                } else if column == 0 {
                    BOLD
                } else {
                    PLAIN
                };
                page.cell(style, cell, widths[column]);
            }
            page.put(DOUBTFUL, remark).end();
        }
        page.print()?;
        Ok(Exit::Success)
    }
}

fn describe(workspace: &Workspace, id: &str) -> Result<([String; 6], String)> {
    let problem = Problem::load(workspace, id)?;
    let config = &problem.config;
    let mut judges = Vec::new();
    for role in [Role::Interactor, Role::Checker] {
        let file = problem.helper(role)?;
        judges.extend(file.and_then(|file| Some(file.file_name()?.to_string_lossy().into_owned())));
    }
    let row = [
        id.to_owned(),
        clip(config.title.as_deref().unwrap_or_default(), 40),
        millis(config.limits.cpu),
        config.limits.memory.to_string(),
        problem.cases()?.len().to_string(),
        if judges.is_empty() { config.rule.to_string() } else { judges.join(", ") },
    ];
    Ok((row, if problem.solution().is_none() { "no solution yet" } else { "" }.into()))
}
