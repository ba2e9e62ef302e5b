//! Builds sources, and runs compilers under their limits.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::{Languages, Program, ending};
use crate::base::text::{self, shown};
use crate::model::{Bytes, Config, Fault, Limits, Source, Verdict};
use crate::process::{Job, Mode, Outcome, Runner};

pub const COMPILER_LIMITS: Limits = Limits {
    cpu: Duration::from_secs(60),
    memory: Bytes::mib(2048),
    stack: Bytes::mib(64),
    output: Bytes::mib(1024),
};

pub struct Builder<'a> {
    /// Compilers run here, so that messages and panics name short paths.
    pub root: &'a Path,
    /// Where builds are kept.
    pub cache: PathBuf,
    config: &'a Config,
    pub languages: &'a Languages,
}

impl<'a> Builder<'a> {
    pub fn new(
        root: &'a Path,
        cache: PathBuf,
        config: &'a Config,
        languages: &'a Languages,
    ) -> Self {
        Self { root, cache, config, languages }
    }

    /// What `grader.toml` adds to the usual flags.
    pub(super) fn users_flags(&self, source: &Source) -> Vec<OsString> {
        let flags = self.config.flags.get(&source.language);
        flags.into_iter().flat_map(|flags| flags.for_build(source.debug)).map(Into::into).collect()
    }

    /// Fails with CE where the source is at fault, and with FAIL otherwise.
    pub fn build(&self, source: &Source) -> Result<Program, Fault> {
        let language = self.languages.named(&source.language)?;
        text::open(&source.file)?;
        let mut built = language.build(self, source)?;
        built.linked_stack = linked_stack(source).filter(|_| source.language != "python");
        Ok(Program { source: source.clone(), built, language: Arc::clone(language) })
    }

    /// A path as a compiler is given it.
    pub(super) fn short<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.root).unwrap_or(path)
    }

    pub(super) fn run_tool(
        &self,
        argv: Vec<OsString>,
        limits: Limits,
        stdout: Option<&File>,
    ) -> Result<Outcome> {
        let job = Job { argv, dir: self.root.into(), limits, mode: Mode::Files };
        Runner::take()?.run(job, None, stdout)
    }
}

/// Fails unless the compiler ended well.
pub fn compiled(source: &Path, outcome: &Outcome, limits: Limits) -> Result<(), Fault> {
    let reason = match ending::exit_code(outcome, limits, None) {
        Ok(0) => return Ok(()),
        Ok(_) => outcome.stderr.head(),
        Err(stopped) => format!("the compiler {}", stopped.reason()),
    };
    let machine_signs = ["error: linker `", "No space left on device"];
    let is_the_machines = machine_signs.iter().any(|sign| reason.contains(sign));
    let verdict = if is_the_machines { Verdict::Fail } else { Verdict::Ce };
    Err(Fault::new(verdict, format!("{} does not compile\n{reason}", shown(source))))
}

pub fn linked_stack(source: &Source) -> Option<Bytes> {
    super::stack::linked(std::env::consts::OS, source.stack)
}
