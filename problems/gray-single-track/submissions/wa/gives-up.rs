//! Knows the rings of 2N bits, and takes every other size to be impossible.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let v: Vec<usize> = input.split_whitespace().map(|token| token.parse().unwrap()).collect();
    let (n, p) = (v[0], v[1]);
    if p != 2 * n {
        return println!("IMPOSSIBLE");
    }
    println!("111{}", "0".repeat(p - 3));
}
