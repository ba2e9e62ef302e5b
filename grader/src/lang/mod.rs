//! Turns a source file into a program that can be started.

mod cache;
mod cargo;
pub mod ending;
mod language;
mod manifest;

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use cache::Output;
pub use cache::digest;
pub use language::Language;
use language::Tool;
pub use manifest::{Manifest, package_name, shared_crates};

use crate::base::text::{self, shown};
use crate::load::workspace::Workspace;
use crate::model::verdict::{Fault, Verdict};
use crate::process::{Bytes, Job, Limits, Mode, Outcome, Runner};

const COMPILER_LIMITS: Limits =
    Limits { cpu: Duration::from_secs(60), memory: Bytes::mib(2048), output: Bytes::mib(1024) };

pub struct Program {
    pub source: PathBuf,
    pub argv: Vec<OsString>,
    /// The user's other files that went into it: modules, headers, included data. Not crates.
    pub includes: Vec<PathBuf>,
}

/// A build fails with CE where the source is at fault, and with FAIL otherwise.
pub struct Builder<'a> {
    pub workspace: &'a Workspace,
    debug: bool,
    tools: [OnceLock<Result<Tool, Fault>>; 4],
}

impl<'a> Builder<'a> {
    /// `debug` turns on overflow checks and assertions in solutions.
    pub fn new(workspace: &'a Workspace, debug: bool) -> Self {
        Self { workspace, debug, tools: Default::default() }
    }

    pub fn solution(&self, source: &Path, manifest: &Manifest) -> Result<Program, Fault> {
        self.build(source, manifest, self.debug)
    }

    /// A helper that does not compile is not the solution's fault.
    pub fn helper(&self, source: &Path, manifest: &Manifest) -> Result<Program> {
        let mut program = self.build(source, manifest, false)?;
        if Language::of(source)? == Language::Python {
            program.argv.splice(1..1, ["-c".into(), language::PYTHON_GUARD.into()]);
        }
        Ok(program)
    }

    fn build(&self, source: &Path, manifest: &Manifest, debug: bool) -> Result<Program, Fault> {
        let language = Language::of(source)?;
        text::open(source)?;
        let tool = self.tools[language as usize].get_or_init(|| language.find_tool(self.workspace));
        let tool = tool.as_ref().map_err(|missing| {
            Fault::new(Verdict::Fail, format!("{} needs {}", shown(source), missing.message))
        })?;
        // Compilers run in the root, so that messages and panics name short paths.
        let short = source.strip_prefix(&self.workspace.root).unwrap_or(source);
        let flags = language.flags(&manifest.edition, debug);
        let compile = |more: &[OsString]| {
            let fixed = [&tool.program].into_iter().chain(&flags).chain(more);
            run_tool(self.workspace, fixed.cloned().collect(), COMPILER_LIMITS, None)
        };

        let (executable, includes) = if language == Language::Python {
            compiled(source, &compile(&[short.into()])?, COMPILER_LIMITS)?;
            let argv = vec![tool.program.clone(), source.into()];
            return Ok(Program { source: source.to_owned(), argv, includes: Vec::new() });
        } else if language == Language::Rust && !manifest.crates.is_empty() {
            cargo::build(self.workspace, source, manifest, tool, debug)?
        } else {
            cache::get(self.workspace, source, &(tool, &flags, short), |folder| {
                let files = language.file_arguments(short, folder);
                let quick_start = language.static_flags();
                let mut outcome = compile(&[&quick_start[..], &files].concat())?;
                if !quick_start.is_empty() && outcome.stderr.contains("error: linking with") {
                    outcome = compile(&files)?;
                }
                compiled(source, &outcome, COMPILER_LIMITS)?;
                Ok(Output::in_folder(folder)?)
            })?
        };
        Ok(Program { source: source.to_owned(), argv: vec![executable.into()], includes })
    }
}

fn run_tool(
    workspace: &Workspace,
    argv: Vec<OsString>,
    limits: Limits,
    stdout: Option<&File>,
) -> Result<Outcome> {
    let job = Job { argv, dir: workspace.root.clone().into(), limits, mode: Mode::Files };
    Runner::take()?.run(job, None, stdout)
}

fn compiled(source: &Path, outcome: &Outcome, limits: Limits) -> Result<(), Fault> {
    let Some(fault) = ending::fault(outcome, limits) else { return Ok(()) };
    let reason = match ending::exit_code(outcome, limits) {
        Ok(_) => outcome.stderr.head(),
        Err(_) => format!("the compiler {}", fault.message),
    };
    let machine = ["error: linker `", "No space left on device"].map(|sign| reason.contains(sign));
    let verdict = if machine.contains(&true) { Verdict::Fail } else { Verdict::Ce };
    Err(Fault::new(verdict, format!("{} does not compile\n{reason}", shown(source))))
}
