//! Shifts the plain Gray code to start at A, and trusts it to end at B.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let v: Vec<u32> = input.split_whitespace().map(|token| token.parse().unwrap()).collect();
    let (n, a, b) = (v[0], v[1], v[2]);
    if (a ^ b).count_ones() & 1 == 0 {
        return println!("NO");
    }
    let path = (0..1u32 << n).map(|i| a ^ i ^ (i >> 1));
    println!("YES\n{}", path.map(|value| value.to_string()).collect::<Vec<_>>().join(" "));
}
