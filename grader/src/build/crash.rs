//! Reads the cause of a crash from what a language's runtime printed.
//!
//! In each function `file` is the program's source, as its compiler was given it.

use crate::base::text::clip;
use crate::run::{Outcome, Status};

/// The most bytes of a message that go into a verdict's reason.
const MAX_MESSAGE: usize = 300;

/// What a language's runtime says of a program's end.
#[derive(PartialEq)]
pub enum Crash {
    StackOverflow,
    AllocationRefused,
    /// A heap that is as large as the memory limit has no more room.
    HeapFull,
    FileTooLarge,
    /// A panic or an exception, in words that can follow the program's name.
    Error(String),
    /// The same, where the runtime then exits with a code that the program might have chosen.
    Uncaught(String),
}

pub fn rust(outcome: &Outcome, file: &str) -> Option<Crash> {
    let aborted = outcome.aborted();
    if aborted && outcome.stderr.contains("has overflowed its stack") {
        return Some(Crash::StackOverflow);
    }
    if aborted && outcome.stderr.contains("memory allocation of ") {
        return Some(Crash::AllocationRefused);
    }
    // A long backtrace may begin in the head and end in the tail.
    let in_tail = first_panic(&outcome.stderr.tail(), file);
    in_tail.or_else(|| first_panic(&both_ends(outcome), file)).map(Crash::Error)
}

/// `panicked at FILE:LINE:COLUMN:` and the line after it. The first panic is the cause. If it is in
/// another file, a backtrace tells which line of this one led to it.
fn first_panic(stderr: &str, file: &str) -> Option<String> {
    let report = &stderr[stderr.find(" panicked at ")? + 1..];
    let lines: Vec<_> = report.lines().take(2).collect();
    let panic = clip(&lines.join(" "), MAX_MESSAGE);
    match first_line_of(file, report) {
        Some(line) if !panic.contains(&line) => Some(format!("at {line} called code that {panic}")),
        _ => Some(panic),
    }
}

/// What the C++ library and the sanitizers say.
pub fn c(outcome: &Outcome, file: &str) -> Option<Crash> {
    const REFUSALS: [&str; 4] = [
        "std::bad_alloc",
        "Sanitizer: allocation-size-too-big",
        "Sanitizer: out-of-memory",
        "Sanitizer: out of memory",
    ];

    let stderr = both_ends(outcome);
    let aborted = outcome.aborted();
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
    Some(Crash::Error(clip(&what, MAX_MESSAGE) + &place))
}

/// A failed assertion, or an exception that nothing caught.
fn abort_message(stderr: &str) -> Option<String> {
    if let Some((_, rest)) = stderr.split_once("uncaught exception of type ") {
        return Some(format!("threw {}", rest.lines().next()?));
    }
    if let Some((_, rest)) = stderr.split_once("terminate called after throwing an instance of ") {
        let mut lines = rest.lines();
        let kind = lines.next()?.trim_matches('\'');
        let what = lines.next().and_then(|line| line.trim().strip_prefix("what():"));
        let what = what.map(|what| format!(": {}", what.trim())).unwrap_or_default();
        return Some(format!("threw {kind}{what}"));
    }
    // As glibc and libstdc++ say it, then macOS, then Windows in its two ways.
    let forms = [
        (": Assertion ", " failed."),
        ("Assertion failed: (", "), function "),
        ("Assertion failed: ", ", file "),
        ("\nExpression: ", "\n"),
    ];
    let between = |(start, end): (&str, &str)| stderr.split_once(start)?.1.split_once(end);
    let (condition, _) = forms.into_iter().find_map(between)?;
    Some(format!("failed the assertion {}", condition.trim_matches(['`', '\''])))
}

pub fn python(outcome: &Outcome, file: &str) -> Option<Crash> {
    if outcome.status != Status::Code(1) {
        return None;
    }
    let stderr = outcome.stderr.tail();
    let (exception, line) = last_exception(&stderr, file)?;
    if exception.starts_with("MemoryError") {
        return Some(Crash::AllocationRefused);
    }
    // Python ignores the signal for too large a file.
    if exception.starts_with("OSError: [Errno 27]") {
        return Some(Crash::FileTooLarge);
    }
    let place = line.map(|line| format!(" at {file}:{line}")).unwrap_or_default();
    Some(Crash::Error(format!("raised {}{place}", clip(exception, MAX_MESSAGE))))
}

/// The exception that ends a traceback, and the innermost line of `file` on the way to it.
fn last_exception<'a>(stderr: &'a str, file: &str) -> Option<(&'a str, Option<&'a str>)> {
    let lines: Vec<_> = stderr.lines().collect();
    let Some(last_frame) = lines.iter().rposition(|line| line.starts_with("  File \"")) else {
        // With no memory left, Python prints the exception alone.
        return lines
            .last()
            .filter(|line| line.starts_with("MemoryError"))
            .map(|&line| (line, None));
    };
    let exception = lines[last_frame..].iter().find(|line| !line.starts_with(' '))?;
    let mention = format!("{}\", line ", file.replace('/', std::path::MAIN_SEPARATOR_STR));
    let own_frame = lines.iter().rev().find_map(|line| line.split_once(&mention));
    let number = own_frame.and_then(|(_, rest)| rest.split(',').next());
    Some((exception, number))
}

pub fn jvm(outcome: &Outcome, file: &str) -> Option<Crash> {
    const LIBRARIES: [&str; 4] = ["java.", "jdk.", "sun.", "kotlin."];

    let stderr = both_ends(outcome);
    if stderr.contains("Terminating due to java.lang.OutOfMemoryError") {
        return Some(Crash::HeapFull);
    }
    let thrown = jvm_exception(&stderr)?;
    let report = &stderr[stderr.find(thrown)?..];
    // What a static field's value throws is wrapped in another error.
    let report = report.rsplit_once("\nCaused by: ").map_or(report, |(_, cause)| cause);
    let exception = report.lines().next()?;
    if exception.starts_with("java.lang.StackOverflowError") {
        return Some(Crash::StackOverflow);
    }
    let mut frames = report.lines().filter_map(|line| line.trim_start().strip_prefix("at "));
    let own_frame = frames.find(|frame| !LIBRARIES.iter().any(|name| frame.starts_with(name)));
    let line = own_frame.and_then(|frame| frame.strip_suffix(')')?.rsplit_once(':'));
    let place = line.map(|(_, number)| format!(" at {file}:{number}")).unwrap_or_default();
    Some(Crash::Uncaught(format!("threw {}{place}", clip(exception, MAX_MESSAGE))))
}

/// `panic: WHAT` or `fatal error: WHAT`, and then the calls of each goroutine.
pub fn go(outcome: &Outcome, file: &str) -> Option<Crash> {
    if outcome.status != Status::Code(2) {
        return None;
    }
    let stderr = both_ends(outcome);
    let (_, report) = stderr.split_once("panic: ").or(stderr.split_once("fatal error: "))?;
    let what = match report.lines().next()? {
        "stack overflow" => return Some(Crash::StackOverflow),
        what if what.ends_with("out of memory") => return Some(Crash::AllocationRefused),
        what => clip(what, MAX_MESSAGE),
    };
    let place = go_line(report).map(|number| format!(" at {file}:{number}")).unwrap_or_default();
    Some(Crash::Uncaught(format!("panicked{place}: {what}")))
}

/// The innermost line of the source's copy, which has the second name among several files.
fn go_line(calls: &str) -> Option<&str> {
    let mut frames = calls.lines().filter_map(|line| line.trim_start().split_once(".go:"));
    let (_, rest) = frames.find(|(copy, _)| ["./Main", "./MainFile"].contains(copy))?;
    rest.split(' ').next()
}

/// Only Node and the JVM are known.
pub fn custom(outcome: &Outcome) -> Option<Crash> {
    let stderr = both_ends(outcome);
    let exception = jvm_exception(&stderr).or_else(|| node_exception(&stderr))?;
    if exception.starts_with("java.lang.OutOfMemoryError") {
        return Some(Crash::AllocationRefused);
    }
    Some(Crash::Uncaught(format!("threw {}", clip(exception, MAX_MESSAGE))))
}

fn jvm_exception(stderr: &str) -> Option<&str> {
    let (_, report) = stderr.split_once("Exception in thread \"")?;
    let (_, exception) = report.lines().next()?.split_once("\" ")?;
    Some(exception)
}

/// Node marks the place with a caret, names the exception, and signs off with its version.
fn node_exception(stderr: &str) -> Option<&str> {
    let (report, _) = stderr.split_once("\nNode.js v")?;
    let after_place = report.rsplit_once("^\n").map_or(report, |(_, rest)| rest);
    after_place.lines().find(|line| !line.is_empty())
}

/// All that was kept of stderr.
fn both_ends(outcome: &Outcome) -> String {
    outcome.stderr.head() + "\n" + &outcome.stderr.tail()
}

/// The end of a program's stderr. A sanitizer's report is cut after its summary, as the map of
/// memory that follows would fill the screen.
pub fn last_words(outcome: &Outcome) -> String {
    let mut words = outcome.stderr.tail();
    if let Some(map) = words.rfind("\nShadow bytes around the buggy address") {
        words.truncate(map);
    }
    words
}

/// `FILE:LINE`, for the first mention of a line of the file. It may follow a longer path.
fn first_line_of(file: &str, text: &str) -> Option<String> {
    for (start, mention) in text.match_indices(&format!("{file}:")) {
        let is_whole_name = start == 0 || text[..start].ends_with(['/', '\\', ' ', '\n']);
        let after = &text[start + mention.len()..];
        let number = after.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        if is_whole_name && !number.is_empty() && number != "0" {
            return Some(format!("{file}:{number}"));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gos_line_is_found_in_a_program_of_several_files() {
        let calls = "main.f()\n\t./judge.go:3 +0x1d\nmain.main()\n\t./MainFile.go:7 +0x2a";
        assert_eq!(go_line(calls), Some("7"));
    }

    #[test]
    fn another_file_whose_name_ends_the_same_is_passed_over() {
        let trace =
            "#0 in f lib/data.cpp:3\na.cpp: In function\n#1 in g /w/a.cpp:12:5\n#2 a.cpp:20";
        assert_eq!(first_line_of("a.cpp", trace).unwrap(), "a.cpp:12");
        assert_eq!(first_line_of("b.cpp", trace), None);
    }
}
