//! What is known of a problem without building or running anything.

use anyhow::Result;

use super::Grader;
use crate::model::{Problem, Role};

pub struct Listed {
    pub problem: Problem,
    pub case_count: usize,
    /// The files of its interactor and checker.
    pub judges: Vec<String>,
    pub has_solution: bool,
}

pub fn describe(grader: &Grader, id: &str) -> Result<Listed> {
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
    let has_solution = problem.solution.clone()?.is_some();
    Ok(Listed { problem, case_count, judges, has_solution })
}
