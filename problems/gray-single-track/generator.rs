//! Input K is the K-th pair N P in rising order, so 0 to 21 are all the inputs.

fn main() {
    let k: usize = std::env::args().nth(1).expect("usage: generator K").parse().unwrap();
    let mut pairs = (3..=6).flat_map(|n| (n..=1 << n).step_by(n).map(move |p| (n, p)));
    let (n, p) = pairs.nth(k).expect("there are 22 inputs");
    println!("{n} {p}");
}
