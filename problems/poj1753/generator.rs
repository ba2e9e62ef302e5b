//! Input K is the board whose 16 bits are K, so 0 to 65,535 are all the boards.

fn main() {
    let k: u16 = std::env::args().nth(1).expect("usage: generator K").parse().unwrap();
    let cell = |at: u32| if k >> at & 1 == 1 { 'b' } else { 'w' };
    let row = |r: u32| (4 * r..4 * r + 4).map(cell).chain(['\n']);
    print!("{}", (0..4).flat_map(row).collect::<String>());
}
