//! Four lines of four `+` or `-`.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let shape = input.replace(['+', '-'], "-");
    assert_eq!(shape, "----\n".repeat(4), "expected four lines of four + or -");
}
