//! Does what its input says, and otherwise prints it back with its length.

use std::{fs, hint::black_box};

fn main() {
    let input = fs::read_to_string("in.txt").unwrap();
    match input.trim() {
        "spin" => loop {
            black_box(0);
        },
        "grow" => drop(black_box(vec![1u8; 100 << 20])),
        "flood" => fs::write("out.txt", vec![b'x'; 2 << 20]).unwrap(),
        "quit" => std::process::exit(3),
        text => fs::write("out.txt", format!("{text} {}", input.len())).unwrap(),
    }
}
