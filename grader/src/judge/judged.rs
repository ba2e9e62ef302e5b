//! The result of one case, and what a report needs to explain it.

use tempfile::TempPath;

use super::Line;
use crate::base::text::Clean;
use crate::compare::Difference;
use crate::model::{Case, Exit, Judgement, Verdict};
use crate::run::Usage;

pub struct Judged {
    pub name: String,
    /// The worst of those in its groups.
    pub judgement: Judgement,
    pub(super) by_group: Vec<InGroup>,
    pub usage: Usage,
    /// How the stored input differed from what the solution got.
    pub cleaned: Vec<&'static str>,
    /// The end of what the program wrote there.
    pub stderr: String,
    pub stderr_length: u64,
    /// Only for a case that ran and is not AC.
    pub evidence: Option<Box<Evidence>>,
}

pub(super) struct InGroup {
    /// The group's place among the problem's.
    pub group: Option<usize>,
    pub judgement: Judgement,
    /// Whether the checker gave points, and there is no group to say what they are out of.
    pub lacks_full_marks: bool,
}

/// Its temporary files last as long as it does.
pub struct Evidence {
    pub input: Clean,
    pub answer: Option<Clean>,
    pub output: TempPath,
    pub basis: Basis,
    /// The case's own files, if it was generated.
    pub(super) generated: Vec<TempPath>,
}

/// What the verdict rests on.
pub enum Basis {
    /// How the program ended, or that nothing could check it.
    Run,
    Difference(Difference),
    Checker,
    Dialogue(Vec<Line>),
}

impl Judged {
    pub(super) fn unrun(case: &Case, groups: Vec<Option<usize>>, judgement: Judgement) -> Self {
        let in_group =
            |group| InGroup { group, judgement: judgement.clone(), lacks_full_marks: false };
        Self {
            name: case.name.clone(),
            by_group: groups.into_iter().map(in_group).collect(),
            judgement,
            usage: Usage::default(),
            cleaned: Vec::new(),
            stderr: String::new(),
            stderr_length: 0,
            evidence: None,
        }
    }

    pub(super) fn judgement_in(&self, group: usize) -> &Judgement {
        let own = self.by_group.iter().find(|each| each.group == Some(group));
        own.map_or(&self.judgement, |own| &own.judgement)
    }

    /// For one of many cases, whose results are all kept.
    pub(super) fn shorten_stderr(&mut self) {
        const KEPT: usize = 1024;
        let start = self.stderr.ceil_char_boundary(self.stderr.len().saturating_sub(KEPT));
        self.stderr = self.stderr[start..].to_owned();
    }

    pub fn verdict(&self) -> Verdict {
        self.judgement.verdict
    }
}

pub fn first_not_accepted(cases: &[Judged]) -> Option<&Judged> {
    cases.iter().find(|case| !case.judgement.is_accepted())
}

/// It passes over a case that could not be judged.
pub fn first_solution_failure(cases: &[Judged]) -> Option<&Judged> {
    cases.iter().find(|case| case.verdict().exit() == Exit::SolutionFailed)
}
