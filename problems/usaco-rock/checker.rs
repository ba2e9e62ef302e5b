//! Accepts any Gray cycle. To write your own checker, keep `main` and replace `check`.
//!
//! It is called as `checker INPUT OUTPUT ANSWER`, and exits 0 for AC and 1 for WA. A reason that
//! starts with `line N:` makes the report show that line of the output.

use std::process::exit;
use std::{env, fs, panic};

fn check(input: &str, output: &[&str], _answer: &[&str]) -> Result<(), String> {
    let n: usize = input.trim().parse().expect("the input is N");
    let (start, total) = ("O".repeat(n), (1 << n) + 1);
    let mut visited_on = vec![0; 1 << n];
    let mut previous = 0;
    for (line, &text) in (1..).zip(output) {
        let fault = |reason: String| Err(format!("line {line}: {reason}"));
        if line > total {
            return fault(format!("too many lines: the cycle is complete after {total}"));
        }
        if let Some(letter) = text.chars().find(|letter| !"OX".contains(*letter)) {
            return fault(format!("wrong letter {letter:?}: a hole is O or X"));
        }
        if text.len() != n {
            return fault(format!("wrong width: expected {n} holes, got {}", text.len()));
        }
        let state = text.bytes().fold(0, |state, hole| 2 * state + usize::from(hole == b'X'));
        let changes = (state ^ previous).count_ones();
        if line == 1 && state != 0 {
            return fault(format!("the first state must be {start}, not {text}"));
        } else if line > 1 && changes == 0 {
            return fault(format!("no change: {text} repeats the line before"));
        } else if changes > 1 {
            return fault(format!("{changes} holes change at once; a move changes one"));
        } else if line == total && state != 0 {
            return fault(format!("no return to the start: the last state is {text}, not {start}"));
        } else if line < total && visited_on[state] != 0 {
            return fault(format!("{text} was already visited on line {}", visited_on[state]));
        }
        (visited_on[state], previous) = (line, state);
    }
    match output.len() {
        got if got == total => Ok(()),
        got if got + 1 == total => Err(format!(
            "line {total}: no return to the start: too few lines, the last {start} is missing"
        )),
        got => Err(format!("line {}: too few lines: expected {total}, got {got}", got + 1)),
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_ascii_end().lines().map(str::trim_ascii_end).collect()
}

/// `checker INPUT OUTPUT ANSWER` exits 0 for AC, 1 for WA, 7 for points and 3 for its own failure.
fn main() {
    let judged = panic::catch_unwind(|| {
        let text = |path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        let files: Vec<String> = env::args_os().skip(1).map(text).collect();
        check(&files[0], &lines(&files[1]), &lines(&files[2]))
    });
    if let Err(reason) = judged.unwrap_or_else(|_| exit(3)) {
        eprintln!("{reason}");
        exit(if reason.starts_with("points ") { 7 } else { 1 });
    }
}
