//! Turns the ring past the sensors. It accepts `IMPOSSIBLE` where the answer says so.

use std::process::exit;
use std::{env, fs, panic};

fn check(input: &str, output: &[&str], answer: &[&str]) -> Result<(), String> {
    let numbers: Vec<usize> = input.split_whitespace().map(|t| t.parse().unwrap()).collect();
    let (n, p) = (numbers[0], numbers[1]);
    let fault = |reason: String| Err(format!("line 1: {reason}"));
    if output.len() > 1 {
        return Err("line 2: extra output".into());
    } else if output == ["IMPOSSIBLE"] {
        assert!(!answer.is_empty(), "IMPOSSIBLE can be judged only against an answer");
        return if output == answer { Ok(()) } else { fault("a ring exists".into()) };
    }
    let ring: Vec<char> = output.first().unwrap_or(&"").chars().collect();
    if let Some(letter) = ring.iter().find(|letter| !"01".contains(**letter)) {
        return fault(format!("wrong letter {letter:?}: a bit is 0 or 1"));
    } else if ring.len() != p {
        return fault(format!("expected {p} bits, got {}", ring.len()));
    }
    let read = |position| (0..n).map(|sensor| ring[(position + sensor * p / n) % p]).collect();
    let readings: Vec<String> = (0..p).map(read).collect();
    for (position, here) in readings.iter().enumerate() {
        if let Some(first) = readings[..position].iter().position(|other| other == here) {
            return fault(format!("positions {first} and {position} both read {here}"));
        }
        let next = &readings[(position + 1) % p];
        let changes = here.chars().zip(next.chars()).filter(|(a, b)| a != b).count();
        if changes != 1 {
            return fault(format!(
                "{changes} sensors change after position {position}: {here} to {next}"
            ));
        }
    }
    assert!(answer != ["IMPOSSIBLE"], "the answer is IMPOSSIBLE, but this ring is right");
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
