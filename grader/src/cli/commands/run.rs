use std::io::{self, IsTerminal};

use anyhow::{Context, Result};

use super::options::{One, Running};
use crate::base::text::millis;
use crate::cli::report::live::LiveDialogue;
use crate::cli::{refuse, terminal};
use crate::judge::Entrant;
use crate::judge::under::Under;
use crate::load::Workspace;
use crate::model::{Case, Exit, Problem, Role, Verdict};
use crate::workflow::{Grader, run};

/// Build a solution and run it on stdin or a case, with no verdict
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 3 | grader run usaco-rock
  grader run poj1753 sample-1 --debug
  grader run poj1753 sample-1 --under 'gdb --args'")]
pub struct Args {
    #[command(flatten)]
    problem: One,
    /// The case whose input it gets, or whose dialogue it holds [default: stdin]
    case: Option<String>,
    /// Start the program under this command, such as 'gdb --args' or 'valgrind'
    #[arg(long, value_name = "COMMAND")]
    under: Option<String>,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let under = self.under.as_deref().map(|line| {
            Under::parse(line).context("--under needs a command, such as 'gdb --args'")
        });
        let under = under.transpose()?;
        let grader = self.running.start(workspace)?;
        let (entry, case) = self.problem.with_case(&grader, self.case.as_deref())?;
        let problem = entry.problem()?;
        let entrant = match run::build(&grader, problem, under.as_ref()) {
            Ok(entrant) => entrant,
            Err(fault) => return Ok(refuse(fault)),
        };
        if let Some(case) = &case
            && problem.has(Role::Interactor)?
        {
            return show_dialogue(&grader, problem, entrant, case, under.as_ref());
        }
        if case.is_none() && under.is_none() && io::stdin().is_terminal() {
            terminal::note("Type the input; Ctrl-D ends it.");
        }
        let ran = run::run(problem, entrant, case.as_ref(), under.as_ref())?;
        match ran.output_file {
            Some(Ok(file)) => terminal::print_raw(file)?,
            Some(Err(missing)) => terminal::warn(missing.to_string()),
            None => {}
        }
        if under.is_some() {
            // How it ended, and what it used, are the tool's.
            return Ok(Exit::Success);
        }
        let usage = format!("{}, {}", millis(ran.usage.cpu), ran.usage.memory);
        match ran.failure {
            Some(failure) => terminal::warn(format!("the program {} ({usage})", failure.reason())),
            None if io::stderr().is_terminal() => terminal::note(format!("({usage})")),
            None => {}
        }
        Ok(Exit::Success)
    }
}

fn show_dialogue(
    grader: &Grader,
    problem: &Problem,
    entrant: Entrant,
    case: &Case,
    under: Option<&Under>,
) -> Result<Exit> {
    let mut screen = LiveDialogue::default();
    let mut on_words = |speaker, words: &[u8]| screen.show(speaker, words);
    let (usage, failure) = run::dialogue(grader, problem, entrant, case, under, &mut on_words)?;
    screen.finish()?;
    let usage = format!("{}, {}", millis(usage.cpu), usage.memory);
    terminal::note(match failure {
        None => format!("the interactor accepts it ({usage})"),
        Some(failure) => match failure.verdict {
            Verdict::Wa => format!("the interactor rejects it: {} ({usage})", failure.reason()),
            Verdict::Fail => anyhow::bail!("{}", failure.reason()),
            _ => format!("the program {} ({usage})", failure.reason()),
        },
    });
    Ok(Exit::Success)
}
