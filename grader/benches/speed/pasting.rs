//! `copy` with a library: how much it pastes, and how long it takes.

use std::cell::Cell;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::library;
use crate::measure::{race, ratio, report, run};
use crate::parts::{GRADER, write};

const MAIN: &str = "solutions/p/src/main.rs";

const WITH_DSU: &str = r#"use ac_library::Dsu;

fn main() {
    let mut dsu = Dsu::new(5);
    dsu.merge(0, 1);
    dsu.merge(1, 2);
    println!("{}", dsu.groups().len());
}
"#;

const WITH_TREES: &str = r#"use library::{m17::Tree2, m80::Tree4};

fn main() {
    let (small, large) = (Tree2::new(&[1, 2]), Tree4::new(&[5, 6, 7]));
    println!("{}", small.prefix(2).min(large.residues().len() as i64));
}
"#;

pub fn libraries() {
    real_crate();
    large_library();
}

/// A workspace with the problem `p`, whose answer is 3.
fn workspace(dependency: &str, solution: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let manifest =
        format!("[package]\nname = 'p'\nedition = '2021'\n[dependencies]\n{dependency}\n");
    write(folder.path(), "solutions/p/Cargo.toml", &manifest);
    write(folder.path(), MAIN, solution);
    write(folder.path(), "testdata/p/1.in", "\n");
    write(folder.path(), "testdata/p/1.out", "3\n");
    folder
}

fn copy(root: &Path) -> String {
    let mut command = Command::new(GRADER);
    command.args(["copy", "p"]).current_dir(root).env_remove("CARGO_TARGET_DIR");
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn real_crate() {
    let folder = workspace("ac-library-rs = '=0.2.0'", WITH_DSU);
    write(folder.path(), "grader.toml", "bundle = ['ac-library-rs']\n");
    let size = copy(folder.path()).len() as f64 / 1000.0;
    report("a solution with Dsu of ac-library-rs, pasted", size, "KB");
}

fn large_library() {
    let folder = workspace("library.path = '../../library'", WITH_TREES);
    let root = folder.path();
    library::write_into(&root.join("library"));
    write(root, "pasted.rs", &copy(root));

    // Each round has an edit, so that no build comes from the cache.
    let edits = Cell::new(0);
    let copy_after_edit = || {
        edits.set(edits.get() + 1);
        write(root, MAIN, &format!("{WITH_TREES}// {}\n", edits.get()));
        copy(root);
    };
    let compile = || _ = run(root, 0, &["rustc", "-O", "--edition=2021", "pasted.rs"]);
    let [time, base] = race(5, [&copy_after_edit, &compile]);
    ratio("20,000 lines of library: copy / rustc -O", time, base);
}
