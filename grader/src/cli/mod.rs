//! Commands, reports and the terminal: the only part that prints, or knows a flag.

mod clipboard;
mod commands;
mod progress;
mod report;
mod suggest;
mod terminal;

use clap::Parser;

use crate::base::cleanup;
use crate::model::{Exit, Fault};
use crate::process;

pub fn main() -> Exit {
    let cli = commands::Cli::parse();
    let ran = cleanup::exit_on(&process::ending_signals()).and_then(|()| cli.run());
    ran.unwrap_or_else(|error| refuse(error.into()))
}

/// Says why a command cannot do its work.
fn refuse(fault: Fault) -> Exit {
    terminal::error(suggest::message_of(&fault));
    Exit::CannotJudge
}
