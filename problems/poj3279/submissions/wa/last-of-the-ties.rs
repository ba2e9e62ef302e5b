//! Lets a later answer of the same size replace the best one.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let v: Vec<u32> = input.split_whitespace().map(|token| token.parse().unwrap()).collect();
    let n = v[1];
    let clearing = (0..1u32 << n).filter_map(|first| {
        let mut rows = vec![0, first];
        for (r, tiles) in v[2..].chunks(n as usize).enumerate() {
            let (black, here) = (tiles.iter().fold(0, |mask, tile| 2 * mask + tile), rows[r + 1]);
            rows.push((black ^ rows[r] ^ here ^ (here << 1) ^ (here >> 1)) % (1 << n));
        }
        (rows.pop() == Some(0)).then(|| rows.split_off(1))
    });
    let Some(best) =
        clearing.rev().min_by_key(|rows| rows.iter().map(|row| row.count_ones()).sum::<u32>())
    else {
        return println!("IMPOSSIBLE");
    };
    for row in best {
        println!(
            "{}",
            (0..n).rev().map(|c| (row >> c & 1).to_string()).collect::<Vec<_>>().join(" ")
        );
    }
}
