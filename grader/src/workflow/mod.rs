//! The work of each command, a file or folder each. It returns values, and prints nothing.

pub mod add;
pub mod cause;
pub mod copy;
pub mod diff;
pub mod grade;
pub mod history;
pub mod import;
pub mod list;
pub mod listen;
pub mod new;
pub mod open;
pub mod run;
mod shrink;
pub mod stress;
pub mod verify;
pub mod watch;

use anyhow::Result;

use crate::base::observer::Observer;
use crate::base::text::shown;
use crate::judge::Judged;
use crate::judge::batch::{self, Trial};
use crate::lang::Builder;
use crate::load::Workspace;
use crate::model::{Advice, Fault, Options, Problem, Source, Verdict};

/// What every workflow works with.
pub struct Grader<'a> {
    pub workspace: &'a Workspace,
    pub options: Options,
    pub builder: Builder<'a>,
    pub observer: &'a dyn Observer,
}

impl<'a> Grader<'a> {
    pub fn new(workspace: &'a Workspace, options: Options, observer: &'a dyn Observer) -> Self {
        Self { workspace, options, builder: workspace.builder(), observer }
    }

    pub fn problem(&self, id: &str) -> Result<Problem> {
        let problem = self.workspace.problem(id, &self.options)?;
        for warning in &problem.warnings {
            self.observer.warn(warning);
        }
        if let Ok(Some(solution)) = &problem.solution {
            for other in &solution.passed_over {
                let (graded, other) = (shown(&solution.file), shown(other));
                self.observer.warn(&format!("{graded} is graded, and not {other}"));
            }
        }
        Ok(problem)
    }

    /// [`batch::run`], with its progress shown.
    fn run_trials(&self, trials: &[Trial]) -> Vec<Vec<Judged>> {
        let total = trials.iter().map(|trial| trial.cases.len() as u64).sum();
        let progress = self.observer.progress("grading", total);
        batch::run(trials, || progress.step())
    }
}

/// The problem's solution. The fault is SKIP if there is none yet.
fn solution_of(problem: &Problem) -> Result<Source, Fault> {
    problem.solution.clone()?.ok_or_else(|| {
        let file = shown(&problem.folders.rust_solution());
        Fault::new(Verdict::Skip, format!("no solution yet: {file} is missing"))
    })
}

fn no_cases(problem: &Problem) -> Fault {
    Fault::new(Verdict::Skip, "no cases yet").with(Advice::AddCase { id: problem.id.clone() })
}
