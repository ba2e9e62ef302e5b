//! Moves the stones in turn. That is balanced, but it is back at the start after 2N moves.

fn main() {
    let n: u32 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    for step in 0..1u32 << n {
        println!("{}", step % n + 1);
    }
}
