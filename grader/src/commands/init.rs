use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::CommandFactory;

use super::Cli;
use crate::base::text::display;
use crate::model::Exit;
use crate::report::progress::OnTerminal;
use crate::report::{suggest, terminal};
use crate::workspace::init;

const JUSTFILE_START: &str = "\
# `just X ARGS` is `grader X ARGS`; `just X --help` has the options and examples.
set positional-arguments

# How the commands that reports suggest begin.
export GRADER_LAUNCHER := \"just\"

_recipes:
    @{{ quote(just_executable()) }} --justfile {{ quote(justfile()) }} --list --unsorted
";

/// Make a new, empty workspace
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader init ~/contests")]
pub struct Args {
    /// Where [default: here]
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self, root: Option<&Path>) -> Result<Exit> {
        let given = self.dir.as_deref().or(root).unwrap_or(Path::new("."));
        let dir = std::path::absolute(given)?;
        init::make(&dir, &justfile(), &OnTerminal)?;

        let mut message = format!("made a workspace in {}; next:\n", display(&dir));
        if given != "." {
            message += &format!("cd {}\n", shlex::try_quote(&given.to_string_lossy())?);
        }
        terminal::say(message + &suggest::command("new", &["ID"], &[]))?;
        Ok(Exit::Success)
    }
}

/// A recipe for each command.
fn justfile() -> String {
    let mut text = JUSTFILE_START.to_owned();
    for command in Cli::command().get_subcommands() {
        let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
        text += &format!(
            "\n# {about}\n[no-cd, no-exit-message]\n@{name} *args:\n    exec grader {name} \"$@\"\n"
        );
    }
    text
}
