//! The workloads.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use tempfile::TempDir;

use crate::measure::{is_installed, race, ratio, report, run, seconds};

pub const GRADER: &str = env!("CARGO_BIN_EXE_grader");

const SUM: &str = r#"fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", input.split_whitespace().map(|t| t.parse::<i64>().unwrap()).sum::<i64>());
}"#;

/// 50 MB of numbers, then the input.
const COUNT: &str = r#"use std::io::*;
fn main() {
    let mut out = BufWriter::with_capacity(1 << 16, stdout().lock());
    (1_000_000..7_250_000).for_each(|n| writeln!(out, "{n}").unwrap());
    copy(&mut stdin(), &mut out).unwrap();
}"#;

pub fn write(root: &Path, path: &str, content: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), content).unwrap();
}

pub fn add_sum(root: &Path, id: &str, cases: u32) {
    write(root, &format!("solutions/{id}/src/main.rs"), SUM);
    for n in 0..cases {
        write(root, &format!("testdata/{id}/{n}.in"), &format!("{n} 7\n"));
        write(root, &format!("testdata/{id}/{n}.out"), &format!("{}\n", n + 7));
    }
}

/// An ordinary `rustc -O` build of a solution.
fn plain_build(root: &Path, id: &str) -> PathBuf {
    let source = format!("solutions/{id}/src/main.rs");
    run(root, 0, &["rustc", "-O", "--edition=2021", &source, "-o", "plain"]);
    root.join("plain")
}

pub fn tiny_cases() {
    let folder = TempDir::new().unwrap();
    let root = folder.path();
    add_sum(root, "few", 2000);
    add_sum(root, "lots", 20_000);
    let grade = |id| run(root, 0, &[GRADER, "grade", id]);
    grade("few");
    let built = glob::glob(&format!("{}/target/grader/programs/*/*/main", root.display()));
    let (own, plain) = (built.unwrap().next().unwrap().unwrap(), plain_build(root, "few"));
    let bare_loop = |program: &Path| {
        (0..2000).into_par_iter().for_each(|n| {
            let case = root.join(format!("testdata/few/{n}.in"));
            let ran = Command::new(program).stdin(File::open(&case).unwrap()).output().unwrap();
            assert_eq!(ran.stdout, fs::read(case.with_extension("out")).unwrap());
        })
    };
    let [few, on_plain, on_own, lots] = race(
        7,
        [&|| _ = grade("few"), &|| bare_loop(&plain), &|| bare_loop(&own), &|| _ = grade("lots")],
    );
    ratio("2,000 cases / bare loop, rustc -O build", few, on_plain);
    ratio("2,000 cases / bare loop, the grader's build", few, on_own);
    ratio("20,000 cases / 2,000 cases", lots, few);
    report("20,000 cases, peak memory", grade("lots"), "MiB");

    let jobs = format!("-j{}", rayon::current_num_threads());
    let rivals: [&[&str]; 2] = [
        &["toster", "--io", "testdata/few", "./plain"],
        &["oj", "test", &jobs, "-d", "testdata/few", "-c", "./plain"],
    ];
    for rival in rivals {
        if is_installed(rival[0]) {
            let [time, base] = race(3, [&|| _ = run(root, 0, rival), &|| bare_loop(&plain)]);
            ratio(&format!("{} / bare loop, rustc -O build", rival[0]), time, base);
        } else {
            println!("  {} is not installed", rival[0]);
        }
    }
}

pub fn large_answer() {
    let folder = TempDir::new().unwrap();
    let root = folder.path();
    write(root, "solutions/count/src/main.rs", COUNT);
    write(root, "testdata/count/right.in", "1\n");
    write(root, "testdata/count/wrong.in", "2\n");
    plain_build(root, "count");
    let answers = "cd testdata/count; ../../plain <right.in | tee right.out >wrong.out";
    run(root, 0, &["sh", "-c", answers]);
    for (case, code) in [("right", 0), ("wrong", 1)] {
        let grade = || run(root, code, &[GRADER, "grade", "--case", case]);
        let pipe = format!("./plain <testdata/count/{case}.in | cmp - testdata/count/{case}.out");
        let [time, base] =
            race(9, [&|| _ = grade(), &|| _ = run(root, code, &["sh", "-c", &pipe])]);
        ratio(&format!("50 MB, {case} / the solution piped into cmp"), time, base);
        report(&format!("50 MB, {case}, peak memory"), grade(), "MiB");
    }

    // No long stretch can be skipped here, so this shows the comparison's own speed.
    write(root, "testdata/count/spaced.in", "1\n");
    run(root, 0, &["sh", "-c", "cd testdata/count; sed 's/$/ /' right.out >spaced.out"]);
    let grade = |case| _ = run(root, 0, &[GRADER, "grade", "--case", case]);
    let [spaced, same] = race(5, [&|| grade("spaced"), &|| grade("right")]);
    ratio("50 MB with a space at each line's end / without", spaced, same);
}

/// Adds and builds problems of ten cases each.
fn add_problems(root: &Path, count: u32) {
    for id in (0..count).map(|n| format!("p{n}")) {
        add_sum(root, &id, 10);
        run(root, 0, &[GRADER, "new", &id]);
    }
    run(root, 0, &[GRADER, "grade"]);
}

pub fn many_problems() {
    let folders = [200, 1].map(|count| {
        let folder = TempDir::new().unwrap();
        run(folder.path(), 0, &[GRADER, "init"]);
        add_problems(folder.path(), count);
        folder
    });
    let grade = |at: usize| _ = run(folders[at].path(), 0, &[GRADER, "grade", "p0"]);
    let [among, alone] = race(31, [&|| grade(0), &|| grade(1)]);
    ratio("one problem among 200 / alone", among, alone);
}

/// Measures the last commit, with the crates already downloaded.
pub fn fresh_clone() {
    let folder = TempDir::new().unwrap();
    let root = folder.path();
    run(root, 0, &["git", "clone", concat!(env!("CARGO_MANIFEST_DIR"), "/.."), "."]);
    let launcher = if is_installed("just") { "just" } else { "scripts/grader" };
    let just = |words: &[&str]| _ = run(root, 0, &[&["env", launcher], words].concat());
    report("the first `just grade`", seconds(|| just(&["grade"])), "s");
    let tree = ["tree", "--package=grader", "--edges=normal,build", "--prefix=none", "--no-dedupe"];
    let tree = Command::new("cargo").args(tree).current_dir(root).output().unwrap().stdout;
    let crates: BTreeSet<_> = str::from_utf8(&tree).unwrap().lines().skip(1).collect();
    println!("  it builds {} crates besides the grader", crates.len());
    let [again] = race(9, [&|| just(&["grade"])]);
    report("`just grade` again", again, "s");

    let [before] = race(31, [&|| just(&["grade", "poj1753"])]);
    add_problems(root, 200);
    let [after] = race(31, [&|| just(&["grade", "poj1753"])]);
    ratio("`just grade poj1753`, 200 more / before", after, before);
}
