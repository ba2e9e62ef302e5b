//! Tries each first row of moves for each colour. Below it, a piece must be flipped exactly
//! when the piece above is still wrong.

fn moves(mut wrong: [[bool; 4]; 4], first_row: u32) -> Option<u32> {
    let mut count = 0;
    for r in 0..4 {
        for c in 0..4 {
            if if r == 0 { first_row >> c & 1 == 1 } else { wrong[r - 1][c] } {
                count += 1;
                let (up, left) = (r.wrapping_sub(1), c.wrapping_sub(1));
                for (r, c) in [(r, c), (up, c), (r + 1, c), (r, left), (r, c + 1)] {
                    if r < 4 && c < 4 {
                        wrong[r][c] ^= true;
                    }
                }
            }
        }
    }
    (wrong == [[false; 4]; 4]).then_some(count)
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let rows: Vec<&[u8]> = input.split_whitespace().map(str::as_bytes).collect();
    let tries = [b'b', b'w'].into_iter().flat_map(|colour| {
        let wrong = [0, 1, 2, 3].map(|r| [0, 1, 2, 3].map(|c| rows[r][c] != colour));
        (0..16).filter_map(move |first_row| moves(wrong, first_row))
    });
    match tries.min() {
        Some(fewest) => println!("{fewest}"),
        None => println!("Impossible"),
    }
}
