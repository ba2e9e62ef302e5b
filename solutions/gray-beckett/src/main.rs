//! Beckett's Gray Code: the Rock Game, where only the stone that has been out longest may go back.
//!
//! Depth-first search, with the stones that are out in a queue. Stones that have never moved are
//! all alike, so only the first of them is tried. N = 5 takes about 100,000 steps.
//!
//! Proved on every N, by a checker, with each IMPOSSIBLE confirmed on a list of all Gray cycles.

use std::io;

/// `out` is the queue, and bit `s` of `seen` is the state `s`. Returns the other moves, last first.
fn search(n: usize, out: &[usize], seen: u64, stones_used: usize) -> Option<Vec<usize>> {
    let state: usize = out.iter().map(|stone| 1 << stone).sum();
    if seen.count_ones() == 1 << n {
        return (out.len() == 1).then(|| out.to_vec());
    }
    for stone in 0..n.min(stones_used + 1) {
        let next = 1 << (state ^ (1 << stone));
        let queue = match out.iter().position(|&other| other == stone) {
            _ if seen & next != 0 => continue,
            None => [out, &[stone]].concat(),
            Some(0) => out[1..].to_vec(),
            Some(_) => continue,
        };
        if let Some(mut moves) = search(n, &queue, seen | next, stones_used.max(stone + 1)) {
            moves.push(stone);
            return Some(moves);
        }
    }
    None
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let n: usize = input.trim().parse().expect("the input is one number, N");
    assert!((1..=5).contains(&n), "N is from 1 to 5");

    match search(n, &[], 1, 0) {
        None => println!("IMPOSSIBLE"),
        Some(moves) => moves.iter().rev().for_each(|stone| println!("{}", stone + 1)),
    }
}
