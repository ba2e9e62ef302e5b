//! The languages, and how the compiler of each is found and called.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};

use super::{COMPILER_LIMITS, cache, run_tool};
use crate::base::text::{self, shown};
use crate::load::workspace::Workspace;
use crate::model::verdict::{Fault, Verdict};
use crate::process::{Runner, Status};

/// Starts a Python helper so that an uncaught exception is no verdict: Python exits 1 for it,
/// which reads as WA, or even 0 if it was in a thread.
pub const PYTHON_GUARD: &str = "\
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

const PYTHON_SYNTAX_CHECK: &str = "\
import sys
sys.tracebacklimit = 0
compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Rust,
    Cpp,
    C,
    Python,
}

/// A compiler or interpreter that answered.
#[derive(Hash)]
pub struct Tool {
    pub program: OsString,
    version: String,
}

pub fn words<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<OsString> {
    words.into_iter().map(OsString::from).collect()
}

/// What rustc is told for a solution, with or without Cargo.
pub fn rust_flags(debug: bool) -> Vec<OsString> {
    let checks = if debug { " -Cdebug-assertions -Coverflow-checks" } else { "" };
    words(format!("--cfg ONLINE_JUDGE -Awarnings -Cstrip=symbols{checks}").split(' '))
}

impl Language {
    pub fn of(source: &Path) -> Result<Self> {
        Ok(match source.extension().and_then(|end| end.to_str()) {
            Some("rs") => Self::Rust,
            Some("cpp" | "cc" | "cxx") => Self::Cpp,
            Some("c") => Self::C,
            Some("py") => Self::Python,
            _ => bail!("{} is not a .rs, .cpp, .c or .py file", shown(source)),
        })
    }

    pub(super) fn find_tool(self, workspace: &Workspace) -> Result<Tool, Fault> {
        // Python is asked where it is, because a version manager's shim costs more than a case.
        let locate = ["-c", "import sys; print(sys.executable)"];
        let (what, variable, usual, question): (_, _, &[_], &[_]) = match self {
            Self::Rust => ("a Rust compiler", "RUSTC", &["rustc"], &["-vV"]),
            Self::Cpp => ("a C++ compiler", "CXX", &["g++", "clang++"], &["--version"]),
            Self::C => ("a C compiler", "CC", &["gcc", "clang"], &["--version"]),
            Self::Python => ("Python 3", "PYTHON", &["python3"], &locate),
        };
        let chosen = std::env::var(variable).ok().filter(|name| !name.is_empty());
        let names = chosen.as_deref().map_or_else(|| usual.to_vec(), |name| vec![name]);
        let mut said = String::new();
        for name in &names {
            let answer = Runner::take()?.scratch_file()?;
            let argv = words([*name].into_iter().chain(question.iter().copied()));
            match run_tool(workspace, argv, COMPILER_LIMITS, Some(answer.as_file())) {
                Ok(outcome) if outcome.status == Status::Code(0) => {
                    let version = text::read_to_string(answer.path())?;
                    let program = if self == Self::Python { version.trim_end() } else { name };
                    return Ok(Tool { program: program.into(), version });
                }
                Ok(outcome) => said += &format!("\n{name} failed: {}", outcome.stderr.head()),
                Err(error) => said += &format!("\n{error}"),
            }
        }
        let advice = format!("install {}, or name yours in ${variable}", usual.join(" or "));
        Err(Fault::new(Verdict::Fail, format!("{what}, and none was found: {advice}{said}")))
    }

    pub(super) fn flags(self, edition: &str, debug: bool) -> Vec<OsString> {
        let c_family = |standard| {
            let checks = ["-ftrapv", "-D_GLIBCXX_ASSERTIONS"].into_iter().filter(|_| debug);
            words([standard, "-O2", "-w", "-DONLINE_JUDGE"].into_iter().chain(checks))
        };
        match self {
            Self::Rust => [words(["-O", "--edition", edition]), rust_flags(debug)].concat(),
            Self::Cpp => c_family("-std=gnu++20"),
            Self::C => c_family("-std=gnu17"),
            Self::Python => words(["-c", PYTHON_SYNTAX_CHECK]),
        }
    }

    /// Flags for a program that starts without the dynamic loader, which is most of a tiny
    /// case's time. Not every system can link one.
    pub(super) fn static_flags(self) -> Vec<OsString> {
        let flags = ["-Ctarget-feature=+crt-static", "-Crelocation-model=static"];
        words(flags.into_iter().filter(|_| self == Self::Rust && cfg!(target_os = "linux")))
    }

    /// Names the source, and asks for the files of [`cache::Output::in_folder`].
    pub(super) fn file_arguments(self, source: &Path, folder: &Path) -> Vec<OsString> {
        let beside = Path::new(".").join(source).with_file_name("").into();
        let (source, program) = (source.into(), folder.join(cache::PROGRAM).into());
        match self {
            Self::Rust => {
                let flags = ["--emit=link,dep-info", "--crate-name", cache::PROGRAM, "--out-dir"];
                [words(flags), vec![folder.into(), source]].concat()
            }
            _ => [vec![source, "-I".into(), beside], words(["-lm", "-MMD", "-o"]), vec![program]]
                .concat(),
        }
    }
}
