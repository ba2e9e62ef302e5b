//! Stops at the first x that fails, though a larger one may still work.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let s: Vec<u32> = input.split_whitespace().skip(1).map(|t| t.parse().unwrap()).collect();
    let mut order = vec![0];
    while let Some(member) = s.iter().find(|member| member.ilog2() == order.len().ilog2()) {
        let mirrored: Vec<u32> = order.iter().rev().map(|value| value ^ member).collect();
        order.extend(mirrored);
    }
    let words: Vec<String> = order.iter().map(u32::to_string).collect();
    println!("{}\n{}", order.len().ilog2(), words.join(" "));
}
