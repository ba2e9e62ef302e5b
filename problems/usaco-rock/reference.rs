//! The recursive reflection: the states of one hole fewer behind `O`, then backwards behind `X`.

fn states(n: usize) -> Vec<String> {
    if n == 0 {
        return vec![String::new()];
    }
    let fewer = states(n - 1);
    let open = fewer.iter().map(|rest| format!("O{rest}"));
    open.chain(fewer.iter().rev().map(|rest| format!("X{rest}"))).collect()
}

fn main() {
    let n = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    let states = states(n);
    println!("{}\n{}", states.join("\n"), states[0]);
}
