//! Searches the rings themselves, by their edges: the places where a bit differs from the last.
//!
//! Each step brings exactly one sensor to an edge, so there is one edge for each remainder modulo
//! P/N. Turn the ring to put that of remainder 0 at its start, and try every place for the others.

fn is_right(ring: u64, n: usize, p: usize) -> bool {
    let twice = u128::from(ring) | (u128::from(ring) << p);
    let gap = p / n;
    let read = |position: usize| {
        let under_sensors = (twice >> position) as u64;
        (0..n).fold(0, |word, sensor| 2 * word + ((under_sensors >> (sensor * gap)) & 1))
    };
    let (mut seen, mut here) = (0_u64, read(0));
    for position in 1..=p {
        let next = read(position);
        if seen & (1 << here) != 0 || (here ^ next).count_ones() != 1 {
            return false;
        }
        (seen, here) = (seen | (1 << here), next);
    }
    true
}

fn place_edges(ring: u64, remainder: usize, n: usize, p: usize) -> Option<u64> {
    if remainder == p / n {
        return is_right(ring, n, p).then_some(ring);
    }
    let flipped_from = |edge: usize| ring ^ ((1 << p) - (1 << edge));
    let mut edges = (remainder..p).step_by(p / n);
    edges.find_map(|edge| place_edges(flipped_from(edge), remainder + 1, n, p))
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<usize> = input.split_whitespace().map(|t| t.parse().unwrap()).collect();
    let (n, p) = (numbers[0], numbers[1]);
    match place_edges(0, 1, n, p) {
        Some(ring) => println!("{ring:0p$b}"),
        None => println!("IMPOSSIBLE"),
    }
}
