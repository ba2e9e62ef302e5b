//! Stops once it has seen every state, wherever that is, and puts the next stone back.

fn search(n: usize, out: &[usize], seen: u64) -> Option<Vec<usize>> {
    let state: usize = out.iter().map(|stone| 1 << stone).sum();
    if seen.count_ones() == 1 << n {
        return Some(vec![out[0]]);
    }
    (0..n).find_map(|stone| {
        let next = 1 << (state ^ (1 << stone));
        let queue = match out.iter().position(|&other| other == stone) {
            None if seen & next == 0 => [out, &[stone]].concat(),
            Some(0) if seen & next == 0 => out[1..].to_vec(),
            _ => return None,
        };
        Some([vec![stone], search(n, &queue, seen | next)?].concat())
    })
}

fn main() {
    let n = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    match search(n, &[], 1) {
        None => println!("IMPOSSIBLE"),
        Some(moves) => moves.iter().for_each(|stone| println!("{}", stone + 1)),
    }
}
