//! A local grader for online-judge problems. `docs/architecture.md` is the map.

mod base;
mod build;
mod bundle;
mod commands;
mod compare;
mod contest;
mod inputs;
mod judge;
mod model;
mod package;
mod report;
mod run;
mod verify;
mod workspace;

use run::worker;

fn main() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == worker::ARGUMENT) {
        let scratch = arguments.next().unwrap_or_default();
        let served = worker::serve(scratch.as_ref());
        std::process::exit(i32::from(served.is_err()));
    }
    base::cleanup::exit(commands::main() as i32)
}
