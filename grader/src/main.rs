//! A local grader for online-judge problems. `docs/architecture.md` is the map.

mod build;
mod changes;
mod check;
mod cleanup;
mod clipboard;
mod commands;
mod companion;
mod ending;
mod import;
mod judge;
mod parallel;
mod problem;
mod process;
mod proof;
mod report;
mod store;
mod suggest;
mod terminal;
mod text;
mod verdict;
mod workspace;

use clap::Parser;

fn main() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == process::worker::ARGUMENT) {
        let served = process::worker::serve(arguments.next().unwrap_or_default().as_ref());
        std::process::exit(i32::from(served.is_err()));
    }
    let cli = commands::Cli::parse();
    let exit = cleanup::exit_on_signals().and_then(|()| cli.run()).unwrap_or_else(|error| {
        terminal::error(&error);
        verdict::Exit::CannotJudge
    });
    cleanup::exit(exit as i32)
}
