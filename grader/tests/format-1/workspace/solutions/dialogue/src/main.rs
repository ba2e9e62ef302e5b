//! dialogue

use std::io;
use std::str::FromStr;

fn main() {
    // println! sends each line at once, as a dialogue needs.
    let n: i64 = read_line()[0];
    println!("{n}");
}

fn read_line<T: FromStr>() -> Vec<T> {
    let line = io::stdin().lines().next().expect("the input has ended").unwrap();
    let parse = |token: &str| token.parse().unwrap_or_else(|_| panic!("cannot parse {}", token));
    line.split_ascii_whitespace().map(parse).collect()
}
