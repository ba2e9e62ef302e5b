//! Counts in binary, so a carry changes several holes at once.

fn main() {
    let n: u32 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    for state in (0..1u32 << n).chain([0]) {
        let letter = |hole: u32| if state >> hole & 1 == 1 { 'X' } else { 'O' };
        println!("{}", (0..n).map(letter).collect::<String>());
    }
}
