//! Gives a program its verdict on a case. Every command judges through [`Judge::case`].

pub mod batch;
mod case_files;
mod checker;
mod dialogue;
mod entrant;
pub mod generated;
mod groups;
mod helper;
mod judged;
pub mod live;
pub mod making;
mod mark;
mod named_files;
mod probe;
mod protocol;
mod rerun;
mod run;
pub mod scores;
pub mod under;

use anyhow::{Context, Result};

pub use case_files::input_as_given;
pub use dialogue::{Line, Side};
pub use entrant::Entrant;
pub use helper::HelperProgram;
pub use judged::{Basis, Evidence, Judged, first_not_accepted, first_solution_failure};
pub use rerun::temporary;

use crate::base::disk;
use crate::lang::{Builder, last_words};
use crate::model::{Case, Judgement, Problem, Role, Subtask};
use crate::process::Runner;
use case_files::CaseFiles;
use groups::worst;
use mark::Mark;
use run::{Given, Run};

/// A problem with its checker and interactor built.
pub struct Judge<'a> {
    pub problem: &'a Problem,
    pub checker: Option<HelperProgram<'a>>,
    pub interactor: Option<HelperProgram<'a>>,
    subtasks: &'a [Subtask],
}

impl<'a> Judge<'a> {
    pub fn new(problem: &'a Problem, builder: &Builder) -> Result<Self> {
        let subtasks = problem.subtasks()?;
        let helper = |role| HelperProgram::build(problem, role, builder);
        let (checker, interactor) =
            rayon::join(|| helper(Role::Checker), || helper(Role::Interactor));
        Ok(Self { problem, checker: checker?, interactor: interactor?, subtasks })
    }

    pub fn case(&self, entrant: &Entrant, case: &Case) -> Judged {
        self.try_case(entrant, case).unwrap_or_else(|error| {
            let error = disk::explain(error, &std::env::temp_dir());
            Judged::unrun(case, self.groups_of(case), Judgement::cannot_judge(&error))
        })
    }

    fn try_case(&self, entrant: &Entrant, case: &Case) -> Result<Judged> {
        let mut runner = Runner::take()?;
        let files = CaseFiles::of(self.problem, case, &runner)?;

        // The solution runs once, unless the checker's arguments can change how its run goes.
        let runs_once = self.interactor.is_none() && self.passes() == 1;
        let mut kept: Option<Run> = None;
        let by_group = self.in_each_group(case, |checker_args| {
            let given = files.given(checker_args);
            if runs_once && let Some(run) = &kept {
                return self.mark_again(&mut runner, run, given);
            }
            let run = self.run(&mut runner, entrant, given)?;
            let mark = run.mark.clone();
            // The report shows the first run that fell short.
            if kept.as_ref().is_none_or(|earlier| earlier.mark.is_full()) {
                kept = Some(run);
            }
            Ok(mark)
        })?;
        let Run { outcome, output, basis, .. } = kept.context("the case was not run")?;

        let judgement = worst(&by_group);
        let cleaned = files.input.changes.clone();
        let mut evidence = None;
        if !judgement.is_accepted() {
            // A program that could not write its output is not to blame.
            disk::ensure_room(&std::env::temp_dir())?;
            let CaseFiles { input, answer } = files;
            let (output, generated) = (output.into_temp_path(), Vec::new());
            evidence = Some(Box::new(Evidence { input, answer, output, basis, generated }));
        }
        Ok(Judged {
            name: case.name.clone(),
            judgement,
            by_group,
            usage: outcome.usage,
            cleaned,
            stderr: last_words(&outcome),
            stderr_length: outcome.stderr.length,
            evidence,
        })
    }

    /// The mark of a run's output under other arguments.
    fn mark_again(&self, runner: &mut Runner, run: &Run, given: Given) -> Result<Mark> {
        let Basis::Checker = run.basis else { return Ok(run.mark.clone()) };
        let feedback = tempfile::tempdir_in(runner.scratch())?;
        self.check_output(runner, given.question(feedback.path()), run.output.path())
    }
}
