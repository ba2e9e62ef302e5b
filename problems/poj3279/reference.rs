//! One equation a tile over GF(2). Gaussian elimination leaves some presses free, and every
//! choice of those is tried.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<usize> = input.split_whitespace().map(|t| t.parse().unwrap()).collect();
    let (n, tiles) = (numbers[1], &numbers[2..]);
    let size = tiles.len();
    let equation = |a: usize| -> Vec<u8> {
        let near = |b: usize| (a / n).abs_diff(b / n) + (a % n).abs_diff(b % n) <= 1;
        (0..size).map(|b| u8::from(near(b))).chain([tiles[a] as u8]).collect()
    };
    let mut rows: Vec<_> = (0..size).map(equation).collect();

    let (mut pivots, mut free) = (Vec::new(), Vec::new());
    for column in 0..size {
        let rank = pivots.len();
        let Some(found) = (rank..size).find(|&r| rows[r][column] == 1) else {
            free.push(column);
            continue;
        };
        rows.swap(rank, found);
        let pivot = rows[rank].clone();
        for (_, row) in
            rows.iter_mut().enumerate().filter(|(r, row)| *r != rank && row[column] == 1)
        {
            row.iter_mut().zip(&pivot).for_each(|(a, b)| *a ^= b);
        }
        pivots.push(column);
    }
    if rows[pivots.len()..].iter().any(|row| row[size] == 1) {
        return println!("IMPOSSIBLE");
    }

    let solutions = (0..1u32 << free.len()).map(|choice| {
        let mut presses = vec![0; size];
        free.iter().enumerate().for_each(|(i, &at)| presses[at] = (choice >> i & 1) as u8);
        for (row, &at) in rows.iter().zip(&pivots) {
            presses[at] = free.iter().fold(row[size], |sum, &f| sum ^ (row[f] & presses[f]));
        }
        (presses.iter().filter(|&&press| press == 1).count(), presses)
    });
    for row in solutions.min().unwrap().1.chunks(n) {
        println!("{}", row.iter().map(u8::to_string).collect::<Vec<_>>().join(" "));
    }
}
