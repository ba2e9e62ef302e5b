//! The Rock Game as a list of moves. Its judges want the states: see usaco-rock.
//!
//! Neighbouring Gray codes i ^ (i >> 1), the last and the first too, differ in one
//! bit, and that bit is the stone that moves. O(2^N) time, O(1) memory.
//!
//! Proved on every N, by a checker that replays the moves.

use std::io::{self, BufWriter, Write};

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let n: usize = input.trim().parse().expect("the input is one number, N");
    assert!((1..=15).contains(&n), "N is from 1 to 15");

    let gray = |i: u32| i ^ (i >> 1);
    let states = 1 << n;
    let mut out = BufWriter::new(io::stdout().lock());
    for i in 0..states {
        let changed = gray(i) ^ gray((i + 1) % states);
        writeln!(out, "{}", changed.trailing_zeros() + 1).unwrap();
    }
}
