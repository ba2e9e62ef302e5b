//! Gives a program its verdict on a case. Every command judges through [`Judge::case`].

pub mod batch;
mod dialogue;
pub mod generated;
mod helper;
mod solve;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

pub use dialogue::{Line, Speaker};
pub use helper::Helper;
pub use solve::Entrant;

use crate::base::text::{self, Clean};
use crate::check::{self, Difference};
use crate::lang::{Builder, Manifest};
use crate::load::problem::{Case, Problem, Role};
use crate::model::verdict::{Fault, Verdict};
use crate::process::{Runner, Usage};

pub struct Judged {
    pub name: String,
    pub verdict: Verdict,
    pub message: Option<String>,
    pub usage: Usage,
    /// How the stored input differed from what the solution got.
    pub cleaned: Vec<&'static str>,
    /// Only for a case that ran and is not AC.
    pub evidence: Option<Box<Evidence>>,
}

/// What a report needs to explain a case. Its temporary files last as long as it does.
pub struct Evidence {
    pub input: Clean,
    pub answer: Option<Clean>,
    pub output: TempPath,
    pub stderr: String,
    pub basis: Basis,
    /// The case's own files, if it was generated.
    generated: Vec<TempPath>,
}

/// What the verdict rests on.
pub enum Basis {
    /// How the program ended, or that nothing could check it.
    Run,
    Difference(Difference),
    Checker,
    Dialogue(Vec<Line>),
}

/// A problem with its checker and interactor built.
pub struct Judge<'a> {
    pub problem: &'a Problem,
    pub checker: Option<Helper<'a>>,
    pub interactor: Option<Helper<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(problem: &'a Problem, builder: &Builder) -> Result<Self> {
        let helper = |role| Helper::build(problem, role, builder);
        let (checker, interactor) =
            rayon::join(|| helper(Role::Checker), || helper(Role::Interactor));
        Ok(Self { problem, checker: checker?, interactor: interactor? })
    }

    /// Whether an output can be judged with no answer.
    pub fn needs_no_answer(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    /// The checker's verdict on a case's own answer, where there are both.
    pub fn check_answer(&self, case: &Case) -> Option<Result<(), Fault>> {
        // After a dialogue the checker reads the interactor's result, which is no answer.
        let checker = self.checker.as_ref().filter(|_| self.interactor.is_none())?;
        case.answer.as_ref().map(|answer| {
            let mut runner = Runner::take()?;
            let input = input_as_given(self.problem, &case.input, &runner)?;
            let answer = Clean::new(answer, runner.scratch())?;
            checker.check(&mut runner, &input.path, &answer.path, Some(&answer.path))
        })
    }

    pub fn case(&self, entrant: &Entrant, case: &Case) -> Judged {
        let mut judged = Judged {
            name: case.name.clone(),
            verdict: Verdict::Ac,
            message: None,
            usage: Usage::default(),
            cleaned: Vec::new(),
            evidence: None,
        };
        if let Err(fault) = self.run_and_check(entrant, case, &mut judged) {
            (judged.verdict, judged.message) = (fault.verdict, Some(fault.message));
        }
        judged
    }

    fn run_and_check(
        &self,
        entrant: &Entrant,
        case: &Case,
        judged: &mut Judged,
    ) -> Result<(), Fault> {
        let mut runner = Runner::take()?;
        let input = input_as_given(self.problem, &case.input, &runner)?;
        let answer = case.answer.as_ref().map(|path| Clean::new(path, runner.scratch()));
        let answer = answer.transpose()?;
        let answer_path = answer.as_ref().map(|answer| answer.path.as_path());
        judged.cleaned.clone_from(&input.changes);

        let (attempt, mut basis) = match &self.interactor {
            Some(interactor) => {
                dialogue::hold(&mut runner, entrant, interactor, &input.path, answer_path)?
            }
            None => (entrant.solve(&mut runner, &self.problem.config, &input.path)?, Basis::Run),
        };
        judged.usage = attempt.outcome.usage;
        let output = attempt.output;
        let verdict = match (attempt.fault, &self.checker, answer_path) {
            (Some(fault), ..) => Err(fault),
            (None, Some(checker), _) => {
                if let Basis::Run = basis {
                    basis = Basis::Checker;
                }
                checker.check(&mut runner, &input.path, output.path(), answer_path)
            }
            (None, None, _) if self.interactor.is_some() => Ok(()),
            (None, None, None) => Err(Fault::new(
                Verdict::Unchecked,
                "the case has no answer, and the problem has no checker",
            )),
            (None, None, Some(answer)) => {
                let rule = self.problem.config.rule;
                let found = check::compare_files(rule, &text::open(answer)?, output.as_file());
                found.context("cannot compare the output")?.map_or(Ok(()), |(found, message)| {
                    basis = Basis::Difference(found);
                    Err(Fault::new(Verdict::Wa, message))
                })
            }
        };
        if verdict.is_err() {
            // A program that could not write its output is not to blame.
            has_room(&runner)
                .context("the temporary folder is full; make room, or name another in $TMPDIR")?;
            let (output, stderr) = (output.into_temp_path(), attempt.outcome.stderr.tail());
            let evidence = Evidence { input, answer, output, stderr, basis, generated: Vec::new() };
            judged.evidence = Some(Box::new(evidence));
        }
        verdict
    }
}

fn has_room(runner: &Runner) -> std::io::Result<()> {
    tempfile::tempfile_in(runner.scratch())?.write_all(&[0; 4096])
}

/// The input as programs get it: clean, unless the problem asks for it raw.
pub fn input_as_given(problem: &Problem, stored: &Path, runner: &Runner) -> Result<Clean> {
    match problem.config.raw_input {
        true => Ok(Clean::as_stored(stored)),
        false => Clean::new(stored, runner.scratch()),
    }
}

/// The file to judge: the one given in place of the solution, else the solution.
pub fn source(problem: &Problem, instead: Option<&PathBuf>) -> Result<PathBuf, Fault> {
    instead.cloned().or_else(|| problem.solution()).ok_or_else(|| {
        let file = text::shown(&problem.package.join("src/main.rs"));
        Fault::new(Verdict::Skip, format!("no solution yet: {file} is missing"))
    })
}

/// The manifest by which a problem's Rust solutions are built.
pub fn manifest(problem: &Problem, builder: &Builder) -> Result<Manifest> {
    Manifest::of(&problem.package, &builder.workspace.root)
}
