//! Accepts the moves of any Gray cycle.

use std::process::exit;
use std::{env, fs, panic};

fn check(input: &str, output: &[&str], _answer: &[&str]) -> Result<(), String> {
    let n: i64 = input.trim().parse().expect("the input is N");
    let total = 1 << n;
    let mut reached_on = vec![None; total];
    reached_on[0] = Some(0);
    let mut state = 0;
    for (line, &text) in (1..).zip(output) {
        let fault = |reason: String| Err(format!("line {line}: {reason}"));
        if line > total {
            return fault(format!("too many moves: the cycle is complete after {total}"));
        }
        let words: Vec<&str> = text.split_ascii_whitespace().collect();
        if words.len() > 1 {
            return fault(format!("{} numbers on a line; print one move a line", words.len()));
        }
        let plain = |stone: &i64| stone.to_string() == words[0];
        let stone = match words.first().and_then(|word| word.parse().ok()).filter(plain) {
            None => return fault(format!("expected a stone's number, got {text:.20?}")),
            Some(0) => return fault("stone 0 is out of range: stones count from 1".into()),
            Some(stone) if (1..=n).contains(&stone) => stone,
            Some(stone) => return fault(format!("stone {stone} is out of range 1 to {n}")),
        };
        state ^= 1 << (stone - 1);
        match reached_on[state].replace(line) {
            Some(0) if line == total => {}
            _ if line == total => {
                return fault("the last move does not return to the start".into())
            }
            Some(0) => return fault("state repeated: this is the start, too early".into()),
            Some(first) => return fault(format!("state repeated: line {first} reached it too")),
            None => {}
        }
    }
    match output.len() {
        got if got == total => Ok(()),
        got if got + 1 == total => {
            Err(format!("line {total}: the last move, back to the start, is missing"))
        }
        got => Err(format!("line {}: too few moves: expected {total}, got {got}", got + 1)),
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
