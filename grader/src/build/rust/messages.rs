//! Reads what rustc and a Rust program print.

use crate::base::text::clip;
use crate::build::Crash;
use crate::build::trace::first_line_of;
use crate::run::{Outcome, Status};

/// The messages without the warnings, which would bury the first error.
pub fn errors(messages: &str) -> String {
    let mut is_in_warning = false;
    let mut kept = Vec::new();
    for line in messages.lines() {
        if line.starts_with("warning") || line.starts_with("error") {
            is_in_warning = line.starts_with("warning");
        }
        if !is_in_warning {
            kept.push(line);
        }
    }
    kept.join("\n")
}

/// `FILE:LINE:COLUMN: what`, for each warning about the file.
pub fn warnings(messages: &str, file: &str) -> Vec<String> {
    let mut warnings = Vec::new();
    for (line, next) in messages.lines().zip(messages.lines().skip(1)) {
        if let Some((_, what)) = line.split_once(": ").filter(|_| line.starts_with("warning"))
            && let Some(place) = next.trim_start().strip_prefix("--> ")
            && place.starts_with(&format!("{file}:"))
        {
            warnings.push(format!("{place}: {what}"));
        }
    }
    warnings
}

pub fn crash(outcome: &Outcome, file: &str) -> Option<Crash> {
    let aborted = outcome.status == Status::Signal(libc::SIGABRT);
    if aborted && outcome.stderr.contains("has overflowed its stack") {
        return Some(Crash::StackOverflow);
    }
    if aborted && outcome.stderr.contains("memory allocation of ") {
        return Some(Crash::AllocationRefused);
    }
    let (head, tail) = (outcome.stderr.head(), outcome.stderr.tail());
    // A long backtrace may begin in the head and end in the tail.
    let whole = format!("{head}\n{tail}");
    first_panic(&tail, file).or_else(|| first_panic(&whole, file)).map(Crash::Error)
}

/// `panicked at FILE:LINE:COLUMN:` and the line after it. The first panic is the cause. If it is in
/// another file, a backtrace tells which line of this one led to it.
fn first_panic(stderr: &str, file: &str) -> Option<String> {
    let report = &stderr[stderr.find(" panicked at ")? + 1..];
    let lines: Vec<_> = report.lines().take(2).collect();
    let panic = clip(&lines.join(" "), 300);
    match first_line_of(file, report) {
        Some(line) if !panic.contains(&line) => Some(format!("at {line} called code that {panic}")),
        _ => Some(panic),
    }
}
