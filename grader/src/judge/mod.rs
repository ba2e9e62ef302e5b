//! Gives a program its verdict on a case. Every command judges through [`Judge::case`].

pub mod batch;
mod checker;
mod dialogue;
mod entrant;
pub mod generated;
mod helper;
mod judged;
pub mod live;
mod named_files;
mod protocol;

use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub use dialogue::{Line, Side};
pub use entrant::Entrant;
pub use helper::HelperProgram;
pub use judged::{Basis, Evidence, Judged, first_failure};

use crate::base::disk;
use crate::base::text::{self, Clean};
use crate::check;
use crate::lang::Builder;
use crate::model::{Case, Judgement, Problem, Role, Verdict};
use crate::process::{Outcome, Runner, Usage};
use checker::Files;
use dialogue::{Transcript, run_dialogue};

/// A problem with its checker and interactor built.
pub struct Judge<'a> {
    pub problem: &'a Problem,
    pub checker: Option<HelperProgram<'a>>,
    pub interactor: Option<HelperProgram<'a>>,
}

/// A program's run on a case, judged.
struct Run {
    outcome: Outcome,
    output: NamedTempFile,
    judgement: Judgement,
    basis: Basis,
}

impl<'a> Judge<'a> {
    pub fn new(problem: &'a Problem, builder: &Builder) -> Result<Self> {
        let helper = |role| HelperProgram::build(problem, role, builder);
        let (checker, interactor) =
            rayon::join(|| helper(Role::Checker), || helper(Role::Interactor));
        Ok(Self { problem, checker: checker?, interactor: interactor? })
    }

    pub fn case(&self, entrant: &Entrant, case: &Case) -> Judged {
        self.try_case(entrant, case).unwrap_or_else(|error| Judged {
            name: case.name.clone(),
            judgement: Judgement::cannot_judge(&disk::explain(error, &std::env::temp_dir())),
            usage: Usage::default(),
            cleaned: Vec::new(),
            evidence: None,
        })
    }

    fn try_case(&self, entrant: &Entrant, case: &Case) -> Result<Judged> {
        let mut runner = Runner::take()?;
        let input = input_as_given(self.problem, &case.input, &runner)?;
        let answer = match &case.answer {
            Some(path) => Some(Clean::new(path, runner.scratch())?),
            None => None,
        };
        let answer_path = answer.as_ref().map(|answer| answer.path.as_path());

        let Run { outcome, output, judgement, basis } = match &self.interactor {
            Some(interactor) => {
                self.with_dialogue(&mut runner, entrant, interactor, &input.path, answer_path)?
            }
            None => self.with_files(&mut runner, entrant, &input.path, answer_path)?,
        };

        let cleaned = input.changes.clone();
        let mut evidence = None;
        if !judgement.is_accepted() {
            // A program that could not write its output is not to blame.
            disk::ensure_room(&std::env::temp_dir())?;
            let (output, stderr) = (output.into_temp_path(), outcome.stderr.tail());
            let generated = Vec::new();
            evidence = Some(Box::new(Evidence { input, answer, output, stderr, basis, generated }));
        }
        Ok(Judged { name: case.name.clone(), judgement, usage: outcome.usage, cleaned, evidence })
    }

    fn with_files(
        &self,
        runner: &mut Runner,
        entrant: &Entrant,
        input: &Path,
        answer: Option<&Path>,
    ) -> Result<Run> {
        let attempt = entrant.solve(runner, &self.problem.settings, input)?;
        let (judgement, basis) = match (attempt.failure, &self.checker, answer) {
            (Some(failure), ..) => (failure, Basis::Run),
            (None, Some(checker), _) => {
                let files = Files { input, output: attempt.output.path(), answer };
                (checker.check(runner, files)?, Basis::Checker)
            }
            (None, None, Some(answer)) => self.compare(answer, &attempt.output)?,
            (None, None, None) => {
                let reason = "the case has no answer, and the problem has no checker";
                (Judgement::failed(Verdict::Unchecked, reason), Basis::Run)
            }
        };
        Ok(Run { outcome: attempt.outcome, output: attempt.output, judgement, basis })
    }

    fn compare(&self, answer: &Path, output: &NamedTempFile) -> Result<(Judgement, Basis)> {
        let found = check::compare_files(self.problem.rule, &text::open(answer)?, output.as_file());
        Ok(match found.context("cannot compare the output")? {
            Some((at, reason)) => (Judgement::failed(Verdict::Wa, reason), Basis::Difference(at)),
            None => (Judgement::ACCEPTED, Basis::Run),
        })
    }

    fn with_dialogue(
        &self,
        runner: &mut Runner,
        entrant: &Entrant,
        interactor: &HelperProgram,
        input: &Path,
        answer: Option<&Path>,
    ) -> Result<Run> {
        let result = runner.scratch_file()?;
        let files = Files { input, output: result.path(), answer };
        let mut transcript = Transcript::default();
        let mut record = |speaker, words: &[u8]| transcript.record(speaker, words);
        let (outcome, mut judgement) =
            run_dialogue(runner, entrant, interactor, files, &mut record)?;
        if let Some(checker) = &self.checker
            && judgement.is_accepted()
        {
            judgement = checker.check(runner, files)?;
        }
        let basis = Basis::Dialogue(transcript.into_lines());
        Ok(Run { outcome, output: result, judgement, basis })
    }

    /// The checker's judgement of a case's own answer, where there are both.
    pub fn check_answer(&self, case: &Case) -> Option<Judgement> {
        // After a dialogue the checker reads the interactor's result, which is no answer.
        let checker = self.checker.as_ref().filter(|_| self.interactor.is_none())?;
        let stored_answer = case.answer.as_ref()?;
        let check = || {
            let mut runner = Runner::take()?;
            let input = input_as_given(self.problem, &case.input, &runner)?;
            let answer = Clean::new(stored_answer, runner.scratch())?;
            let files =
                Files { input: &input.path, output: &answer.path, answer: Some(&answer.path) };
            checker.check(&mut runner, files)
        };
        Some(check().unwrap_or_else(|error| Judgement::cannot_judge(&error)))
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
