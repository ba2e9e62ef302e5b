//! A second solution that is plainly right, by another method. It may be ten times as slow.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let _tokens = input.split_ascii_whitespace();
    panic!("the reference is not written yet");
}
