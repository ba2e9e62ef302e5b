//! How `stress` shrinks the input that it found.

use predicates::prelude::*;
use predicates::str::contains;

use crate::causes::{CARRIES, RIGHT, many_tests, wrong_on_37};
use crate::fixture::*;

const SAVED: &str = "testdata/sum/stress-0.in";

/// The problem is to count the different numbers of a list. Its one duplicate is overlooked.
fn with_a_long_list() -> Space {
    let space = Space::with(r#"println!("{a}");"#);
    let list = "(0..200).map(|i| (1000 + 7919 * if i == 171 { 23 } else { i }).to_string())";
    let generator = format!(r#"println!("200\n{{}}", {list}.collect::<Vec<_>>().join(" "));"#);
    let count = r#"println!("{}", std::collections::BTreeSet::from_iter(&v[1..]).len());"#;
    space.write("problems/sum/generator.rs", helper(&generator));
    space.write("problems/sum/reference.rs", program(count));
    space
}

fn with_many_tests(solution: &str) -> Space {
    let space = Space::with(solution);
    space.write("problems/sum/generator.rs", helper(&format!("print!({:?});", many_tests(60).0)));
    space.write("problems/sum/reference.rs", program(RIGHT));
    space
}

#[test]
fn with_a_validator_a_list_with_one_duplicate_shrinks_to_two_numbers() {
    let space = with_a_long_list();
    let valid = "assert!(a as usize == v.len() - 1 && v[1..].iter().all(|&x| x >= 5));";
    space.write("problems/sum/validator.rs", program(valid));
    space.run("stress sum --runs 1").code(1).stdout(contains("shrunk from 1461 bytes to 6"));
    assert_eq!(space.read(SAVED), "2\n5 5\n");
    assert_eq!(space.read("testdata/sum/stress-0.out"), "1\n");
    space.run("stress sum --runs 1 --jobs 3").code(1).stdout(contains("already saved"));
}

#[test]
fn without_a_validator_a_list_stays_whole() {
    let space = with_a_long_list();
    let report = contains("with a validator").and(contains("shrunk from").not());
    space.run("stress sum --runs 1").code(1).stdout(report);
    assert!(space.read(SAVED).starts_with("200\n"));
}

#[test]
fn no_step_trades_the_failure_for_another() {
    let space = with_a_long_list();
    space.write(MAIN, program(r#"assert!(a > 3); println!("{a}");"#));
    space.write("problems/sum/validator.rs", program("assert!(a as usize == v.len() - 1);"));
    space.run("stress sum --runs 1").code(1).stdout(contains("stress-0: WA"));
    assert_eq!(space.read(SAVED), "4\n0 0 0 0\n");
}

#[test]
fn many_tests_are_cut_down_to_the_one_that_fails() {
    let space = with_many_tests(&wrong_on_37("sum + 1"));
    space.run("stress sum --runs 1").code(1);
    assert_eq!(space.read(SAVED), "1\n2\n37\n37\n");
}

#[test]
fn a_fault_that_takes_two_tests_keeps_two() {
    let space = with_many_tests(CARRIES);
    space.run("stress sum --runs 1").code(1);
    assert_eq!(space.read(SAVED), "2\n1\n36\n2\n37\n37\n");
}

#[test]
fn with_a_checker_alone_many_tests_are_cut_down_too() {
    let space = with_many_tests(&wrong_on_37("-1"));
    space.remove("problems/sum/reference.rs");
    let checker = r#"exit(i32::from(file(2).is_empty() || file(2).contains('-')))"#;
    space.write("problems/sum/checker.rs", helper(checker)).run("stress sum --runs 1").code(1);
    assert_eq!(space.read(SAVED), "1\n2\n37\n37\n");
}

#[test]
fn a_list_with_an_item_on_each_line_is_not_cut_as_if_it_were_tests() {
    let space = Space::with(r#"println!("0");"#);
    space.write("problems/sum/generator.rs", helper(r#"println!("4\n5\n6\n7\n8");"#));
    space.write("problems/sum/reference.rs", program(r#"println!("{}", v.len());"#));
    space.run("stress sum --runs 1").code(1);
    assert_eq!(space.read(SAVED), "4\n5\n6\n7\n8\n");
}
