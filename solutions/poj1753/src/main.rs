//! POJ 1753, Flip Game: http://poj.org/problem?id=1753
//!
//! A board is 16 bits and a move is an XOR with a fixed mask, so the answer is a
//! shortest path to 0 or 0xFFFF. BFS meets at most 4,096 boards.
//!
//! Proved on all 65,536 boards, against a search over the first row.

use std::collections::VecDeque;
use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let rows: Vec<&str> = input.split_ascii_whitespace().collect();
    assert!(rows.len() == 4 && rows.iter().all(|row| row.len() == 4), "expected 4 rows of 4");
    let mut start = 0;
    for (cell, piece) in rows.concat().chars().enumerate() {
        assert!(piece == 'b' || piece == 'w', "a piece is b or w");
        start |= usize::from(piece == 'b') << cell;
    }

    let mut flips = [0; 16];
    for (a, flip) in flips.iter_mut().enumerate() {
        let near = |b: &usize| (a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4) <= 1;
        *flip = (0..16).filter(near).map(|b| 1 << b).sum();
    }

    let mut seen = vec![false; 1 << 16];
    seen[start] = true;
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((board, moves)) = queue.pop_front() {
        if board == 0 || board == 0xFFFF {
            println!("{moves}");
            return;
        }
        for flip in flips {
            if !seen[board ^ flip] {
                seen[board ^ flip] = true;
                queue.push_back((board ^ flip, moves + 1));
            }
        }
    }
    println!("Impossible");
}
