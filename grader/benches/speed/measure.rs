//! Timing, and the lines that report it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// Runs a command line, which must exit with `code`. Returns its largest process's peak in MiB.
pub fn run(folder: &Path, code: i32, words: &[&str]) -> f64 {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(folder).env_remove("CARGO_TARGET_DIR");
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let ended = command.spawn().and_then(|mut child| child.wait4()).unwrap();
    assert_eq!(ended.status.code(), Some(code), "{words:?}");
    ended.rusage.maxrss as f64 / f64::from(1 << 20)
}

pub fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// The median time of each piece of work. They take turns, after a round that warms the caches.
pub fn race<const N: usize>(rounds: usize, works: [&dyn Fn(); N]) -> [f64; N] {
    works.iter().for_each(|work| work());
    let times: Vec<_> = (0..rounds).map(|_| works.map(seconds)).collect();
    std::array::from_fn(|index| {
        let mut own: Vec<_> = times.iter().map(|round| round[index]).collect();
        own.sort_by(f64::total_cmp);
        own[rounds / 2]
    })
}

pub fn report(what: &str, value: f64, unit: &str) {
    println!("  {what:<76} {value:>7.2} {unit}");
}

pub fn ratio(what: &str, time: f64, base: f64) {
    report(&format!("{what} ({time:.3} s / {base:.3} s)"), time / base, "×");
}
