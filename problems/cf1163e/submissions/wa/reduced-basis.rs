//! Finds the right x, but walks by the reduced numbers, which need not be in S.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut s: Vec<u32> = input.split_whitespace().skip(1).map(|t| t.parse().unwrap()).collect();
    s.sort_unstable();
    let (mut basis, mut x) = (Vec::new(), 0);
    for member in s {
        let rest = basis.iter().fold(member, |rest: u32, other| rest.min(rest ^ other));
        basis.extend((rest != 0).then_some(rest));
        if member < 1 << basis.len() {
            x = basis.len();
        }
    }
    let mut value = 0;
    print!("{x}\n0");
    for step in 1..1_usize << x {
        value ^= basis[step.trailing_zeros() as usize];
        print!(" {value}");
    }
}
