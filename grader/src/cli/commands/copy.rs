use std::io::{self, IsTerminal};
use std::time::Instant;

use anyhow::Result;

use super::options::{One, Running};
use crate::base::text::{escape, shown};
use crate::cli::clipboard::{self, Delivery};
use crate::cli::report::{self, summary};
use crate::cli::{refuse, terminal};
use crate::load::Workspace;
use crate::model::{Exit, Problem};
use crate::workflow::Grader;
use crate::workflow::copy::Paste;

/// Check a solution's file as a judge would, then copy it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader copy poj1753                to the clipboard
  grader copy poj1753 > submit.rs    its exact bytes; messages go to stderr")]
pub struct Args {
    #[command(flatten)]
    problem: One,
    /// Print the file [default where stdout is not a terminal]
    #[arg(long, conflicts_with = "clipboard")]
    stdout: bool,
    /// Use the clipboard [default on a terminal]
    #[arg(long)]
    clipboard: bool,
    /// Copy it even if the check fails
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let grader = self.running.start(workspace)?;
        let problem = self.problem.load(&grader)?;
        let paste = match Paste::of(&problem) {
            Ok(paste) => paste,
            Err(fault) => return Ok(refuse(fault)),
        };
        let name = shown(&paste.source.file);
        let judge_url = problem.settings.submit_url.clone().or(problem.settings.url.clone());

        let exit = check(&grader, problem, &paste);
        if exit != Exit::Success {
            if !self.force {
                terminal::note(format!("refused: {name} did not pass; --force takes it as it is"));
                return Ok(exit);
            }
            terminal::warn(format!("{name} did not pass, and goes out because of --force"));
        }
        if let Some(warning) = paste.size_warning() {
            terminal::warn(warning);
        }
        self.deliver(&name, &paste.bytes)?;
        terminal::note(match judge_url {
            Some(url) => format!("submit it at {}", escape(url)),
            None => "problem.toml names no url to submit at".into(),
        });
        Ok(Exit::Success)
    }

    fn deliver(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let to_clipboard = self.clipboard || !self.stdout && io::stdout().is_terminal();
        if !to_clipboard {
            return terminal::print_raw(bytes);
        }
        terminal::note(match clipboard::put(bytes)? {
            Delivery::Copied(program) => format!("copied {name} to the clipboard, with {program}"),
            Delivery::Sent => {
                format!(
                    "{name} was sent to the terminal (OSC 52); if it does not paste, use --stdout"
                )
            }
        });
        Ok(())
    }
}

/// Reports on stderr, since stdout may be for the file.
fn check(grader: &Grader, problem: Problem, paste: &Paste) -> Exit {
    let (started, id) = (Instant::now(), problem.id.clone());
    match paste.check(grader, problem) {
        Ok(checked) => {
            let exit = checked.graded.exit();
            summary::page(&[checked.graded], false, started.elapsed()).eprint();
            checked.warnings.iter().for_each(terminal::warn);
            exit
        }
        Err(fault) => {
            report::fault_page(&id, &fault).eprint();
            fault.verdict.exit()
        }
    }
}
