//! A problem, resolved once from its three folders and the user's options.

use std::path::PathBuf;

use super::{Fault, GroupCases, Limits, Protocol, Rule, Settings, Source};

pub struct Problem {
    pub id: String,
    pub folders: Folders,
    pub settings: Settings,
    /// The solution's.
    pub limits: Limits,
    pub rule: Rule,
    /// `None` if there is none yet.
    pub solution: Result<Option<Source>, Fault>,
    /// In the order of [`Role::ALL`].
    pub helpers: [Result<Option<Helper>, Fault>; 5],
    /// In natural order.
    pub cases: Result<Vec<Case>, Fault>,
    /// Its groups, each with all the cases that it has, even if `cases` is narrowed.
    pub groups: Result<Vec<GroupCases>, Fault>,
    /// What is allowed, but is probably a mistake.
    pub warnings: Vec<String>,
}

/// None of them has to exist.
#[derive(Clone)]
pub struct Folders {
    /// `solutions/ID`
    pub solution: PathBuf,
    /// `problems/ID`
    pub problem: PathBuf,
    /// `testdata/ID`
    pub testdata: PathBuf,
}

impl Folders {
    pub fn rust_solution(&self) -> PathBuf {
        self.solution.join("src/main.rs")
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
}

/// A program that helps to judge.
#[derive(Clone, Debug)]
pub struct Helper {
    pub role: Role,
    pub source: Source,
    pub protocol: Protocol,
    pub limits: Limits,
}

/// The job of a helper, which is also the name of its file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Checker,
    Interactor,
    Reference,
    Generator,
    Validator,
}

impl Role {
    pub const ALL: [Self; 5] =
        [Self::Checker, Self::Interactor, Self::Reference, Self::Generator, Self::Validator];

    pub fn name(self) -> &'static str {
        match self {
            Self::Checker => "checker",
            Self::Interactor => "interactor",
            Self::Reference => "reference",
            Self::Generator => "generator",
            Self::Validator => "validator",
        }
    }
}

impl Problem {
    pub fn helper(&self, role: Role) -> Result<Option<&Helper>, Fault> {
        self.helpers[role as usize].as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    pub fn has(&self, role: Role) -> Result<bool, Fault> {
        Ok(self.helper(role)?.is_some())
    }

    /// Whether an output can be judged where a case has no answer.
    pub fn needs_no_answer(&self) -> Result<bool, Fault> {
        Ok(self.has(Role::Checker)? | self.has(Role::Interactor)?)
    }

    /// After a dialogue, only a checker has a use for an answer. And a reference that is still as
    /// `new` wrote it can hold no dialogue.
    pub fn takes_answers_from_dialogues(&self) -> Result<bool, Fault> {
        let reference = self.helper(Role::Reference)?;
        Ok(self.has(Role::Checker)? && reference.is_some_and(|it| !it.source.is_untouched))
    }

    pub fn groups(&self) -> Result<&[GroupCases], Fault> {
        self.groups.as_deref().map_err(Clone::clone)
    }

    pub fn cases(&self) -> Result<&[Case], Fault> {
        self.cases.as_deref().map_err(Clone::clone)
    }
}
