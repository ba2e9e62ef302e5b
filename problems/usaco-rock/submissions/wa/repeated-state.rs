//! Reflects the first half without covering the last hole, and so walks the same way back.

fn main() {
    let n: u32 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    for state in (0..=1 << n).map(|i: u32| i.min((1 << n) - i)).map(|i| i ^ (i >> 1)) {
        let letter = |hole: u32| if state >> hole & 1 == 1 { 'X' } else { 'O' };
        println!("{}", (0..n).map(letter).collect::<String>());
    }
}
