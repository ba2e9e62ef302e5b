//! `stress`.

use predicates::prelude::*;
use predicates::str::contains;

use crate::fixture::*;

/// Input K is `a K`, where `a` has fewer digits as K nears 30.
const GENERATOR: &str =
    r#"let k: i64 = args[1].parse().unwrap(); println!("{} {k}", (k - 30).pow(4));"#;

pub fn with_helpers(body: &str) -> Space {
    let space = Space::with(body);
    space.write("problems/sum/generator.rs", helper(GENERATOR));
    space.write("problems/sum/reference.rs", program(SUM));
    space
}

/// Wrong on inputs 11, 21, 31 and so on.
pub const FLAWED: &str = r#"println!("{}", a + b + i64::from(b > 10 && b % 10 == 1));"#;

#[test]
fn a_clean_run_says_where_to_go_on() {
    let space = with_helpers(SUM);
    let before = space.files();
    let report = contains("AC on 20 inputs (5 to 24)").and(contains("just stress sum --from 25"));
    space.run("stress sum --from 5 --runs 20").success().stdout(report);
    space.run("stress sum --seconds 0.3").success().stdout(contains("--from"));
    assert!(space.files() == before);
    space
        .write(SETTINGS, "input_count = 7")
        .run("stress sum")
        .success()
        .stdout(contains("all the inputs"));
    space.run("stress sum --from 7").code(2).stdout(contains("past the last input"));
}

#[test]
fn the_smallest_failure_is_shown_and_saved_once() {
    let space = with_helpers(FLAWED);
    space.expect("AC", "");
    for jobs in [1, 5] {
        let run = space.run(&format!("stress sum --runs 100 --jobs {jobs}")).code(1);
        run.stdout(
            contains("sum stress-31: WA, line 1: expected 32, got 33").and(contains("input 11 ")),
        );
    }
    assert_eq!(std::fs::read_dir(space.path("testdata/sum")).unwrap().count(), 4);
    assert_eq!(space.read("testdata/sum/stress-31.in"), "1 31\n");
    space.expect("WA", "expected 32, got 33");

    space
        .case("stress-31", "mine", "")
        .run("stress sum --runs 100")
        .code(1)
        .stdout(contains("stress-31-2.in"));
    assert_eq!(space.read("testdata/sum/stress-31.in"), "mine");
}

#[test]
fn a_helpers_fault_is_fail_and_names_it() {
    for (role, source, words) in [
        ("generator", helper("panic!()"), "the generator problems/sum/generator.rs panicked"),
        (
            "reference",
            helper("exit(4)"),
            "the reference problems/sum/reference.rs exited with code 4",
        ),
        ("validator", helper("exit(1)"), "the validator problems/sum/validator.rs rejects"),
        ("checker", helper("exit(1)"), "rejects the output of the reference"),
    ] {
        let space = with_helpers(SUM);
        let before = space.write(&format!("problems/sum/{role}.rs"), source).files();
        space.run("stress sum --runs 3").code(2).stdout(contains("FAIL").and(contains(words)));
        assert!(space.files() == before);
    }
}

#[test]
fn it_needs_a_generator_and_either_a_reference_or_a_checker() {
    Space::with(SUM).run("stress sum").code(2).stdout(contains("just new sum --stress"));
    let space = with_helpers(SUM);
    space
        .remove("problems/sum/reference.rs")
        .run("stress sum")
        .code(2)
        .stdout(contains("no reference"));
    space.write("problems/sum/checker.rs", helper("exit(i32::from(file(2) == \"30\\n\"))"));
    space
        .run("stress sum --runs 40")
        .code(1)
        .stdout(contains("saved as testdata/sum/stress-29.in"));
}
