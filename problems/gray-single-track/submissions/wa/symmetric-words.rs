//! Lets a word such as 0101 onto the path, though it reads the same after half a turn.

fn search(n: usize, length: usize, path: &mut Vec<usize>, word: usize) -> bool {
    let rotated = |word: usize, places: usize| ((word | (word << n)) >> places) % (1 << n);
    if path.len() == length {
        return word == rotated(path[0], 1);
    } else if (0..n).any(|places| path.contains(&rotated(word, places))) {
        return false;
    }
    path.push(word);
    if (0..n).any(|sensor| search(n, length, path, word ^ (1 << sensor))) {
        return true;
    }
    path.pop();
    false
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let v: Vec<usize> = input.split_whitespace().map(|token| token.parse().unwrap()).collect();
    let (n, gap, mut path) = (v[0], v[1] / v[0], Vec::new());
    if !(0..1 << n).any(|start| search(n, gap, &mut path, start)) {
        return println!("IMPOSSIBLE");
    }
    for place in 0..n * gap {
        print!("{}", (path[place % gap] >> (place / gap)) & 1);
    }
}
