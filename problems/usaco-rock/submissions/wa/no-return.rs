//! Visits every state, but does not come back to the start.

fn main() {
    let n: u32 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    for state in (0..1 << n).map(|i: u32| i ^ (i >> 1)) {
        let letter = |hole: u32| if state >> hole & 1 == 1 { 'X' } else { 'O' };
        println!("{}", (0..n).map(letter).collect::<String>());
    }
}
