//! One line with N, from 3 to 6, and P, a multiple of N from N to 2^N.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let is_input = |n: usize| (n..=1 << n).step_by(n).any(|p| input == format!("{n} {p}\n"));
    assert!((3..=6).any(is_input), "expected N from 3 to 6, and a multiple of N up to 2^N");
}
