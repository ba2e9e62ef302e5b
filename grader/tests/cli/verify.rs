//! `verify`.

use predicates::prelude::*;
use predicates::str::contains;

use crate::fixture::*;
use crate::stress::{FLAWED, with_helpers};

fn complete(body: &str) -> Space {
    let space = with_helpers(body);
    space.write(SETTINGS, "input_count = 40\ntime_limit_ms = 300\nmemory_limit_mib = 64");
    space.write("problems/sum/validator.rs", program("assert!(a >= 0);"));
    space.write(
        "problems/sum/checker.rs",
        helper(r#"exit(i32::from(file(2) != file(3) || file(2) == "bad\n"))"#),
    );
    space
}

#[test]
fn it_says_what_it_proved_and_changes_nothing() {
    let space = complete(SUM);
    let bodies = [
        ("ac", SUM),
        ("wa", ""),
        ("tle", "loop {}"),
        ("re", "panic!()"),
        ("mle", "black_box(vec![1u8; 99 << 20]);"),
    ];
    for (folder, body) in bodies {
        space.write(&format!("problems/sum/submissions/{folder}/x.rs"), program(body));
    }
    let before = space.files();
    let report = stdout(&space.run("verify --exhaustive").success());
    insta::assert_snapshot!("verified", report.rsplit_once(" in ").unwrap().0);
    assert!(space.files() == before);
}

#[test]
fn it_says_what_it_had_no_means_to_check() {
    let report = stdout(&Space::with(SUM).run("verify --exhaustive").success());
    insta::assert_snapshot!("bare", report.rsplit_once(" in ").unwrap().0);
    Space::empty().run("verify").code(2);
}

#[test]
fn a_wrong_verdict_is_exit_1_and_bad_data_or_helpers_exit_2() {
    for (file, content, code, words) in [
        (MAIN, program(""), 1, "the solution does not pass 1 of 1 case"),
        ("problems/sum/submissions/wa/x.rs", program(SUM), 1, "wa/x.rs should get WA, but gets AC"),
        ("problems/sum/submissions/wa/x.rs", "oops".into(), 1, "should get WA, but gets CE"),
        ("problems/sum/submissions/wrong/x.rs", program(""), 2, "names no verdict"),
        ("testdata/sum/1.in", "-1 4".into(), 2, "case 1: the validator"),
        ("testdata/sum/1.out", "bad".into(), 2, "the stored answer does not pass the checker"),
        ("problems/sum/reference.rs", program(""), 2, "reference.rs does not pass case 1"),
        ("problems/sum/generator.rs", "oops".into(), 2, "generator.rs does not compile"),
    ] {
        complete(SUM).write(file, content).run("verify").code(code).stdout(contains(words));
    }
}

#[test]
fn a_kattis_validator_accepts_with_42() {
    let space = Space::with(SUM);
    space.write(SETTINGS, "protocol = 'kattis'");
    for (exit, code) in [(42, 0), (0, 2)] {
        space
            .write("problems/sum/validator.rs", helper(&format!("exit({exit})")))
            .run("verify")
            .code(code);
    }
}

#[test]
fn a_reference_that_times_out_is_listed_and_no_fault() {
    let space = Space::with(SUM);
    space.write(SETTINGS, "helper_time_limit_ms = 200");
    space.write("problems/sum/reference.rs", program("loop {}"));
    space
        .run("verify")
        .success()
        .stdout(contains("not cross-checked, as the reference timed out: 1"));
}

#[test]
fn exhaustive_finds_the_first_wrong_invalid_or_repeated_input() {
    let space = complete(FLAWED);
    space.run("verify").success().stdout(contains("--exhaustive tries all 40"));
    space
        .run("verify --exhaustive")
        .code(1)
        .stdout(contains("wrong on input 11").and(contains("130321 11")));
    for (a, words) in [
        ("k % 25", "inputs 0 and 25 are the same"),
        ("8 - k", "input 9 of the generator: the validator"),
    ] {
        let generator =
            format!(r#"let k: i64 = args[1].parse().unwrap(); println!("{{}} 0", {a});"#);
        space.write("problems/sum/generator.rs", helper(&generator));
        space.run("verify --exhaustive").code(2).stdout(contains(words));
    }
}

#[test]
fn missing_data_hides_no_broken_helper_and_blames_no_sound_one() {
    let space = with_helpers(SUM);
    let report = contains("cannot be judged on 1 of 1 case").and(contains("reference").not());
    space.remove("testdata/sum/1.out").run("verify").code(2).stdout(report);
    space.remove("testdata/sum/1.in").write("problems/sum/validator.rs", "oops");
    space.run("verify").code(2).stdout(contains("validator.rs does not compile"));
}

#[test]
fn exhaustive_does_not_rest_on_a_checker_that_cannot_judge() {
    let space = complete(SUM);
    space.remove("problems/sum/reference.rs");
    space.run("verify --exhaustive").code(2).stdout(contains("seems to need an answer"));

    space.remove("testdata/sum/1.in").remove("testdata/sum/1.out");
    let run = space.write("problems/sum/checker.rs", helper("")).run("verify --exhaustive");
    run.code(2).stdout(contains("its AC proves nothing").and(contains("is right on").not()));
}
