//! Why work on a problem cannot go on.

use std::fmt;
use std::path::PathBuf;

use super::Verdict;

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
