//! Accepts any Beckett cycle, and `IMPOSSIBLE` where the answer says so.

use std::collections::VecDeque;
use std::process::exit;
use std::{env, fs, panic};

fn check(input: &str, output: &[&str], answer: &[&str]) -> Result<(), String> {
    let n: usize = input.trim().parse().expect("the input is N");
    if output == ["IMPOSSIBLE"] {
        assert!(!answer.is_empty(), "IMPOSSIBLE can be judged only against an answer");
        return if output == answer { Ok(()) } else { Err("line 1: a cycle exists".into()) };
    }
    let mut out = VecDeque::new();
    for (line, stone) in (1..).zip(gray_cycle(n, output)?) {
        if !out.contains(&stone) {
            out.push_back(stone);
        } else if let Some(longest) = out.pop_front().filter(|&longest| longest != stone) {
            let (stone, longest) = (stone + 1, longest + 1);
            return Err(format!("line {line}: stone {stone} goes back before stone {longest}"));
        }
    }
    assert!(answer != ["IMPOSSIBLE"], "the answer is IMPOSSIBLE, but this cycle is right");
    Ok(())
}

/// The stone of each move, from 0, if the moves are a Gray cycle.
fn gray_cycle(n: usize, output: &[&str]) -> Result<Vec<usize>, String> {
    let total = 1 << n;
    let mut is_visited = vec![false; total];
    let (mut state, mut moves) = (0, Vec::new());
    for (line, &text) in (1..).zip(output) {
        let fault = |reason: String| Err(format!("line {line}: {reason}"));
        if line > total {
            return fault(format!("too many moves: the cycle is complete after {total}"));
        }
        let Some(stone) = (0..n).find(|stone| (stone + 1).to_string() == text.trim()) else {
            return fault(format!("expected a stone from 1 to {n}, got {text:.20?}"));
        };
        is_visited[state] = true;
        state ^= 1 << stone;
        if line == total && state != 0 {
            return fault("the last move does not return to the start".into());
        } else if line < total && is_visited[state] {
            return fault(format!("moving stone {} repeats a state", stone + 1));
        }
        moves.push(stone);
    }
    match moves.len() {
        got if got == total => Ok(moves),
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
