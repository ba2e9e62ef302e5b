//! `diff` on outputs that are far too large to read.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use tempfile::TempDir;

use crate::measure::{race, ratio, report, run};
use crate::parts::GRADER;

/// Prints a word many times and then a last one. Its input is the three of them.
const REPEAT: &str = r#"use std::io::*;
fn main() {
    let input = read_to_string(stdin()).unwrap();
    let [times, word, last] = input.split('|').collect::<Vec<_>>()[..] else { panic!() };
    let block = word.repeat(1000);
    let mut out = BufWriter::with_capacity(1 << 16, stdout().lock());
    (0..times.parse::<u32>().unwrap() / 1000).for_each(|_| out.write_all(block.as_bytes()).unwrap());
    out.write_all(last.as_bytes()).unwrap();
}"#;

fn write_answer(path: &Path, times: u32, word: &str) {
    let block = word.repeat(1000);
    let mut answer = BufWriter::new(File::create(path).unwrap());
    (0..times / 1000).for_each(|_| answer.write_all(block.as_bytes()).unwrap());
    answer.write_all(b"0\n").unwrap();
}

pub fn huge_outputs() {
    let folder = TempDir::new().unwrap();
    let root = folder.path();
    for folder in ["solutions/huge/src", "testdata/huge", "problems/huge"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    fs::write(root.join("solutions/huge/src/main.rs"), REPEAT).unwrap();
    fs::write(root.join("problems/huge/problem.toml"), "output_limit_mib = 256\n").unwrap();
    for (what, times, expected, printed) in [
        ("50 MB, every line wrong", 25_000_000, "0\n", "1\n"),
        ("50 MB, the last line wrong", 25_000_000, "0\n", "0\n"),
        ("a line of 200 MB, its end wrong", 100_000_000, "0 ", "0 "),
    ] {
        fs::write(root.join("testdata/huge/1.in"), format!("{times}|{printed}|1\n")).unwrap();
        write_answer(&root.join("testdata/huge/1.out"), times, expected);
        let diff = || run(root, 1, &[GRADER, "diff", "huge"]);
        let [time, base] = race(3, [&|| _ = diff(), &|| _ = run(root, 1, &[GRADER, "grade"])]);
        ratio(&format!("{what}: diff / grade"), time, base);
        report(&format!("{what}, time"), time, "s");
        report(&format!("{what}, peak memory"), diff(), "MiB");
    }
}
