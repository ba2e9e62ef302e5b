//! Verdicts, and the exit codes that follow from them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Ac,
    Wa,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Fail,
    Unchecked,
    Skip,
}

/// Of several, the greatest is the grader's exit code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Success = 0,
    SolutionFailed = 1,
    CannotJudge = 2,
}

impl Verdict {
    pub fn exit(self) -> Exit {
        match self {
            Self::Ac | Self::Skip => Exit::Success,
            Self::Wa | Self::Tle | Self::Mle | Self::Ole | Self::Re | Self::Ce => {
                Exit::SolutionFailed
            }
            Self::Fail | Self::Unchecked => Exit::CannotJudge,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase())
    }
}

/// A verdict other than AC, and the reason for it.
#[derive(Clone, Debug)]
pub struct Fault {
    pub verdict: Verdict,
    pub message: String,
}

impl Fault {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into() }
    }
}

/// The grader's own failure is never held against a solution.
impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Self::new(Verdict::Fail, format!("{error:#}"))
    }
}

impl From<Fault> for anyhow::Error {
    fn from(fault: Fault) -> Self {
        anyhow::anyhow!(fault.message)
    }
}
