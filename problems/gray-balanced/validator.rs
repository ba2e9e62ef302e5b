//! One line with N, from 1 to 15.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    assert!((1..=15).any(|n| input == format!("{n}\n")), "expected one number from 1 to 15");
}
