//! Cases that a generator makes, and the solution's verdict on them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempPath;

use super::{HelperProgram, Judge, Judged, Runnable};
use crate::build::Builder;
use crate::model::{Advice, Case, Exit, Fault, Role};
use crate::run::Runner;

/// A problem's generator, with the helpers that turn its inputs into cases.
pub struct Generator<'a> {
    judge: &'a Judge<'a>,
    generator: HelperProgram<'a>,
    pub validator: Option<HelperProgram<'a>>,
    reference: Option<HelperProgram<'a>>,
}

/// A generated case that the solution failed.
pub struct Counterexample {
    /// Its files last as long as the evidence does.
    pub case: Case,
    pub judged: Judged,
}

impl<'a> Generator<'a> {
    /// Fails without a generator, or without a means to judge its inputs.
    pub fn new(judge: &'a Judge<'a>, builder: &Builder) -> Result<Self> {
        let problem = judge.problem;
        let build = |role| HelperProgram::build(problem, role, builder);
        let (generator, (validator, reference)) = rayon::join(
            || build(Role::Generator),
            || rayon::join(|| build(Role::Validator), || build(Role::Reference)),
        );
        let (generator, validator) = (generator?, validator?);
        let uses_it = judge.interactor.is_none() || problem.takes_answers_from_dialogues()?;
        let reference = reference?.filter(|_| uses_it);
        let can_judge = reference.is_some() || problem.needs_no_answer()?;
        let missing = match generator {
            Some(generator) if can_judge => {
                return Ok(Self { judge, generator, validator, reference });
            }
            Some(_) => "no reference and no checker",
            None if can_judge => "no generator",
            None => "no generator and no reference",
        };
        let id = problem.id.clone();
        bail!(Fault::fail(format!("{id} has {missing}")).with(Advice::AddStressHelpers { id }))
    }

    pub fn input(&self, k: u64) -> Result<TempPath> {
        self.generator.generate(k).with_context(|| format!("input {k}"))
    }

    /// Judges the solution on input number `k`. An error is a helper's fault.
    pub fn test(
        &self,
        runnable: &Runnable,
        k: u64,
        input: TempPath,
    ) -> Result<Option<Counterexample>> {
        self.test_input(runnable, k, input).with_context(|| format!("input {k} of the generator"))
    }

    /// A valid input as a case, with the reference's answer if there is a reference. The case
    /// lasts as long as the files do.
    pub fn case(&self, k: u64, input: TempPath) -> Result<(Case, Vec<TempPath>)> {
        let given = super::input_as_given(self.judge.problem, &input, &Runner::take()?)?;
        if let Some(validator) = &self.validator {
            validator.validate(&given.path)?;
        }
        let answer = match (&self.reference, &self.judge.interactor) {
            (Some(reference), None) => Some(reference.answer(&given.path)?),
            (Some(reference), Some(other)) => Some(reference.answer_through(other, &given.path)?),
            (None, _) => None,
        };
        let case = Case {
            name: format!("input {k}"),
            input: input.to_path_buf(),
            answer: answer.as_deref().map(Path::to_owned),
        };
        let mut files = vec![input];
        files.extend(answer);
        Ok((case, files))
    }

    fn test_input(
        &self,
        runnable: &Runnable,
        k: u64,
        input: TempPath,
    ) -> Result<Option<Counterexample>> {
        let (case, files) = self.case(k, input)?;
        let mut judged = self.judge.case(runnable, &case);
        ensure!(
            !judged.by_group.iter().any(|each| each.lacks_full_marks),
            "the checker gives points, but a generated input is in no group: it has no full marks"
        );
        match judged.verdict().exit() {
            Exit::Success => return Ok(None),
            Exit::CannotJudge => bail!("{}", judged.judgement.reason()),
            Exit::SolutionFailed => {}
        }
        // The solution is blamed only on the word of a reference that the checker accepts.
        if let Some(reference) = &self.reference
            && let Some(judgement) = self.judge.check_answer(&case)
            && !judgement.is_accepted()
        {
            bail!("the checker rejects the output of {}: {}", reference.name(), judgement.reason());
        }
        if let Some(evidence) = &mut judged.evidence {
            evidence.generated = files;
        }
        Ok(Some(Counterexample { case, judged }))
    }
}
