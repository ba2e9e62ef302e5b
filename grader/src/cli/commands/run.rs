use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::options::{One, Running};
use crate::base::text::{self, millis};
use crate::cli::terminal;
use crate::judge::{self, Entrant};
use crate::lang::ending;
use crate::load::problem::Problem;
use crate::load::workspace::Workspace;
use crate::model::verdict::Exit;
use crate::process::{Bytes, Limits, Mode, Runner};

/// Build a solution and run it on stdin or a case, with no verdict
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 3 | grader run usaco-rock
  grader run poj1753 sample-1 --debug")]
pub struct Args {
    #[command(flatten)]
    problem: One,
    /// The case whose input it gets [default: stdin]
    case: Option<String>,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let (builder, instead) = self.running.start(workspace)?;
        let (id, case) = self.problem.with_case(workspace, self.case.as_ref())?;
        let problem = Problem::load(workspace, &id)?;
        let source = judge::source(&problem, instead.as_ref())?;
        let entrant = Entrant::build(&problem, &source, &builder)?;

        let mut runner = Runner::take()?;
        let limits = Limits { cpu: Duration::MAX, output: Bytes(1 << 62), ..entrant.limits };
        let live = Mode::Live { group: rustix::process::getpgrp().as_raw_pid() };
        let job = runner.job(entrant.program.argv, limits, live)?;
        let folder = Path::new(&job.dir).to_owned();
        let input = case.map(|case| judge::input_as_given(&problem, &case.input, &runner));
        let mut stdin = match &input.transpose()? {
            Some(input) => text::open(&input.path)?,
            None => File::from(io::stdin().as_fd().try_clone_to_owned()?),
        };
        if stdin.is_terminal() {
            terminal::note("Type the input; Ctrl-D ends it.");
        }
        if let Some(name) = &problem.config.input_file {
            io::copy(&mut stdin, &mut File::create(folder.join(name))?)?;
        }
        runner.start(job, &[stdin.as_fd(), io::stdout().as_fd(), io::stderr().as_fd()])?;
        let outcome = runner.finish()?;
        if let Some(name) = &problem.config.output_file {
            match std::fs::read(folder.join(name)) {
                Ok(output) => terminal::print_raw(&output)?,
                Err(_) => terminal::warn(format!("the output file {name} is missing")),
            }
        }
        let usage = format!("{}, {}", millis(outcome.usage.cpu), outcome.usage.memory);
        match ending::fault(&outcome, limits) {
            Some(fault) => terminal::warn(format!("the program {} ({usage})", fault.message)),
            None if io::stderr().is_terminal() => terminal::note(format!("({usage})")),
            None => {}
        }
        Ok(Exit::Success)
    }
}
