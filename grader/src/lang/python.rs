//! Python.

use std::ffi::OsString;
use std::sync::OnceLock;

use super::builder::{COMPILER_LIMITS, compiled};
use super::tool::{Search, words};
use super::{Builder, Built, Crash, Language, Streams};
use crate::model::{Fault, Source};
use crate::process::{Outcome, Status};

/// Starts a helper so that an uncaught exception is no verdict: Python exits 1 for it, which reads
/// as WA, or even 0 if it was in a thread.
const GUARD: &str = "\
import os, runpy, sys, threading
def crash(*error):
    sys.__excepthook__(*error)
    sys.stderr.flush()
    os._exit(70)
def thread_ended(end):
    if end.exc_type is not SystemExit or end.exc_value.code:
        crash(end.exc_type, end.exc_value, end.exc_traceback)
sys.excepthook, threading.excepthook = crash, thread_ended
del sys.argv[0]
sys.path[0] = os.path.dirname(sys.argv[0])
runpy.run_path(sys.argv[0], run_name='__main__')";

const SYNTAX_CHECK: &str = "\
import sys
sys.tracebacklimit = 0
compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";

pub struct Python {
    interpreter: Search,
}

impl Default for Python {
    fn default() -> Self {
        let interpreter = Search {
            what: "Python 3",
            variable: "PYTHON",
            usual_names: &["python3"],
            // It is asked where it is, because a version manager's shim costs more than a case.
            question: &["-c", "import sys; print(sys.executable)"],
            found: OnceLock::new(),
        };
        Self { interpreter }
    }
}

impl Language for Python {
    fn name(&self) -> &str {
        "python"
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["py"]
    }

    fn template(&self, streams: Streams) -> String {
        let Streams::Files { input, output } = streams else {
            return include_str!("../../templates/interactive.py").to_owned();
        };
        let mut opening = "def main() -> None:\n".to_owned();
        let template = include_str!("../../templates/solution.py");
        let heading = opening.clone();
        if let Some(name) = input {
            opening += &format!("    sys.stdin = open({name:?})\n");
        }
        if let Some(name) = output {
            opening += &format!("    sys.stdout = open({name:?}, \"w\")\n");
        }
        template.replacen(&heading, &opening, 1)
    }

    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault> {
        let python = self.interpreter.tool_for(builder, &source.file)?.answer.trim_end();

        let mut check = words([python, "-c", SYNTAX_CHECK]);
        check.push(builder.short(&source.file).into());
        let outcome = builder.run_tool(check, COMPILER_LIMITS, None)?;
        compiled(&source.file, &outcome, COMPILER_LIMITS)?;

        let mut argv = vec![OsString::from(python)];
        argv.extend(builder.users_flags(source));
        if source.is_helper {
            argv.extend(words(["-c", GUARD]));
        }
        argv.push(source.file.clone().into());
        Ok(Built { argv, includes: Vec::new(), linked_stack: None })
    }

    fn crash(&self, outcome: &Outcome) -> Option<Crash> {
        if outcome.status != Status::Code(1) {
            return None;
        }
        let stderr = outcome.stderr.tail();
        let exception = stderr.lines().last()?;
        if exception.starts_with("MemoryError") {
            Some(Crash::AllocationRefused)
        } else if exception.starts_with("OSError: [Errno 27]") {
            // Python ignores the signal for too large a file.
            Some(Crash::FileTooLarge)
        } else {
            None
        }
    }
}
