//! What is known of a problem without building or running anything.

use anyhow::Result;
use rayon::prelude::*;

use super::Grader;
use super::history::{self, LastResult};
use crate::model::{Problem, Role};

pub struct Listed {
    pub problem: Problem,
    pub case_count: usize,
    /// The files of its interactor and checker.
    pub judges: Vec<String>,
    pub status: Status,
}

pub enum Status {
    NoSolution,
    NotStarted,
    NotGraded,
    Graded { last: LastResult, has_changed: bool },
}

pub fn list<'a>(grader: &Grader, ids: &'a [String]) -> Vec<(&'a str, Result<Listed>)> {
    ids.par_iter().map(|id| (id.as_str(), describe(grader, id))).collect()
}

fn describe(grader: &Grader, id: &str) -> Result<Listed> {
    let problem = grader.problem(id)?;
    let mut judges = Vec::new();
    for role in [Role::Interactor, Role::Checker] {
        if let Some(helper) = problem.helper(role)? {
            let file = &helper.source.file;
            let file = file.strip_prefix(&problem.folders.problem).unwrap_or(file);
            judges.push(file.to_string_lossy().into_owned());
        }
    }
    let case_count = problem.cases()?.len();
    let status = status(grader, &problem)?;
    Ok(Listed { problem, case_count, judges, status })
}

fn status(grader: &Grader, problem: &Problem) -> Result<Status> {
    let Some(solution) = problem.solution.clone()? else { return Ok(Status::NoSolution) };
    if solution.is_untouched {
        return Ok(Status::NotStarted);
    }
    let Some(last) = history::last_result(grader, &problem.id) else {
        return Ok(Status::NotGraded);
    };
    let has_changed = last.is_out_of_date(grader, problem);
    Ok(Status::Graded { last, has_changed })
}
