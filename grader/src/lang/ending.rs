//! What the way a program ended means: TLE, MLE, OLE, RE, or nothing against it.

use crate::base::text::{clip, millis};
use crate::model::verdict::{Fault, Verdict};
use crate::process::{Bytes, Limits, Outcome, Status, Stop};

/// A smaller peak may be the worker's own size, from which a program's count starts.
const MEASURABLE: Bytes = Bytes::mib(8);

/// The fault, with a message that can follow the program's name.
pub fn fault(outcome: &Outcome, limits: Limits) -> Option<Fault> {
    match exit_code(outcome, limits) {
        Ok(0) => None,
        Ok(code) => {
            let message = panic(outcome).unwrap_or_else(|| format!("exited with code {code}"));
            Some(Fault::new(Verdict::Re, message))
        }
        Err(fault) => Some(fault),
    }
}

/// The code of a program that exited by itself, within its limits.
pub fn exit_code(outcome: &Outcome, limits: Limits) -> Result<i32, Fault> {
    let overflowed = stack_overflowed(outcome);
    let passed = [
        (outcome.usage.cpu > limits.cpu, Stop::Cpu),
        (outcome.usage.memory > limits.memory && !overflowed, Stop::Memory),
        (outcome.status == Status::Signal(libc::SIGXFSZ), Stop::Output),
        // Python ignores that signal.
        (raised(outcome, "OSError: [Errno 27]"), Stop::Output),
    ];
    let passed = passed.into_iter().find_map(|(passed, limit)| passed.then_some(limit));
    let (time, stack) = (millis(limits.cpu), outcome.stack_limit);
    let (verdict, message) = match (outcome.stopped.or(passed), outcome.status) {
        (Some(Stop::Cpu), _) => (Verdict::Tle, format!("used more than {time} of CPU time")),
        (Some(Stop::Idle), _) => (
            Verdict::Tle,
            format!("was still waiting after {} (the limit is {time})", millis(outcome.usage.wall)),
        ),
        (Some(Stop::Memory), _) if outcome.usage.memory < MEASURABLE => {
            (Verdict::Fail, format!("cannot be held to a memory limit below {MEASURABLE}"))
        }
        (Some(Stop::Memory), _) => {
            (Verdict::Mle, format!("used more than {} of memory", limits.memory))
        }
        (Some(Stop::Output), _) => (Verdict::Ole, format!("wrote more than {}", limits.output)),
        (Some(Stop::Asked), _) => (Verdict::Fail, "was stopped".into()),
        (None, _) if overflowed && stack < limits.memory => (
            Verdict::Fail,
            format!(
                "had a stack overflow, but this system caps the stack at {stack}, below the \
                 memory limit; raise `ulimit -Hs`"
            ),
        ),
        (None, _) if overflowed => (Verdict::Re, "had a stack overflow".into()),
        (None, _) if allocation_failed(outcome) => {
            (Verdict::Mle, "asked for more memory than the system has".into())
        }
        (None, Status::Signal(signal)) => {
            let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
            (Verdict::Re, format!("was killed by {name} (signal {signal})"))
        }
        (None, Status::Code(code)) => return Ok(code),
    };
    Err(Fault::new(verdict, message))
}

fn stack_overflowed(outcome: &Outcome) -> bool {
    match outcome.status {
        Status::Signal(libc::SIGABRT) => outcome.stderr.contains("has overflowed its stack"),
        // C and C++ say nothing, so it is told from a stack that was growing and memory that is full.
        Status::Signal(libc::SIGSEGV) => {
            outcome.usage.memory.0 >= outcome.stack_limit.0 / 10 * 9
                && outcome.stack_seen.is_none_or(|stack| stack >= Bytes::mib(1))
        }
        _ => false,
    }
}

fn allocation_failed(outcome: &Outcome) -> bool {
    let signs = ["memory allocation of ", "std::bad_alloc"];
    outcome.status == Status::Signal(libc::SIGABRT)
        && signs.iter().any(|sign| outcome.stderr.contains(sign))
        || raised(outcome, "MemoryError")
}

/// Whether a Python program ended with this exception.
fn raised(outcome: &Outcome, exception: &str) -> bool {
    outcome.status == Status::Code(1)
        && outcome.stderr.tail().lines().last().is_some_and(|line| line.starts_with(exception))
}

/// Rust's `panicked at FILE:LINE:COLUMN:` and the line after it. The first panic is the cause.
fn panic(outcome: &Outcome) -> Option<String> {
    [outcome.stderr.tail(), outcome.stderr.head()].iter().find_map(|stderr| {
        let lines = stderr[stderr.find(" panicked at ")? + 1..].lines();
        Some(clip(&lines.take(2).collect::<Vec<_>>().join(" "), 300))
    })
}
