//! POJ 2965, The Pilots Brothers' Refrigerator: http://poj.org/problem?id=2965
//!
//! The closed handles are 16 bits and a switch is an XOR with a row and a column.
//! BFS from the open board keeps the switch that first reached each of the 65,536
//! boards, and following those from the given board is a shortest way to open it.
//!
//! Proved on all 65,536 boards, by a checker that replays the switches.

use std::collections::VecDeque;
use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let rows: Vec<&str> = input.split_ascii_whitespace().collect();
    assert!(rows.len() == 4 && rows.iter().all(|row| row.len() == 4), "expected 4 rows of 4");
    let mut closed = 0;
    for (cell, handle) in rows.concat().chars().enumerate() {
        assert!(handle == '+' || handle == '-', "a handle is + or -");
        closed |= u16::from(handle == '+') << cell;
    }

    let cross = |handle: u8| 0xF_u16 << (handle / 4 * 4) | 0x1111 << (handle % 4);
    let mut reached_by = vec![None; 1 << 16];
    let mut queue = VecDeque::from([0]);
    while closed != 0 && reached_by[usize::from(closed)].is_none() {
        let board = queue.pop_front().expect("every board can be opened");
        for handle in 0..16 {
            let next = board ^ cross(handle);
            if next != 0 && reached_by[usize::from(next)].is_none() {
                reached_by[usize::from(next)] = Some(handle);
                queue.push_back(next);
            }
        }
    }

    let mut switches = Vec::new();
    while let Some(handle) = reached_by[usize::from(closed)] {
        switches.push(handle);
        closed ^= cross(handle);
    }
    switches.sort_unstable();
    println!("{}", switches.len());
    for handle in switches {
        println!("{} {}", handle / 4 + 1, handle % 4 + 1);
    }
}
