//! Cases that a generator makes, and the solution's verdict on them.

use std::path::Path;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use tempfile::TempPath;

use super::{Entrant, Helper, Judge, Judged};
use crate::cli::suggest;
use crate::lang::Builder;
use crate::load::problem::{Case, Role};
use crate::model::verdict::{Exit, Fault};
use crate::process::Runner;

/// A problem's generator, with the helpers that turn its inputs into cases.
pub struct Source<'a> {
    judge: &'a Judge<'a>,
    generator: Helper<'a>,
    pub validator: Option<Helper<'a>>,
    reference: Option<Helper<'a>>,
}

/// A generated case that the solution failed.
pub struct Counterexample {
    /// Its files last as long as the evidence does.
    pub case: Case,
    pub judged: Judged,
}

impl<'a> Source<'a> {
    /// Fails, and says how to add them, without a generator or a means to judge its inputs.
    pub fn new(judge: &'a Judge<'a>, builder: &Builder) -> Result<Self> {
        let problem = judge.problem;
        let roles = [Role::Generator, Role::Validator, Role::Reference].par_iter();
        let built: Vec<_> = roles.map(|&role| Helper::build(problem, role, builder)).collect();
        let mut built = built.into_iter().collect::<Result<Vec<_>>>()?.into_iter();
        let [generator, validator, reference] = std::array::from_fn(|_| built.next().flatten());
        // An interactive problem's reference holds a dialogue, and prints no answer.
        let reference = reference.filter(|_| judge.interactor.is_none());
        let lacks_judge = reference.is_none() && !judge.needs_no_answer();
        let missing = match generator {
            Some(generator) if !lacks_judge => {
                return Ok(Self { judge, generator, validator, reference });
            }
            Some(_) => "no reference and no checker",
            None if lacks_judge => "no generator and no reference",
            None => "no generator",
        };
        let flags = [&["--stress".into()], &builder.workspace.flags[..]].concat();
        let add = suggest::command("new", &[&problem.id], &flags);
        bail!("{} has {missing}; `{add}` adds a generator and a reference to edit", problem.id)
    }

    pub fn input(&self, k: u64) -> Result<TempPath> {
        self.generator.generate(k).with_context(|| format!("input {k}"))
    }

    /// Judges the solution on input number `k`. An error is a helper's fault.
    pub fn test(
        &self,
        entrant: &Entrant,
        k: u64,
        input: TempPath,
    ) -> Result<Option<Counterexample>> {
        self.test_input(entrant, k, input).with_context(|| format!("input {k} of the generator"))
    }

    fn test_input(
        &self,
        entrant: &Entrant,
        k: u64,
        input: TempPath,
    ) -> Result<Option<Counterexample>> {
        let given = super::input_as_given(self.judge.problem, &input, &Runner::take()?)?;
        if let Some(validator) = &self.validator {
            validator.validate(&given.path)?;
        }
        let answer =
            self.reference.as_ref().map(|helper| helper.answer(&given.path)).transpose()?;
        let case = Case {
            name: format!("input {k}"),
            input: input.to_path_buf(),
            answer: answer.as_deref().map(Path::to_owned),
        };
        let mut judged = self.judge.case(entrant, &case);
        match judged.verdict.exit() {
            Exit::Success => return Ok(None),
            Exit::CannotJudge => bail!(judged.message.unwrap_or_default()),
            Exit::SolutionFailed => {}
        }
        // The solution is blamed only on the word of a reference that the checker accepts.
        if let (Some(reference), Some(Err(Fault { message, .. }))) =
            (&self.reference, self.judge.check_answer(&case))
        {
            bail!("the checker rejects the output of {}: {message}", reference.name());
        }
        if let Some(evidence) = &mut judged.evidence {
            evidence.generated.extend(answer.into_iter().chain([input]));
        }
        Ok(Some(Counterexample { case, judged }))
    }
}
