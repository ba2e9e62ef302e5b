//! Paints half of the ring, which gives at most 2N different readings.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let p: usize = input.split_whitespace().nth(1).unwrap().parse().unwrap();
    println!("{}{}", "1".repeat(p / 2), "0".repeat(p - p / 2));
}
