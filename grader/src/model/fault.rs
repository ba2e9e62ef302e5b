//! Why work on a problem cannot go on.

use std::fmt;
use std::path::PathBuf;

use super::Verdict;

/// Why a problem's cases were not run: CE, FAIL or SKIP.
///
/// Any error becomes a FAIL. Only the failed build of a helper or of a package's program becomes an
/// error again, since that is no CE of the solution's.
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

/// An error that comes with advice.
#[derive(Debug)]
pub struct Advised(pub String, pub Advice);

/// What is wrong with one part of a problem's folders. It stops only the work that needs that part.
#[derive(Clone, Debug)]
pub struct Doubt(String);

pub type Found<T> = Result<T, Doubt>;

impl Fault {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), advice: None, read: Vec::new() }
    }

    pub fn with(self, advice: Advice) -> Self {
        Self { advice: Some(advice), ..self }
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        let advice = error.downcast_ref().map(|Advised(_, advice)| advice.clone());
        Self { advice, ..Self::new(Verdict::Fail, format!("{error:#}")) }
    }
}

impl From<Doubt> for Fault {
    fn from(Doubt(message): Doubt) -> Self {
        Self::new(Verdict::Fail, message)
    }
}

impl From<anyhow::Error> for Doubt {
    fn from(error: anyhow::Error) -> Self {
        Self(format!("{error:#}"))
    }
}

impl fmt::Display for Advised {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Advised {}

impl std::error::Error for Doubt {}
