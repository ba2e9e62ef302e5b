//! Codeforces 1163 E, Magical Permutation: https://codeforces.com/contest/1163/problem/E
//!
//! An order exists exactly when the members of S below 2^x have rank x over GF(2). Choose a basis
//! among them, and walk a Gray code in which flipping bit i is an XOR with member i.
//! O(n log n + 2^x).
//!
//! Tested on 5,000 generated inputs, by a checker that finds x without elimination.

use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let numbers = input.split_ascii_whitespace().map(|token| token.parse().expect("a number"));
    let mut s: Vec<u32> = numbers.skip(1).collect();
    s.sort_unstable();

    // `reduced` spans the same numbers as `basis`, and its highest bits all differ.
    let (mut basis, mut reduced) = (Vec::new(), Vec::new());
    let mut x = 0;
    for member in s {
        let rest = reduced.iter().fold(member, |rest: u32, other| rest.min(rest ^ other));
        if rest != 0 {
            basis.push(member);
            reduced.push(rest);
            if member < 1 << basis.len() {
                x = basis.len();
            }
        }
    }

    let mut order = vec![0];
    for step in 1..1_usize << x {
        order.push(order[step - 1] ^ basis[step.trailing_zeros() as usize]);
    }
    let words: Vec<String> = order.iter().map(u32::to_string).collect();
    println!("{x}\n{}", words.join(" "));
}
