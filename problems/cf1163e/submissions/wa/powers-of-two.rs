//! Knows only the plain Gray code, which needs 1, 2, 4 and so on to be in S.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let s: Vec<u32> = input.split_whitespace().skip(1).map(|t| t.parse().unwrap()).collect();
    let x = (0..).find(|bit| !s.contains(&(1 << bit))).unwrap();
    let order: Vec<String> = (0..1u32 << x).map(|i| (i ^ (i >> 1)).to_string()).collect();
    println!("{x}\n{}", order.join(" "));
}
