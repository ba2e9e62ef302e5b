//! Input K is N = K + 1, so 0 to 14 are all the inputs.

fn main() {
    let k: u32 = std::env::args().nth(1).expect("usage: generator K").parse().unwrap();
    println!("{}", k + 1);
}
