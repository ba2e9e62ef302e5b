//! Solves only the small group, by a search in which no stone moves more than four times.

fn search(n: usize, states: &mut Vec<usize>, moves: &mut Vec<usize>) -> bool {
    let (total, state) = (1 << n, states[moves.len()]);
    if moves.len() == total {
        return state == 0;
    }
    for stone in 0..n {
        let next = state ^ (1 << stone);
        let is_free = !states.contains(&next) || moves.len() + 1 == total;
        if is_free && moves.iter().filter(|&&moved| moved == stone).count() < 4 {
            states.push(next);
            moves.push(stone);
            if search(n, states, moves) {
                return true;
            }
            states.pop();
            moves.pop();
        }
    }
    false
}

fn main() {
    let n: usize = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    let mut moves = Vec::new();
    if n <= 4 && search(n, &mut vec![0], &mut moves) {
        for stone in moves {
            println!("{}", stone + 1);
        }
    }
}
