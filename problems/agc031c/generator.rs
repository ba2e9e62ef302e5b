//! Input K has N = K mod 17 + 1, and random ends.

fn main() {
    let k: u64 = std::env::args().nth(1).expect("usage: generator K").parse().unwrap();
    let mut random = Random(k);

    let n = k % 17 + 1;
    let last = (1 << n) - 1;
    let a = random.between(0, last);
    println!("{n} {a} {}", a ^ random.between(1, last));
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
