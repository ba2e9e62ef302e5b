//! The result of one case, and what a report needs to explain it.

use tempfile::TempPath;

use super::Line;
use crate::base::text::Clean;
use crate::check::Difference;
use crate::model::{Judgement, Verdict};
use crate::process::Usage;

pub struct Judged {
    pub name: String,
    pub judgement: Judgement,
    pub usage: Usage,
    /// How the stored input differed from what the solution got.
    pub cleaned: Vec<&'static str>,
    /// Only for a case that ran and is not AC.
    pub evidence: Option<Box<Evidence>>,
}

/// Its temporary files last as long as it does.
pub struct Evidence {
    pub input: Clean,
    pub answer: Option<Clean>,
    pub output: TempPath,
    pub stderr: String,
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
    pub fn verdict(&self) -> Verdict {
        self.judgement.verdict
    }
}

pub fn first_failure(cases: &[Judged]) -> Option<&Judged> {
    cases.iter().find(|case| !case.judgement.is_accepted())
}
