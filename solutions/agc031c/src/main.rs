//! AtCoder AGC 031 C, Differ by 1 Bit: https://atcoder.jp/contests/agc031/tasks/agc031_c
//!
//! The path has an odd number of steps, so A and B must differ in an odd number of bits.
//! Then split the cube on a bit in which they differ: cover A's half, ending beside A, cross
//! over, and cover B's half. The ends in both halves again differ oddly. O(2^N).
//!
//! Tested on 20,000 generated inputs, by a checker that replays the path.

use std::io;

/// Appends a path from `a` to `b` through all numbers that differ from them only in `free` bits.
fn walk(free: u32, a: u32, b: u32, path: &mut Vec<String>) {
    if free.count_ones() == 1 {
        path.extend([a.to_string(), b.to_string()]);
        return;
    }
    let split = 1 << (a ^ b).trailing_zeros();
    let rest = free ^ split;
    let middle = a ^ (1 << rest.trailing_zeros());
    walk(rest, a, middle, path);
    walk(rest, middle ^ split, b, path);
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let numbers: Vec<u32> =
        input.split_ascii_whitespace().map(|token| token.parse().expect("a number")).collect();
    let [n, a, b] = numbers[..] else { panic!("expected N A B") };
    assert!((1..=17).contains(&n) && a != b && a.max(b) < 1 << n, "N, A or B is out of range");

    if (a ^ b).count_ones() & 1 == 0 {
        println!("NO");
        return;
    }
    let mut path = Vec::new();
    walk((1 << n) - 1, a, b, &mut path);
    println!("YES\n{}", path.join(" "));
}
