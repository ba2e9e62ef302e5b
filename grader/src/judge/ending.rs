//! What the way a program ended means: TLE, MLE, OLE, RE, or nothing against it.
//!
//! If a limit stopped it, that limit is the verdict. Otherwise time comes first, then memory, then
//! output, then a crash. Where the machine gave less than the limits promise, the verdict is FAIL.

use crate::base::text::millis;
use crate::build::{Crash, Program};
use crate::model::{Bytes, Judgement, Limits, Verdict};
use crate::run::{Cause, Outcome, Status, Stop};

impl Program {
    /// Why its output is not worth checking, in words that can follow the program's name.
    pub fn failure(&self, outcome: &Outcome, limits: Limits) -> Option<Judgement> {
        match self.exit_code(outcome, limits) {
            Ok(0) => None,
            Ok(code) => {
                let reason = self.error(outcome).unwrap_or(format!("exited with code {code}"));
                Some(Judgement::failed(Verdict::Re, reason))
            }
            Err(failure) => Some(failure),
        }
    }

    /// Its exit code, if it exited by itself and within its limits.
    pub fn exit_code(&self, outcome: &Outcome, limits: Limits) -> Result<i32, Judgement> {
        // Most runs end so, and their stderr need not be read.
        let crash = match outcome.status {
            Status::Code(0) => None,
            _ => self.language.crash(outcome),
        };
        exit_code(outcome, limits, crash, self.built.linked_stack)
    }

    /// The panic or exception that it reported.
    pub fn error(&self, outcome: &Outcome) -> Option<String> {
        match self.language.crash(outcome)? {
            Crash::Error(words) | Crash::Uncaught(words) => Some(words),
            _ => None,
        }
    }
}

fn exit_code(
    outcome: &Outcome,
    limits: Limits,
    crash: Option<Crash>,
    linked_stack: Option<Bytes>,
) -> Result<i32, Judgement> {
    let stack = linked_stack.unwrap_or(outcome.stack_limit);
    let crash = if filled_its_stack(outcome, stack) { Some(Crash::StackOverflow) } else { crash };
    if let Some(limit) = outcome.stopped.or(limit_passed(outcome, limits, crash.as_ref())) {
        return Err(over_the_limit(limit, outcome, limits));
    }
    let (verdict, reason) = match (crash, &outcome.status) {
        (Some(Crash::StackOverflow), _) if linked_stack.is_some() && stack < limits.stack => {
            let reason = format!("had a stack overflow, but this system has no stack over {stack}");
            (Verdict::Fail, reason)
        }
        (_, Status::Killed { cause: Cause::StackOverflow, .. }) if linked_stack.is_none() => {
            let reason = "had a stack overflow, but on Windows this language has a small stack of \
                          its own; recurse in a thread with a larger one";
            (Verdict::Fail, reason.into())
        }
        (Some(Crash::StackOverflow), _) if stack < limits.stack => {
            let reason = format!(
                "had a stack overflow, but this system caps the stack at {}, below the memory \
                 limit; raise `ulimit -Hs`, or use a machine with more memory",
                outcome.stack_limit
            );
            (Verdict::Fail, reason)
        }
        (Some(Crash::StackOverflow), _) => (Verdict::Re, "had a stack overflow".into()),
        (Some(Crash::HeapFull), _) => {
            (Verdict::Mle, "filled its heap, which is as large as the memory limit".into())
        }
        (Some(Crash::AllocationRefused), _)
            if outcome.memory_cap < with_headroom(limits.memory) =>
        {
            let cap = outcome.memory_cap;
            let reason = format!("was refused memory, but this system gives a program only {cap}");
            (Verdict::Fail, reason)
        }
        (Some(Crash::AllocationRefused), _) => {
            (Verdict::Mle, "asked for more memory than the system has".into())
        }
        (_, Status::Killed { cause: Cause::Outside, name }) => {
            let reason =
                format!("was killed from outside by {name}; the machine may be out of memory");
            (Verdict::Fail, reason)
        }
        (Some(Crash::Error(words)), _) if outcome.aborted() => (Verdict::Re, words),
        (Some(Crash::Uncaught(words)), Status::Code(_)) => (Verdict::Re, words),
        (_, Status::Killed { name, .. }) => (Verdict::Re, format!("was killed by {name}")),
        (_, Status::Code(code)) => return Ok(*code),
    };
    Err(Judgement::failed(verdict, reason))
}

/// A program within its limit may reserve more than it touches, as a growing vector does.
fn with_headroom(memory: Bytes) -> Bytes {
    Bytes(memory.0 * 2)
}

/// The limit that a program passed without being stopped for it.
fn limit_passed(outcome: &Outcome, limits: Limits, crash: Option<&Crash>) -> Option<Stop> {
    if outcome.usage.cpu > limits.cpu {
        Some(Stop::Cpu)
    } else if outcome.usage.memory > limits.memory && crash != Some(&Crash::StackOverflow) {
        Some(Stop::Memory)
    } else if outcome.cause() == Some(Cause::FileTooLarge) || crash == Some(&Crash::FileTooLarge) {
        Some(Stop::Output)
    } else {
        None
    }
}

fn over_the_limit(limit: Stop, outcome: &Outcome, limits: Limits) -> Judgement {
    let time = millis(limits.cpu);
    let (verdict, reason) = match limit {
        Stop::Cpu => (Verdict::Tle, format!("used more than {time} of CPU time")),
        Stop::Idle => {
            let waited = millis(outcome.usage.wall);
            (Verdict::Tle, format!("was still waiting after {waited} (the limit is {time})"))
        }
        Stop::Memory => (Verdict::Mle, format!("used more than {} of memory", limits.memory)),
        Stop::Output => (Verdict::Ole, format!("wrote more than {}", limits.output)),
        Stop::Asked => (Verdict::Fail, "was stopped".into()),
    };
    Judgement::failed(verdict, reason)
}

/// C and C++ say nothing of an overflow. On Unix it is told from a stack that grew, and memory that is full.
fn filled_its_stack(outcome: &Outcome, allowed: Bytes) -> bool {
    match outcome.cause() {
        Some(Cause::StackOverflow) => true,
        Some(Cause::BadAccess) if cfg!(unix) => {
            outcome.usage.memory.0 >= allowed.0 / 10 * 9
                && outcome.stack_seen.is_none_or(|stack| stack >= Bytes::mib(1))
        }
        _ => false,
    }
}
