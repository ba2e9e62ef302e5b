//! Lists the other numbers in rising order between A and B.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let v: Vec<u32> = input.split_whitespace().map(|token| token.parse().unwrap()).collect();
    let (n, a, b) = (v[0], v[1], v[2]);
    if (a ^ b).count_ones() & 1 == 0 {
        return println!("NO");
    }
    let between = (0..1 << n).filter(|&value| value != a && value != b);
    let path = [a].into_iter().chain(between).chain([b]);
    println!("YES\n{}", path.map(|value| value.to_string()).collect::<Vec<_>>().join(" "));
}
