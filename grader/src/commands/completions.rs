//! `completions`: prints a shell's completion script.

use anyhow::Result;
use clap::CommandFactory;

use super::Cli;
use crate::model::Exit;
use crate::report::terminal;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(grader completions bash)
  grader completions fish > ~/.config/fish/completions/grader.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "grader", &mut script);
        terminal::print_raw(&script[..])?;
        Ok(Exit::Success)
    }
}
