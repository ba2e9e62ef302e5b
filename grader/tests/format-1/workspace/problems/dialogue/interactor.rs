//! Says the input, and wants to hear the answer.

use std::{env, fs, io, process};

fn main() {
    let args: Vec<String> = env::args().collect();
    print!("{}", fs::read_to_string(&args[1]).unwrap());
    let heard = io::stdin().lines().next().unwrap().unwrap();
    fs::write(format!("{}judgemessage.txt", args[3]), format!("heard {heard}")).unwrap();
    process::exit(if heard == fs::read_to_string(&args[2]).unwrap().trim() { 42 } else { 43 });
}
