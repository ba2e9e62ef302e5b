//! Stores one case, with the reference's answer if the user gives none.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

use super::Grader;
use crate::base::files::is_taken;
use crate::base::staging::Staging;
use crate::base::text::{shown, unused};
use crate::judge::{self, HelperProgram};
use crate::load::cases::Half;
use crate::model::{Problem, Role};
use crate::process::Runner;
use crate::store::Additions;
use crate::store::case::{CaseStore, Stored};

/// A case whose name is settled, before its text is taken.
pub struct NewCase<'a> {
    grader: &'a Grader<'a>,
    problem: &'a Problem,
    store: CaseStore,
    pub name: String,
}

pub enum Added {
    /// This input's file already holds the same case.
    Already(PathBuf),
    Stored(Vec<PathBuf>, Answer),
}

/// What the new case is judged by.
pub enum Answer {
    Given,
    /// The output of the reference with this name.
    From(String),
    NoneFor(Role),
    Missing,
}

impl<'a> NewCase<'a> {
    /// With no name it gets the lowest free number.
    pub fn named(grader: &'a Grader, problem: &'a Problem, name: Option<&str>) -> Result<Self> {
        let store = CaseStore::open(&problem.folders.testdata)?;
        let name = name.map_or_else(|| store.free_number(), without_extension);
        store.check_name(&name)?;
        Ok(Self { grader, problem, store, name })
    }

    pub fn is_taken(&self) -> bool {
        self.store.has_answer(&self.name)
    }

    pub fn generate(&self, k: u64) -> Result<TempPath> {
        let generator = self.helper(Role::Generator)?;
        generator.with_context(|| format!("{} has no generator", self.problem.id))?.generate(k)
    }

    pub fn store(&self, input: &Path, answer: Option<&Path>) -> Result<Added> {
        let given = judge::input_as_given(self.problem, input, &Runner::take()?)?;
        if let Err(error) = self.validate(&given.path) {
            self.grader.observer.warn(&format!("{error:#}"));
        }
        let (found, origin) = match answer {
            Some(_) => (None, Answer::Given),
            None => self
                .find_answer(&given.path)
                .context("the case was not stored, for want of an answer")?,
        };

        let mut additions = Additions::default();
        let file = self.store.path(&self.name, "in");
        match self.store.put(&mut additions, &self.name, input, answer.or(found.as_deref()))? {
            Stored::New => Ok(Added::Stored(additions.keep(), origin)),
            Stored::Same => Ok(Added::Already(file)),
            Stored::Conflict => {
                bail!("{} exists with other content; choose another name", shown(&file))
            }
        }
    }

    /// Keeps the text of a case that could not be stored, and returns its one or two files.
    pub fn keep_aside(&self, input: &Path, answer: Option<&Path>) -> Result<Vec<PathBuf>> {
        let folder = self.grader.workspace.cache().join("not-stored").join(&self.problem.id);
        let name = unused("case", |name| is_taken(&folder.join(name).with_extension("in")));
        let mut kept = Vec::new();
        for (text, extension) in [(Some(input), "in"), (answer, "out")] {
            if let Some(text) = text {
                let file = folder.join(&name).with_extension(extension);
                Staging::place(&file, |draft| fs::copy(text, draft).map(drop))?;
                kept.push(file);
            }
        }
        Ok(kept)
    }

    fn helper(&self, role: Role) -> Result<Option<HelperProgram<'a>>> {
        HelperProgram::build(self.problem, role, &self.grader.builder)
    }

    fn validate(&self, input: &Path) -> Result<()> {
        match self.helper(Role::Validator)? {
            Some(validator) => validator.validate(input),
            None => Ok(()),
        }
    }

    fn find_answer(&self, input: &Path) -> Result<(Option<TempPath>, Answer)> {
        if self.problem.has(Role::Interactor)? {
            return self.find_answer_by_dialogue(input);
        }
        Ok(match self.helper(Role::Reference)? {
            Some(reference) => (Some(reference.answer(input)?), Answer::From(reference.name())),
            None if self.problem.has(Role::Checker)? => (None, Answer::NoneFor(Role::Checker)),
            None => (None, Answer::Missing),
        })
    }

    fn find_answer_by_dialogue(&self, input: &Path) -> Result<(Option<TempPath>, Answer)> {
        if self.problem.takes_answers_from_dialogues()?
            && let Some(reference) = self.helper(Role::Reference)?
            && let Some(interactor) = self.helper(Role::Interactor)?
        {
            let answer = reference.answer_through(&interactor, input)?;
            return Ok((Some(answer), Answer::From(reference.name())));
        }
        Ok((None, Answer::NoneFor(Role::Interactor)))
    }
}

fn without_extension(name: &str) -> String {
    match name.rsplit_once('.') {
        Some((stem, extension)) if Half::of_extension(extension).is_some() => stem.to_owned(),
        _ => name.to_owned(),
    }
}
