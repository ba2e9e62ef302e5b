//! One line with N, from 1 to 5.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    assert!((1..=5).any(|n| input == format!("{n}\n")), "expected one number from 1 to 15");
}
