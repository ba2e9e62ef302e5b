//! Accepts the moves of any Gray cycle.

use std::process::exit;
use std::{env, fs};

fn check(input: &str, output: &[&str]) -> Result<(), String> {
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
