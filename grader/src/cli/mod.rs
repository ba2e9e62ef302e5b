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

pub fn main() -> Exit {
    let cli = commands::Cli::parse();
    cleanup::exit_on_signals().and_then(|()| cli.run()).unwrap_or_else(|error| refuse(error.into()))
}

/// Says why a command cannot do its work.
fn refuse(fault: Fault) -> Exit {
    terminal::error(suggest::message_of(&fault));
    Exit::CannotJudge
}
