//! `list` on a large archive, against the least that it must do: look at every file.

use tempfile::TempDir;

use crate::measure::{race, ratio, report, run};
use crate::parts::{GRADER, add_sum, write};

const PROBLEMS: u32 = 2000;

pub fn list() {
    let folder = TempDir::new().unwrap();
    let root = folder.path();
    for id in (0..PROBLEMS).map(|n| format!("p{n}")) {
        add_sum(root, &id, 10);
        write(root, &format!("problems/{id}/problem.toml"), "time_limit_ms = 1000\n");
    }
    // With no compiler every result is FAIL, which is as good to list and far quicker to get.
    let no_compiler = ["env", "RUSTC=/no/compiler", GRADER];
    run(root, 2, &[&no_compiler[..], &["grade"]].concat());

    let list = || run(root, 0, &[&no_compiler[..], &["list"]].concat());
    let find = ["find", "solutions", "problems", "testdata", "target", "-size", "+1"];
    let [time, base] = race(9, [&|| _ = list(), &|| _ = run(root, 0, &find)]);
    ratio("list, 2,000 graded problems / find on their files", time, base);
    report("list, 2,000 graded problems, peak memory", list(), "MiB");
}
