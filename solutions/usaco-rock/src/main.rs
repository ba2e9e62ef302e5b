//! USACO March 2010 Silver, The Rock Game: https://www.luogu.com.cn/problem/P6183
//!
//! The Gray code i ^ (i >> 1) meets every N-bit state once, and its neighbours, the
//! last and the first too, differ in one bit. O(N 2^N) time, streamed in O(1) memory.
//!
//! Proved on every N, by a checker that replays the states.

use std::io::{self, BufWriter, Write};

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let n: usize = input.trim().parse().expect("the input is one number, N");
    assert!((1..=15).contains(&n), "N is from 1 to 15");

    let mut out = BufWriter::new(io::stdout().lock());
    let mut line = vec![b'\n'; n + 1];
    for i in (0..1 << n).chain([0]) {
        let state = i ^ (i >> 1);
        for (hole, letter) in line[..n].iter_mut().enumerate() {
            *letter = if state >> hole & 1 == 1 { b'X' } else { b'O' };
        }
        out.write_all(&line).unwrap();
    }
}
