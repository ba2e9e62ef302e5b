//! Accepts any order for the largest x. It finds x itself, and needs no answer.

use std::process::exit;
use std::{env, fs, panic};

const BITS: usize = 18;

/// The largest x for which XORs with members below 2^x lead from 0 to all numbers below 2^x.
fn largest_x(is_member: &[bool]) -> usize {
    let mut reached = vec![0];
    let mut is_reached = vec![false; 1 << BITS];
    let mut largest = 0;
    for x in 1..=BITS {
        for member in (1 << (x - 1)..1 << x).filter(|&number| is_member[number]) {
            if !is_reached[member] {
                for at in 0..reached.len() {
                    is_reached[reached[at] ^ member] = true;
                    reached.push(reached[at] ^ member);
                }
            }
        }
        if reached.len() == 1 << x {
            largest = x;
        }
    }
    largest
}

fn check(input: &str, output: &[&str], _answer: &[&str]) -> Result<(), String> {
    let mut is_member = vec![false; 1 << BITS];
    for member in input.split_whitespace().skip(1) {
        is_member[member.parse::<usize>().unwrap()] = true;
    }
    let x = largest_x(&is_member);
    let first = output.first().unwrap_or(&"").trim();
    if first != x.to_string() {
        return Err(format!("line 1: the largest x is {x}, got {first:.20?}"));
    } else if output.len() > 2 {
        return Err("line 3: extra output".into());
    }
    let order: Vec<&str> = output.get(1).unwrap_or(&"").split_ascii_whitespace().collect();
    let size = 1 << x;
    if order.len() != size {
        return Err(format!("line 2: expected {size} numbers, got {}", order.len()));
    }
    let (mut seen_at, mut previous) = (vec![0; size], 0);
    for (place, token) in (1..).zip(order) {
        let fault = |reason: String| Err(format!("line 2: number {place}, {token:.20}, {reason}"));
        let plain = |&value: &usize| value < size && value.to_string() == token;
        let Some(value) = token.parse().ok().filter(plain) else {
            return fault(format!("is not from 0 to {}", size - 1));
        };
        let xor = value ^ previous;
        if seen_at[value] != 0 {
            return fault(format!("repeats number {}", seen_at[value]));
        } else if place > 1 && !is_member[xor] {
            return fault(format!("follows {previous}, and their XOR, {xor}, is not in S"));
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
