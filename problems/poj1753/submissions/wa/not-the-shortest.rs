//! Takes the first set of moves that works, not the smallest.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let pieces = input.split_whitespace().flat_map(str::chars);
    let start: u32 = pieces.zip(0..).map(|(piece, at)| u32::from(piece == 'b') << at).sum();
    let flips: Vec<u32> = (0..16).map(flip).collect();
    let after =
        |set: u32| (0..16).filter(|at| set >> at & 1 == 1).fold(start, |b, at| b ^ flips[at]);
    let solving = (0..1 << 16).filter(|&set| matches!(after(set), 0 | 0xFFFF));
    println!(
        "{}",
        solving.map(u32::count_ones).next().map_or("Impossible".into(), |n| n.to_string())
    );
}

fn flip(a: u32) -> u32 {
    (0..16u32)
        .filter(|&b| (a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4) <= 1)
        .map(|b| 1 << b)
        .sum()
}
