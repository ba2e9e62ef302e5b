//! Input K has numbers of up to K mod 18 + 1 bits, about as many of them as a basis needs.

fn main() {
    let k: u64 = std::env::args().nth(1).expect("usage: generator K").parse().unwrap();
    let mut random = Random(k);

    let bits = (k % 18 + 1) as i64;
    let mut s = Vec::new();
    for _ in 0..random.between(1, 2 * bits + 2) {
        // Short numbers too, so that a smaller x may work where the largest does not.
        let length = random.between(1, 2 * bits).min(bits);
        let member = random.between(1, 200_000.min((1 << length) - 1)).to_string();
        if !s.contains(&member) {
            s.push(member);
        }
    }
    println!("{}\n{}", s.len(), s.join(" "));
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
