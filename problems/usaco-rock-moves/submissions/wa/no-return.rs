//! Leaves out the last move, back to the start.

fn main() {
    let n: u32 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    for step in 1..1u32 << n {
        println!("{}", step.trailing_zeros() + 1);
    }
}
