//! Gives a program its verdict on a case. Every command judges through [`Judge::case`].

mod batch;
mod case_files;
mod checker;
mod dialogue;
pub mod ending;
mod generated;
pub mod grade;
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
mod runnable;
pub mod scores;

use anyhow::{Context, Result};

pub use batch::Trial;
pub use case_files::input_as_given;
pub use dialogue::{Line, Side};
pub use generated::{Counterexample, Generator};
pub use grade::{Entry, Graded, Grader, no_cases, solution_of};
pub use helper::HelperProgram;
pub use judged::{Basis, Evidence, Judged, first_not_accepted, first_solution_failure};
pub use live::{LiveRun, Wrapper};
pub use rerun::temporary;
pub use runnable::Runnable;
pub use scores::GroupScore;

use crate::base::disk;
use crate::build::{Builder, last_words};
use crate::model::{Case, GroupCases, Judgement, Problem, Role};
use crate::run::Runner;
use case_files::CaseFiles;
use groups::worst;
use mark::Mark;
use run::{Given, Run};

/// A problem with its checker and interactor built.
pub struct Judge<'a> {
    pub problem: &'a Problem,
    pub checker: Option<HelperProgram<'a>>,
    pub interactor: Option<HelperProgram<'a>>,
    groups: &'a [GroupCases],
}

impl<'a> Judge<'a> {
    pub fn new(problem: &'a Problem, builder: &Builder) -> Result<Self> {
        let groups = problem.groups()?;
        let helper = |role| HelperProgram::build(problem, role, builder);
        let (checker, interactor) =
            rayon::join(|| helper(Role::Checker), || helper(Role::Interactor));
        Ok(Self { problem, checker: checker?, interactor: interactor?, groups })
    }

    pub fn case(&self, runnable: &Runnable, case: &Case) -> Judged {
        self.try_case(runnable, case).unwrap_or_else(|error| {
            let error = disk::explain(error, &std::env::temp_dir());
            Judged::unrun(case, self.groups_of(case), Judgement::cannot_judge(&error))
        })
    }

    fn try_case(&self, runnable: &Runnable, case: &Case) -> Result<Judged> {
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
            let run = self.run(&mut runner, runnable, given)?;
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
