//! A Balanced Gray Code: the Rock Game's moves, shared evenly among the stones.
//!
//! Cut a cycle of N - 2 stones into pieces, and walk each piece in three of the four states of two
//! new stones; the fourth state is the way home. A move inside a piece is made four times and one
//! at a cut twice, so the choice of cuts gives each stone its share. O(2^N).
//!
//! Proved on every N, by a checker that replays the moves and counts them.

use std::io::{self, BufWriter, Write};

fn balanced_cycle(n: usize) -> Vec<usize> {
    if n <= 2 {
        return (0..1 << n).map(|step| step % n).collect();
    }
    // Open the cycle at a move of stone 0, which has the most moves to spare.
    let cycle = balanced_cycle(n - 2);
    let opening = cycle.iter().position(|&stone| stone == 0).unwrap();
    let path = [&cycle[opening + 1..], &cycle[..opening]].concat();

    // A stone moves in pairs. The first stones take the pairs that are left over.
    let share = |stone: usize| ((1 << (n - 1)) + n - 1 - stone) / n * 2;
    let mut count = vec![0; n - 2];
    for &stone in &path {
        count[stone] += 4;
    }

    let (mut a, mut b) = (n - 1, n - 2);
    let (mut moves, mut start) = (Vec::new(), 0);
    for (at, &stone) in path.iter().enumerate() {
        if count[stone] > share(stone) {
            count[stone] -= 2;
            moves.extend(there_back_there(&path[start..at], a, b));
            moves.push(stone);
            (a, b, start) = (b, a, at + 1);
        }
    }
    moves.extend(there_back_there(&path[start..], a, b));
    moves.push(a);
    moves.extend(path.iter().rev());
    moves.push(b);
    moves
}

fn there_back_there(piece: &[usize], a: usize, b: usize) -> Vec<usize> {
    let back: Vec<usize> = piece.iter().rev().copied().collect();
    [piece, &[a], &back, &[b], piece].concat()
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let n: usize = input.trim().parse().expect("the input is one number, N");
    assert!((1..=15).contains(&n), "N is from 1 to 15");

    let mut out = BufWriter::new(io::stdout().lock());
    for stone in balanced_cycle(n) {
        writeln!(out, "{}", stone + 1).unwrap();
    }
}
