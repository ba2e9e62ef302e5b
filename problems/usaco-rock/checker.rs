//! Accepts any Gray cycle. To write your own checker, keep `main` and replace `check`.
//!
//! It is called as `checker INPUT OUTPUT ANSWER`, and exits 0 for AC and 1 for WA. A reason that
//! starts with `line N:` makes the report show that line of the output.

use std::process::exit;
use std::{env, fs};

fn check(input: &str, output: &[&str]) -> Result<(), String> {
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

fn main() {
    // A checker's own failure must exit 3: an `Err` from `main` would exit 1, which means WA.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        exit(3)
    }));
    let read = |argument| {
        let path = env::args_os().nth(argument).expect("usage: checker INPUT OUTPUT ANSWER");
        String::from_utf8_lossy(&fs::read(path).expect("a readable file")).into_owned()
    };
    let output = read(2);
    // Spaces at line ends, CR and blank lines at the end are forgiven.
    let lines: Vec<&str> = output.trim_ascii_end().lines().map(str::trim_ascii_end).collect();
    if let Err(reason) = check(&read(1), &lines) {
        eprintln!("{reason}");
        exit(1);
    }
}
