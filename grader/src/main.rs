//! A local grader for online-judge problems. `docs/architecture.md` is the map.

mod base;
mod check;
mod cli;
mod judge;
mod lang;
mod load;
mod model;
mod process;
mod store;
mod workflow;

use clap::Parser;

fn main() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == process::worker::ARGUMENT) {
        let served = process::worker::serve(arguments.next().unwrap_or_default().as_ref());
        std::process::exit(i32::from(served.is_err()));
    }
    let cli = cli::commands::Cli::parse();
    let exit = base::cleanup::exit_on_signals().and_then(|()| cli.run()).unwrap_or_else(|error| {
        cli::terminal::error(&error);
        model::verdict::Exit::CannotJudge
    });
    base::cleanup::exit(exit as i32)
}
