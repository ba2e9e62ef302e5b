//! Every 225 inputs go through all sizes. Those rounds take turns: random tiles, then boards
//! made by many presses, then by few, which can always be cleared.

fn main() {
    let k: u64 = std::env::args().nth(1).expect("usage: generator K").parse().unwrap();
    let mut random = Random(k);

    let (m, n) = (k as usize % 15 + 1, k as usize / 15 % 15 + 1);
    let kind = k / 225 % 3;
    let one_in = if kind == 2 { 8 } else { 2 };
    let bits: Vec<bool> = (0..m * n).map(|_| random.between(1, one_in) == 1).collect();
    let tile = |a: usize| {
        let near = |&b: &usize| (a / n).abs_diff(b / n) + (a % n).abs_diff(b % n) <= 1;
        let pressed = (0..m * n).filter(near).filter(|&b| bits[b]).count();
        (if kind == 0 { usize::from(bits[a]) } else { pressed % 2 }).to_string()
    };
    println!("{m} {n}");
    for r in 0..m {
        println!("{}", (r * n..r * n + n).map(tile).collect::<Vec<_>>().join(" "));
    }
}

struct Random(u64);

impl Random {
    /// A number from `low` to `high`, both included, by SplitMix64.
    fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut bits = self.0;
        for (shift, factor) in [(30, 0xBF58_476D_1CE4_E5B9), (27, 0x94D0_49BB_1331_11EB), (31, 1)] {
            bits = (bits ^ bits >> shift).wrapping_mul(factor);
        }
        low.wrapping_add((u128::from(bits) % (u128::from(high.abs_diff(low)) + 1)) as i64)
    }
}
