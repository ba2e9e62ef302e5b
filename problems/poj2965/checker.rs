//! Replays the switches, in any order. It works out the fewest itself, and needs no answer.

use std::process::exit;
use std::{env, fs, panic};

fn cross(row: usize, column: usize) -> u16 {
    0xF << (4 * row) | 0x1111 << column
}

/// The line's numbers, if it holds nothing else and they are written plainly.
fn numbers(line: &str) -> Option<Vec<i64>> {
    let number = |word: &str| word.parse().ok().filter(|number: &i64| number.to_string() == word);
    line.split_ascii_whitespace().map(number).collect()
}

fn check(input: &str, output: &[&str], _answer: &[&str]) -> Result<(), String> {
    let handles: Vec<char> = input.chars().filter(|handle| "+-".contains(*handle)).collect();
    assert_eq!(handles.len(), 16, "the input has 16 handles");
    let given = (0..16).filter(|&at| handles[at] == '+').fold(0, |board, at| board | 1 << at);

    let first = output.first().copied().unwrap_or_default();
    let Some(&[count @ 0..=i64::MAX]) = numbers(first).as_deref() else {
        return Err(format!("line 1: expected the number of switches, got {first:.20?}"));
    };
    let mut closed: u16 = given;
    for (line, &text) in (2..).zip(&output[1..]) {
        let fault = |reason: String| Err(format!("line {line}: {reason}"));
        if line - 1 > count {
            return fault(format!("extra output: the count on line 1 is {count}"));
        }
        match numbers(text).as_deref() {
            Some(&[r @ 1..=4, c @ 1..=4]) => closed ^= cross(r as usize - 1, c as usize - 1),
            Some(&[r, c]) => return fault(format!("handle {r} {c} is out of range 1 to 4")),
            _ => return fault(format!("expected a row and a column, got {text:.20?}")),
        }
    }
    let listed = output.len() as i64 - 1;
    if listed < count {
        return Err(format!("line 1: the count is {count}, but the lines give {listed}"));
    }
    if closed != 0 {
        let at = closed.trailing_zeros();
        return Err(format!("handle {} {} is left closed", at / 4 + 1, at % 4 + 1));
    }
    // The one shortest set is of the handles whose cross holds an odd number of `+`.
    let fewest: u32 = (0..16).map(|at| (given & cross(at / 4, at % 4)).count_ones() % 2).sum();
    if count != i64::from(fewest) {
        return Err(format!("line 1: {count} switches are not the fewest: {fewest} are enough"));
    }
    Ok(())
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
