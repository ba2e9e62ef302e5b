//! Decides whether an output is right. Edit `check`: as it is, only the stored answer passes.
//!
//! A reason that starts with `line N:` makes the report show that line of the output. One that
//! starts with `points 0.2` earns a fifth of the credit, given `checker_score = "fraction"`.

use std::process::exit;
use std::{env, fs, panic};

fn check(_input: &str, output: &[&str], answer: &[&str]) -> Result<(), String> {
    assert!(!answer.is_empty(), "this checker needs an answer until it is edited");
    match (0..output.len().max(answer.len())).find(|&at| output.get(at) != answer.get(at)) {
        Some(at) => Err(format!("line {}: not the stored answer", at + 1)),
        None => Ok(()),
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
