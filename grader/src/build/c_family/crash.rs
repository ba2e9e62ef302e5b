//! What the C++ library and the sanitizers say when a program crashes.

use std::ffi::OsString;

use crate::base::text::clip;
use crate::build::trace::first_line_of;
use crate::build::{Crash, Environment};
use crate::model::Symbols;
use crate::run::{Outcome, Status};

/// A leak is no error. A failed assertion gets a backtrace. Less freed memory is held back.
const ADDRESS_OPTIONS: &str =
    "detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0:quarantine_size_mb=64";
const UNDEFINED_OPTIONS: &str = "print_stacktrace=1";

const REFUSALS: [&str; 4] = [
    "std::bad_alloc",
    "Sanitizer: allocation-size-too-big",
    "Sanitizer: out-of-memory",
    "Sanitizer: out of memory",
];

/// The user's own options come after these, and win.
pub fn sanitizer_options(symbols: Symbols) -> Environment {
    // A debugger stops at an abort, and not at an exit.
    let ending = if symbols == Symbols::Everything { "abort_on_error=1:" } else { "" };
    let with_users = |(name, usual): (&str, &str)| {
        let mut options = OsString::from(format!("{usual}:{ending}"));
        options.push(std::env::var_os(name).unwrap_or_default());
        (name.into(), options)
    };
    [("ASAN_OPTIONS", ADDRESS_OPTIONS), ("UBSAN_OPTIONS", UNDEFINED_OPTIONS)].map(with_users).into()
}

pub fn read(outcome: &Outcome, file: &str) -> Option<Crash> {
    let stderr = outcome.stderr.head() + "\n" + &outcome.stderr.tail();
    let aborted = outcome.status == Status::Signal(libc::SIGABRT);
    let summary = stderr.lines().rev().find(|line| line.starts_with("SUMMARY: "));
    if (aborted || summary.is_some()) && REFUSALS.iter().any(|sign| stderr.contains(sign)) {
        return Some(Crash::AllocationRefused);
    }
    let undefined = stderr.lines().find_map(|line| line.split_once(": runtime error: "));
    let what = match (undefined, summary) {
        (Some((_, what)), _) => format!("has undefined behaviour: {what}"),
        (None, Some(summary)) => abort_message(&stderr).unwrap_or(format!("crashed: {summary}")),
        (None, None) if aborted => abort_message(&stderr)?,
        (None, None) => return None,
    };
    // What the program printed earlier may name lines too.
    let report = ["ERROR: AddressSanitizer", ": runtime error: ", "Assertion "];
    let start = report.iter().find_map(|sign| stderr.find(sign)).unwrap_or(stderr.len());
    let start = stderr[..start].rfind('\n').unwrap_or(0);
    let line = first_line_of(file, &stderr[start..]).filter(|line| !what.contains(line));
    let place = line.map(|line| format!(", at {line}")).unwrap_or_default();
    Some(Crash::Error(clip(&what, 300) + &place))
}

/// A failed assertion, or an exception that nothing caught.
fn abort_message(stderr: &str) -> Option<String> {
    if let Some((_, rest)) = stderr.split_once("terminate called after throwing an instance of ") {
        let mut lines = rest.lines();
        let kind = lines.next()?.trim_matches('\'');
        let what = lines.next().and_then(|line| line.trim().strip_prefix("what():"));
        let what = what.map(|what| format!(": {}", what.trim())).unwrap_or_default();
        return Some(format!("threw {kind}{what}"));
    }
    let (_, rest) = stderr.split_once(": Assertion ")?;
    let condition = rest.lines().next()?.strip_suffix(" failed.")?;
    Some(format!("failed the assertion {}", condition.trim_matches(['`', '\''])))
}
