//! Switches a handle exactly when its row and column together hold an odd number of `+`.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let rows: Vec<&[u8]> = input.split_whitespace().map(str::as_bytes).collect();
    let cells = || (0..4).flat_map(|r| (0..4).map(move |c| (r, c)));
    let closed_in_cross =
        |r, c| cells().filter(|&(i, j)| (i == r || j == c) && rows[i][j] == b'+').count();
    let switches: Vec<_> = cells().filter(|&(r, c)| closed_in_cross(r, c) % 2 == 1).collect();
    println!("{}", switches.len());
    for (r, c) in switches {
        println!("{} {}", r + 1, c + 1);
    }
}
