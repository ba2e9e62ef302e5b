//! Four lines of four `b` or `w`.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let shape = input.replace(['b', 'w'], "w");
    assert_eq!(shape, "wwww\n".repeat(4), "expected four lines of four b or w");
}
