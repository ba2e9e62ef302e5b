//! Lists every Gray cycle, and only then asks whether stones go back in the order that they left.
//! Five stones have too many cycles for that, so there a path is dropped once it breaks the rule.

fn keeps_order(states: &[usize]) -> bool {
    let left = states.windows(2).filter(|step| step[0] < step[1]).map(|step| step[1] - step[0]);
    let back = states.windows(2).filter(|step| step[0] > step[1]).map(|step| step[0] - step[1]);
    left.zip(back).all(|(left, back)| left == back)
}

fn extend(n: usize, states: &mut Vec<usize>) -> bool {
    if states.len() > 1 << n {
        return states.last() == Some(&0) && keeps_order(states);
    }
    if n == 5 && !keeps_order(states) {
        return false;
    }
    for stone in 0..n {
        let next = states[states.len() - 1] ^ (1 << stone);
        if states.len() == 1 << n || !states.contains(&next) {
            states.push(next);
            if extend(n, states) {
                return true;
            }
            states.pop();
        }
    }
    false
}

fn main() {
    let n = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    let mut states = vec![0];
    if !extend(n, &mut states) {
        return println!("IMPOSSIBLE");
    }
    for step in states.windows(2) {
        println!("{}", (step[0] ^ step[1]).trailing_zeros() + 1);
    }
}
