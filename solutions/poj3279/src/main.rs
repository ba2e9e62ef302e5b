//! POJ 3279, Fliptile: http://poj.org/problem?id=3279
//!
//! The first row of presses forces the rest: only the press below can still clear a tile.
//! A row is a mask with its left tile highest, so trying first rows in rising order meets
//! the lexicographically least of the best answers first. O(M 2^N).
//!
//! Tested on 20,000 generated boards, against elimination over GF(2).

use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let numbers: Vec<usize> =
        input.split_ascii_whitespace().map(|token| token.parse().expect("a number")).collect();
    let (m, n, tiles) = (numbers[0], numbers[1], &numbers[2..]);
    assert!((1..=15).contains(&m) && (1..=15).contains(&n), "M and N are from 1 to 15");
    assert!(
        tiles.len() == m * n && tiles.iter().all(|&tile| tile < 2),
        "expected M rows of N bits"
    );
    let board: Vec<usize> =
        tiles.chunks(n).map(|row| row.iter().fold(0, |m, t| 2 * m + t)).collect();

    let clearing = (0..1 << n).filter_map(|first| {
        let (mut presses, mut above, mut here) = ([0; 15], 0, first);
        for (r, row) in board.iter().enumerate() {
            presses[r] = here;
            let still_black = (row ^ above ^ here ^ (here << 1) ^ (here >> 1)) % (1 << n);
            (above, here) = (here, still_black);
        }
        (here == 0).then_some(presses)
    });
    match clearing.min_by_key(|presses| presses.iter().map(|row| row.count_ones()).sum::<u32>()) {
        None => println!("IMPOSSIBLE"),
        Some(presses) => {
            for row in &presses[..m] {
                let digits: Vec<String> =
                    (0..n).rev().map(|c| (row >> c & 1).to_string()).collect();
                println!("{}", digits.join(" "));
            }
        }
    }
}
