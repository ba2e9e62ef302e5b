//! Accepts any path from A to B, and `NO` exactly where there is none. It needs no answer.

use std::process::exit;
use std::{env, fs, panic};

fn check(input: &str, output: &[&str], _answer: &[&str]) -> Result<(), String> {
    let numbers: Vec<usize> = input.split_whitespace().map(|t| t.parse().unwrap()).collect();
    let (size, a, b) = (1 << numbers[0], numbers[1], numbers[2]);
    let bits = (a ^ b).count_ones();
    let (word, total) = if bits % 2 == 1 { ("YES", 2) } else { ("NO", 1) };
    if output.first() != Some(&word) {
        return Err(format!("line 1: expected {word}, as A and B differ in {bits} of their bits"));
    } else if output.len() > total {
        return Err(format!("line {}: extra output", total + 1));
    } else if word == "NO" {
        return Ok(());
    }
    let path: Vec<&str> = output.get(1).unwrap_or(&"").split_ascii_whitespace().collect();
    if path.len() != size {
        return Err(format!("line 2: expected {size} numbers, got {}", path.len()));
    }
    let (mut seen_at, mut previous) = (vec![0; size], a);
    for (place, token) in (1..).zip(path) {
        let fault = |reason: String| Err(format!("line 2: number {place}, {token:.20}, {reason}"));
        let plain = |&value: &usize| value < size && value.to_string() == token;
        let Some(value) = token.parse().ok().filter(plain) else {
            return fault(format!("is not from 0 to {}", size - 1));
        };
        if seen_at[value] != 0 {
            return fault(format!("repeats number {}", seen_at[value]));
        } else if place == 1 && value != a {
            return fault(format!("is not the start, {a}"));
        } else if place > 1 && (value ^ previous).count_ones() != 1 {
            return fault(format!("is more than one bit from {previous}"));
        } else if place == size && value != b {
            return fault(format!("is not the end, {b}"));
        }
        (seen_at[value], previous) = (place, value);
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
