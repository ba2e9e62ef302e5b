//! A library of a contestant's size, made up.

use std::path::Path;

use crate::parts::write;

const MODULES: usize = 100;
const STRUCTURES_IN_A_MODULE: usize = 5;

/// 40 lines. `NAME` and `STEP` differ from one copy to the next.
const STRUCTURE: &str = "\
/// Sums of prefixes, with updates.
pub struct NAME {
    sums: Vec<i64>,
}

impl NAME {
    pub fn new(values: &[i64]) -> Self {
        let mut tree = Self { sums: vec![0; values.len() + 1] };
        for (at, &value) in values.iter().enumerate() {
            tree.add(at, value);
        }
        tree
    }

    pub fn add(&mut self, at: usize, value: i64) {
        let mut at = at + 1;
        while at < self.sums.len() {
            self.sums[at] += value;
            at += at & at.wrapping_neg();
        }
    }

    pub fn prefix(&self, mut end: usize) -> i64 {
        let mut sum = 0;
        while end > 0 {
            sum += self.sums[end];
            end &= end - 1;
        }
        sum
    }

    pub fn residues(&self) -> Vec<i64> {
        let ends = 0..self.sums.len();
        let mut all: Vec<_> = ends.map(|end| self.prefix(end) % STEP).collect();
        all.dedup();
        all.reverse();
        all
    }
}

";

/// Writes the crate `library`, of 20,000 lines: `library::m0::Tree0` to `library::m99::Tree4`.
pub fn write_into(folder: &Path) {
    write(
        folder,
        "Cargo.toml",
        "[package]\nname = 'library'\nversion = '0.1.0'\nedition = '2021'\n",
    );
    let mut root = String::new();
    for module in 0..MODULES {
        root += &format!("pub mod m{module};\n");
        let mut text = String::new();
        for number in 0..STRUCTURES_IN_A_MODULE {
            let step = 2 + module * STRUCTURES_IN_A_MODULE + number;
            text += &STRUCTURE
                .replace("NAME", &format!("Tree{number}"))
                .replace("STEP", &step.to_string());
        }
        write(folder, &format!("src/m{module}.rs"), &text);
    }
    write(folder, "src/lib.rs", &root);
}
