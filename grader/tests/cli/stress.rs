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
fn it_needs_a_generator_and_checks_answers_with_a_reference_or_a_checker() {
    Space::with(SUM).run("stress sum").code(2).stdout(contains("just new sum --stress"));
    let space = with_helpers(SUM);
    space
        .remove("problems/sum/reference.rs")
        .run("stress sum --runs 5")
        .success()
        .stdout(contains("answers were not checked").and(contains("AC").not()));
    let checker = r#"exit(i32::from(["", "30\n"].contains(&&*file(2))))"#;
    space.write("problems/sum/checker.rs", helper(checker));
    space
        .run("stress sum --runs 40")
        .code(1)
        .stdout(contains("saved as testdata/sum/stress-29.in"));
}

#[test]
fn it_says_how_many_inputs_were_different() {
    let space = with_helpers(SUM);
    space.run("stress sum --runs 9").success().stdout(contains("different").not());
    space.write("problems/sum/generator.rs", helper(r#"println!("{} 2", args[1].len());"#));
    space.run("stress sum --runs 9").success().stdout(contains("all the same input"));
    space.run("stress sum --runs 11").success().stdout(contains("only 2 of them are different"));
}

#[test]
fn a_smaller_input_must_fail_in_the_same_way() {
    let space = with_helpers(&format!("assert!(b != 30 && b != 31); {FLAWED}"));
    space.run("stress sum --runs 40").code(1).stdout(contains("sum stress-21: WA"));
}

#[test]
fn nothing_is_saved_on_the_word_of_a_checker_that_needs_an_answer() {
    let space = with_helpers(SUM);
    space.remove("problems/sum/reference.rs");
    space.write("problems/sum/checker.rs", helper("exit(i32::from(file(2) != file(3)))"));
    let before = space.files();
    let run = space.run("stress sum --runs 3").code(2);
    let said = [&run.get_output().stdout[..], &run.get_output().stderr].concat();
    let said = String::from_utf8(said).unwrap();
    assert!(
        said.contains("accepts an empty output") && said.contains("new sum --stress"),
        "{said}"
    );
    assert!(space.files() == before);

    space.write(
        "problems/sum/checker.rs",
        helper("exit(i32::from(!file(2).starts_with(&file(3))))"),
    );
    space
        .run("stress sum --runs 3")
        .success()
        .stdout(contains("answers were not checked").and(contains("AC").not()));
}

#[test]
fn a_problem_that_lacks_a_part_is_not_stressed() {
    let space = with_helpers(FLAWED);
    space.write(SETTINGS, "missing = 'its checker'");
    space.run("stress sum --runs 20").code(2).stdout(contains("lacks its checker"));
}
