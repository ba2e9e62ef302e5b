//! Gives a program its verdict on a case. Every command judges through [`Judge::case`].

pub mod batch;
mod checker;
mod dialogue;
mod entrant;
pub mod generated;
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

use std::path::Path;

use anyhow::{Context, Result};

pub use dialogue::{Line, Side};
pub use entrant::Entrant;
pub use helper::HelperProgram;
pub use judged::{Basis, Evidence, Judged, first_failure};
pub use rerun::temporary;

use crate::base::disk;
use crate::base::text::Clean;
use crate::lang::{Builder, last_words};
use crate::model::{Case, Judgement, Problem, Role, Subtask};
use crate::process::Runner;
use judged::InGroup;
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

    /// The places of the groups that a case is in; one `None` if it is in no group.
    fn groups_of(&self, case: &Case) -> Vec<Option<usize>> {
        let places = 0..self.subtasks.len();
        let own = places.filter(|&at| self.subtasks[at].cases.contains(&case.name));
        let own: Vec<_> = own.map(Some).collect();
        if own.is_empty() { vec![None] } else { own }
    }

    /// A case's judgement in each of its groups, or in none. `mark` is called once for each
    /// different set of the checker's arguments.
    fn in_each_group(
        &self,
        case: &Case,
        mut mark: impl FnMut(&'a [String]) -> Result<Mark>,
    ) -> Result<Vec<InGroup>> {
        let mut marks: Vec<(&[String], Mark)> = Vec::new();
        let mut by_group = Vec::new();
        for group in self.groups_of(case) {
            let subtask = group.map(|at| &self.subtasks[at]);
            let own = subtask.and_then(|subtask| subtask.group.checker_args.as_ref());
            let arguments = own.unwrap_or(&self.problem.settings.checker_args);
            let known = marks.iter().position(|(used, _)| used == arguments);
            if known.is_none() {
                marks.push((arguments, mark(arguments)?));
            }
            let (_, mark) = &marks[known.unwrap_or(marks.len() - 1)];
            by_group.push(InGroup { group, judgement: mark.judgement_in(subtask) });
        }
        Ok(by_group)
    }
}

/// What cannot be judged comes first, then the least credit, and a failure before a credit of 0.
fn worst(by_group: &[InGroup]) -> Judgement {
    let badness = |judgement: &Judgement| {
        (judgement.verdict.exit(), -judgement.credit, !judgement.is_partial())
    };
    let mut worst = &Judgement::ACCEPTED;
    for InGroup { judgement, .. } in by_group {
        if badness(judgement) > badness(worst) {
            worst = judgement;
        }
    }
    worst.clone()
}

/// A case's input and answer, as programs get them.
struct CaseFiles {
    input: Clean,
    answer: Option<Clean>,
}

impl CaseFiles {
    fn of(problem: &Problem, case: &Case, runner: &Runner) -> Result<Self> {
        let input = input_as_given(problem, &case.input, runner)?;
        let answer = match &case.answer {
            Some(path) => Some(Clean::new(path, runner.scratch())?),
            None => None,
        };
        Ok(Self { input, answer })
    }

    fn given<'a>(&'a self, checker_args: &'a [String]) -> Given<'a> {
        let answer = self.answer.as_ref().map(|answer| answer.path.as_path());
        Given { input: &self.input.path, answer, checker_args }
    }
}

/// The input as programs get it: clean, unless the problem asks for it raw.
pub fn input_as_given(problem: &Problem, stored: &Path, runner: &Runner) -> Result<Clean> {
    if problem.settings.raw_input == Some(true) {
        Ok(Clean::as_stored(stored))
    } else {
        Clean::new(stored, runner.scratch())
    }
}
