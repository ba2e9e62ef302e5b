//! A source file outside any workspace.

use predicates::prelude::*;
use predicates::str::contains;

use crate::fixture::*;

const ADD: &str = "print(sum(map(int, input().split())))\n";

/// A folder that is no workspace, with `a.py` in it.
fn with_source(source: &str) -> Space {
    let space = Space::empty();
    std::fs::remove_dir(space.path("testdata")).unwrap();
    space.write("a.py", source);
    space
}

#[test]
fn it_is_graded_on_the_cases_beside_it_and_nothing_is_written_there() {
    let space = with_source(ADD);
    space.run("grade a.py").code(2).stdout(contains("tests/").and(contains("as a-1.in and")));
    space.run("grade b.py").code(2).stderr(contains("there is no file b.py"));
    space.write("1.in", "1 2").write("1.out", "3").write("checker.cpp", "another problem's");
    space.run("grade 1.in").code(2).stderr(contains("1.in is not a .rs"));
    assert_eq!(space.grade("a.py", 0)["cases_from"], "the pairs of files beside a.py");

    space.remove("checker.cpp").write("b.py", "print(4)");
    space.run("grade a.py").code(2).stdout(contains("--data PATH"));
    let failure = contains("cases from .\n").and(contains("just diff b.py 1 --data .\n"));
    space.run("grade b.py --data .").code(1).stdout(failure);
    space.run("diff b.py 1 --data .").code(1).stdout(contains("expected 3, got 4"));
    space.run("run b.py 1 --data .").stdout("4\n");
    assert!(!space.path("target").exists());
}

#[test]
fn problem_toml_goes_before_what_came_with_the_cases() {
    let space = with_source("while True: pass");
    let cph = r#"{"name": "A", "timeLimit": 200, "tests": [{"input": "", "output": "1"}]}"#;
    space.write(".cph/.a.py_0123456789abcdef0123456789abcdef.prob", cph);
    space.write("problem.toml", "ignore_case = true").expect_with("a.py", "TLE", "200 ms");
    space.write("problem.toml", "time_limit_ms = 100").expect_with("a.py", "TLE", "100 ms");
}

#[test]
fn a_folder_called_problems_does_not_make_it_a_workspaces() {
    let space = with_source("");
    space.write("problems/7/a.py", ADD).write("problems/7/1.in", "1 2");
    space.write("problems/7/1.out", "3").expect_with("problems/7/a.py", "AC", "");
    assert!(!space.path("target").exists());

    // A workspace's own file is judged there, from wherever it is named.
    space.write("w/solutions/sum.py", ADD).write("w/testdata/sum/1.in", "1 2");
    space.write("w/testdata/sum/1.out", "3");
    assert_eq!(space.grade("w/solutions/sum.py", 0)["id"], "sum");
    space.run("grade sum --root w --data .").code(2).stderr(contains("outside a workspace"));
}

#[test]
fn stress_needs_no_cases_and_stores_what_it_finds_beside_the_source() {
    let space = with_source("print(min(int(input()), 3))");
    space.run("stress a.py").code(2).stdout(contains("just describe a.py"));
    space.write("gen.py", "import sys; print(sys.argv[1])").write("brute.py", "print(input())");
    space.write("a.stress-4.in", "2\n").write("a.stress-4.out", "2\n");
    let stress = space.run("stress a.py --generator gen.py --reference brute.py --runs 5");
    stress.code(1).stdout(contains("saved as a.stress-4-2.in"));
    assert_eq!(space.read("a.stress-4-2.out") + &space.read("a.stress-4.in"), "4\n2\n");
    space.run("grade a.py").code(1).stdout(contains("a.py stress-4-2: WA"));

    space.write("b.py", "1 // (int(input()) - 5)").write("input.format", "n\n1 <= n <= 4");
    space.run("stress b.py --runs 20").success();
    space.write("b.format", "n\n5 <= n <= 5");
    space.run("stress b.py --runs 20").code(1).stdout(contains("saved as b.stress-0.limits.in"));
}

#[test]
fn copy_pastes_the_module_beside_it() {
    let space = with_source("from lib import three\nprint(three)");
    space.write("lib.py", "three = 1 + 2").write("a.in", "").write("a.out", "3");
    space.run("copy a.py").success().stdout(contains("three = 1 + 2"));
}

#[test]
fn a_rust_file_gets_its_packages_crates_and_library() {
    let space = with_source("");
    let package =
        |name| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    space.write("Cargo.toml", "[workspace.dependencies]\none.path = 'one'");
    space.write("one/Cargo.toml", package("one")).write("one/src/lib.rs", "pub const N: u8 = 1;");
    space.write("abc/Cargo.toml", package("my-abc") + "[dependencies]\none.workspace = true");
    space.write("abc/src/lib.rs", "pub const N: u8 = 2;");
    space.write("abc/src/bin/c.rs", "fn main() { println!(\"{}\", one::N + my_abc::N) }");
    space.write("abc/src/bin/c.in", "").write("abc/src/bin/c.out", "3");
    space.expect_with("abc/src/bin/c.rs", "AC", "");
    space.run("copy abc/src/bin/c.rs").success().stdout(contains("N: u8 = 2"));
}

#[test]
fn watch_follows_the_file_and_its_cases() {
    let space = with_source("print(4)");
    let watch = space.start("watch a.py");
    assert!(watch.until("waiting").contains("no cases yet"));
    space.write("test/1.in", "1 2").write("test/1.out", "3");
    watch.until("expected 3, got 4");
    space.write("a.py", ADD);
    watch.until("1 of 1 problem passed");
    space.write("test/1.out", "5");
    watch.until("expected 5, got 3");
}
