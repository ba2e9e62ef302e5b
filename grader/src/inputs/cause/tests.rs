//! The split and the search, on inputs whose tests are known and solutions that are simulated.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::search::{Alone, Failure, Ran, Runs, locate};
use super::split::Split;

struct Simulated<F>(F);

impl<F: Fn(&str) -> Option<Ran>> Runs for Simulated<F> {
    fn run(&mut self, input: &[u8]) -> Option<Ran> {
        self.0(str::from_utf8(input).unwrap())
    }

    fn is_rejected_alike(&mut self, _: &[u8], output: &[u8]) -> Option<bool> {
        Some(output.contains(&b'!'))
    }
}

/// A solution of tests that are a count and that many lines. It answers each by its index and lines.
fn solution(answer: impl Fn(usize, &[&str]) -> Option<String>) -> impl Runs {
    Simulated(move |input: &str| {
        let mut lines = input.lines();
        let mut output = String::new();
        for index in 0..lines.next()?.parse().ok()? {
            let count = lines.next()?.parse().ok()?;
            let test = (0..count).map(|_| lines.next()).collect::<Option<Vec<_>>>()?;
            let Some(line) = answer(index, &test) else { return Some(Ran::CrashedAlike) };
            output += &(line + "\n");
        }
        Some(Ran::Printed(output.into()))
    })
}

fn tests_of(input: &str) -> Option<Vec<&str>> {
    let split = Split::all(input.as_bytes()).into_iter().next()?;
    Some((0..split.count()).map(|index| str::from_utf8(split.test(index)).unwrap()).collect())
}

#[test]
fn the_usual_shapes_are_split() {
    for tests in [
        &["abc\n", "de f\n", "g\n"][..],
        &["3\n7 8 9\n", "1\n5\n"],
        &["2 7 8\n1 9\n", "0\n3 4 5 6\n"],
        &["0\n\n", "1\n5\n", "0\n\n"],
        &["2 3\n...\n.#.\n", "1 2\n##\n"],
        &["3\n1 2\n1 3\n", "1\n", "2\n1 2\n"],
        &["9 1\n4 5\n", "8 3\n1 2\n2 3\n3 4\n", "7 0\n"],
        &["2 1\na\nb\nq\n", "1 3\na\nq\nq\nq\n", "3 1\na\nb\nc\nq\n"],
        &["2\na b\n1\nq\n", "3\na b\nb c\n3\nq\nq\nq\n", "1\n2\nq\nq\n"],
        &["1\na a\n\n", "3\na a\nb b\nc c\n\n", "2\na a\nb b"],
    ] {
        let input = format!("{}\n{}", tests.len(), tests.concat());
        assert_eq!(tests_of(&input).as_deref(), Some(tests));
    }
}

#[test]
fn what_is_not_a_count_and_that_many_tests_is_not_split() {
    for input in ["", "\n", "1\n5\n", "3\n1 2 3\n", "2 5\na\nb\n", "2\na\nb\nc\n", "99999999999\n"]
    {
        assert_eq!(tests_of(input), None, "{input:?}");
    }
}

#[test]
fn a_list_whose_sum_is_wrong_is_not_taken_for_tests() {
    let mut sum = Simulated(|input: &str| {
        let sum: u32 = input.lines().skip(1).map(|line| line.parse::<u32>().unwrap()).sum();
        Some(Ran::Printed(format!("{sum}\n").into()))
    });
    for (input, output) in [("3\n1\n0\n11\n", "12\n"), ("2\n5\n0\n", "5\n")] {
        let failure = Failure::Differs { output: output.as_bytes(), at: 0 };
        assert!(locate(input.as_bytes(), failure, &mut sum).is_none());
    }
}

#[test]
fn a_list_with_a_fatal_item_is_not_taken_for_tests() {
    let mut count = Simulated(|input: &str| match input.contains('x') {
        true => Some(Ran::CrashedAlike),
        false => Some(Ran::Printed(input[..2].into())),
    });
    assert!(locate(b"3\na\nx\nb\n", Failure::Crashed, &mut count).is_none());
}

#[test]
fn a_numbered_answer_is_no_carried_state_but_a_running_total_is() {
    let input = b"3\n1\na\n2\nb\nc\n1\nd\n";
    let mut numbered = solution(|index, test| Some(format!("Case #{}: {}", index + 1, test[0])));
    let mut running = solution(|index, _| Some((index + 1).to_string()));
    let at_the_end = |output: &'static [u8]| Failure::Differs { output, at: output.len() - 2 };
    let failure = at_the_end(b"Case #1: a\nCase #2: b\nCase #3: d\n");
    assert_eq!(locate(input, failure, &mut numbered).unwrap().alone, Alone::FailsAlike);
    let located = locate(input, at_the_end(b"1\n2\n3\n"), &mut running).unwrap();
    assert_eq!(located.alone, Alone::Prints(b"1\n".into()));
}

#[test]
fn a_shape_that_fits_by_chance_gives_way_to_the_right_one() {
    // Six lines are also two tests of three.
    let input = b"2\n1\na\n3\nb\nc\nd\n";
    let mut first_line = solution(|_, test| Some(test[0].into()));
    let located = locate(input, Failure::Differs { output: b"a\nb\n", at: 0 }, &mut first_line);
    assert_eq!(located.unwrap().test(), b"1\na\n");
}

proptest! {
    #![proptest_config(crate::base::seeded(300))]

    #[test]
    fn the_failing_test_is_found_for_each_kind_of_failure(
        mut tests in vec(vec("[a-c]{1,2} [a-c]", 1..5), 2..40),
        failing: Index,
    ) {
        let failing = failing.index(tests.len());
        tests[failing][0] = "! !".into();
        let text = |test: &Vec<String>| format!("{}\n{}\n", test.len(), test.join("\n"));
        let input = format!("{}\n{}", tests.len(), tests.iter().map(text).collect::<String>());
        let input = input.as_bytes();

        let mut echo = solution(|_, test| Some(test.join("\n")));
        let mut crashing = solution(|_, test| (test[0] != "! !").then(|| "fine".into()));
        let output = &echo.output(input).unwrap()[..];
        let at = memchr::memchr(b'!', output).unwrap();
        for located in [
            locate(input, Failure::Differs { output, at }, &mut echo),
            locate(input, Failure::Rejected { output }, &mut echo),
            locate(input, Failure::Crashed, &mut crashing),
        ] {
            let located = located.unwrap();
            prop_assert_eq!((located.index, located.alone), (failing, Alone::FailsAlike));
            prop_assert_eq!(located.split.test(failing).to_vec(), text(&tests[failing]).into_bytes());
            prop_assert!(located.printed.is_empty() || located.printed.start == at);
        }
    }
}

#[test]
fn long_lines_are_split_as_short_ones_are() {
    let list = "7 ".repeat(600) + "\n";
    let test = format!("600 {list}{list}");
    assert_eq!(tests_of(&format!("2\n{test}1 7\n7\n")).unwrap(), [&test, "1 7\n7\n"]);
    assert_eq!(tests_of(&format!("600\n{list}")), None);
}
