//! Finds a language's compiler or interpreter.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};

use super::Builder;
use super::builder::COMPILER_LIMITS;
use crate::base::text::{self, shown};
use crate::model::{Doubt, Found};
use crate::process::{Runner, Status};

pub fn words<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<OsString> {
    words.into_iter().map(OsString::from).collect()
}

/// A compiler or interpreter that answered.
#[derive(Hash)]
pub struct Tool {
    pub program: OsString,
    /// What it printed when it was asked.
    pub answer: String,
}

/// How a tool is looked for. That is done once, when the first source needs it.
pub struct Search {
    /// For a message: `a C compiler`.
    pub what: &'static str,
    /// The environment variable that names the user's choice.
    pub variable: &'static str,
    pub usual_names: &'static [&'static str],
    /// Arguments that make it print which one it is.
    pub question: &'static [&'static str],
    pub found: OnceLock<Found<Tool>>,
}

impl Search {
    pub fn tool_for(&self, builder: &Builder, source: &Path) -> Result<&Tool> {
        match self.found.get_or_init(|| self.find(builder).map_err(Doubt::from)) {
            Ok(tool) => Ok(tool),
            Err(missing) => bail!("{} needs {missing}", shown(source)),
        }
    }

    fn find(&self, builder: &Builder) -> Result<Tool> {
        let chosen = std::env::var(self.variable).ok().filter(|name| !name.is_empty());
        let names = match &chosen {
            Some(name) => vec![name.as_str()],
            None => self.usual_names.to_vec(),
        };
        let mut complaints = String::new();
        for name in names {
            let answer = Runner::take()?.scratch_file()?;
            let argv = words([name].into_iter().chain(self.question.iter().copied()));
            match builder.run_tool(argv, COMPILER_LIMITS, Some(answer.as_file())) {
                Ok(outcome) if outcome.status == Status::Code(0) => {
                    let answer = text::read_to_string(answer.path()).context(self.what)?;
                    return Ok(Tool { program: name.into(), answer });
                }
                Ok(outcome) => complaints += &format!("\n{name} failed: {}", outcome.stderr.head()),
                Err(error) => complaints += &format!("\n{error}"),
            }
        }
        let Self { what, variable, .. } = self;
        let usual = self.usual_names.join(" or ");
        bail!(
            "{what}, and none was found: install {usual}, or name yours in ${variable}{complaints}"
        )
    }
}
