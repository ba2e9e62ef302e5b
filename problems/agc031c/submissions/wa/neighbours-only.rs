//! Cuts a Gray cycle open, which joins only ends that are one bit apart.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let v: Vec<u32> = input.split_whitespace().map(|token| token.parse().unwrap()).collect();
    let (n, a, b) = (v[0], v[1], v[2]);
    if (a ^ b).count_ones() != 1 {
        return println!("NO");
    }
    let turn = (a ^ b).trailing_zeros() + 1;
    let rotate = |code: u32| (code << turn | code >> (n - turn)) % (1 << n);
    let path = (0..1u32 << n).map(|i| a ^ rotate(i ^ (i >> 1)));
    println!("YES\n{}", path.map(|value| value.to_string()).collect::<Vec<_>>().join(" "));
}
