//! The right switches in another order, which the judge accepts.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let handles: Vec<char> = input.split_whitespace().flat_map(str::chars).collect();
    let cross = |a: usize| (0..16).filter(move |b| a / 4 == b / 4 || a % 4 == b % 4);
    let odd = |&a: &usize| cross(a).filter(|&b| handles[b] == '+').count() % 2 == 1;
    let switches: Vec<_> = (0..16).rev().filter(odd).collect();
    println!("{}", switches.len());
    switches.iter().for_each(|at| println!("{} {}", at / 4 + 1, at % 4 + 1));
}
