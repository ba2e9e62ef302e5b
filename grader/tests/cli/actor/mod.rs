//! Programs that need no compiler, for the tests in which the language is not the point.
//!
//! `program.rs` is compiled once, and set up as the language of `.act` files. Such a file is a
//! script of that program's steps.

#[expect(dead_code, reason = "it is a module only so that it is checked and formatted")]
mod program;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::fixture::*;

pub const SOLUTION: &str = "solutions/sum.act";
pub const CHECKER: &str = "problems/sum/checker.act";
pub const INTERACTOR: &str = "problems/sum/interactor.act";

static ACTOR: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let name = format!("actor{}", std::env::consts::EXE_SUFFIX);
    // It is moved into place, since another run of the tests may be using the last one.
    let draft = tempfile::tempdir_in(folder).unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/actor/program.rs");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition", "2024", source, "-o"]).arg(draft.path().join(&name));
    assert!(rustc.status().unwrap().success());
    std::fs::rename(draft.path().join(&name), folder.join(&name)).unwrap();
    folder.join(name)
});

impl Space {
    /// An empty workspace that knows `.act` files.
    pub fn for_actors() -> Self {
        let space = Self::empty();
        let run = serde_json::json!([&*ACTOR, "{source}"]);
        space.write("grader.toml", format!("[languages.act]\nextension = 'act'\nrun = {run}\n"));
        space
    }

    /// As [`Space::with`], but the solution is this script.
    pub fn acting(script: &str) -> Self {
        let space = Self::for_actors();
        space.write(SOLUTION, script).case("1", "1 2\n", "3\n");
        space.write(SETTINGS, "time_limit_ms = 1000\nmemory_limit_mib = 64\n");
        space
    }

    /// Grades once, with a case for each row: its input, answer, verdict and words of its message.
    /// Returns the cases.
    #[track_caller]
    pub fn expect_each(&self, rows: &[(&str, &str, &str, &str)]) -> Vec<Value> {
        for (number, (input, answer, ..)) in (1..).zip(rows) {
            self.case(&format!("{number}"), input, answer);
        }
        let code_of = |verdict| match verdict {
            "AC" => 0,
            "FAIL" | "UNCHECKED" => 2,
            _ => 1,
        };
        let problem = self.grade("", rows.iter().map(|row| code_of(row.2)).max().unwrap());
        let cases = problem["cases"].as_array().unwrap();
        assert_eq!(cases.len(), rows.len(), "{problem}");
        for (case, (input, _, verdict, words)) in cases.iter().zip(rows) {
            assert_eq!(case["verdict"], *verdict, "{input}: {case}");
            let message = case["message"].as_str().unwrap_or_default();
            assert!(message.contains(words), "{input}: no {words:?} in {case}");
        }
        cases.clone()
    }
}
