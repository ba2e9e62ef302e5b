//! What judging gives: verdicts, the exit codes that follow from them, and why nothing could run.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    /// Partly correct: the checker gives less than full credit.
    Pc,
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
            Self::Pc | Self::Wa | Self::Tle | Self::Mle | Self::Ole | Self::Re | Self::Ce => {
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

/// What one output earns.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The share of full marks, from 0 to 1.
    pub credit: f64,
    /// Why it is not AC.
    pub reason: Option<String>,
}

impl Judgement {
    pub const ACCEPTED: Self = Self { verdict: Verdict::Ac, credit: 1.0, reason: None };

    /// A verdict that earns nothing.
    pub fn failed(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, credit: 0.0, reason: Some(reason.into()) }
    }

    /// The grader's own failure is never held against a solution.
    pub fn cannot_judge(error: &anyhow::Error) -> Self {
        Self::failed(Verdict::Fail, format!("{error:#}"))
    }

    pub fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Ac
    }

    pub fn is_partial(&self) -> bool {
        self.verdict == Verdict::Pc
    }

    pub fn reason(&self) -> &str {
        self.reason.as_deref().unwrap_or_default()
    }
}

/// Why a problem's cases were not run: CE, FAIL or SKIP.
///
/// Any error becomes a FAIL, and so does a fault that has been passed on as an error: the failed
/// build of a helper is no CE of the solution's.
#[derive(Clone, Debug)]
pub struct Fault {
    pub verdict: Verdict,
    pub message: String,
    pub advice: Option<Advice>,
    /// For CE: files of the user's in which the cause may lie.
    pub read: Vec<PathBuf>,
}

/// What the user can do next. The command line words it as a command to paste.
#[derive(Clone, Debug)]
pub enum Advice {
    NewProblem { id: String },
    AddCase { id: String },
    AddCrates { id: String, crates: Vec<String> },
    AddFormat { id: String },
    AddStressHelpers { id: String },
    StressFrom { id: String, input: u64 },
    VerifyExhaustively { inputs: u64 },
    UseAnotherPort,
}

impl Fault {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), advice: None, read: Vec::new() }
    }

    pub fn fail(message: impl Into<String>) -> Self {
        Self::new(Verdict::Fail, message)
    }

    pub fn with(self, advice: Advice) -> Self {
        Self { advice: Some(advice), ..self }
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        let advice = error.downcast_ref::<Self>().and_then(|fault| fault.advice.clone());
        Self { advice, ..Self::fail(format!("{error:#}")) }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}
