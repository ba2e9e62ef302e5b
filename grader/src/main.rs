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

fn main() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == process::worker::ARGUMENT) {
        let scratch = arguments.next().unwrap_or_default();
        let served = process::worker::serve(scratch.as_ref());
        std::process::exit(i32::from(served.is_err()));
    }
    base::cleanup::exit(cli::main() as i32)
}
