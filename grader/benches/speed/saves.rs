//! From a one-line edit to the verdict on three cases, against the compiler alone.

use std::cell::Cell;
use std::path::Path;

use tempfile::TempDir;

use crate::library;
use crate::measure::{is_installed, race, ratio, run};
use crate::parts::{GRADER, write};

const MAIN: &str = "solutions/paths/src/main.rs";
const CPP_FILE: &str = "solutions/paths.cpp";

/// Each solution prints the sum of the distances from vertex 0. `EDIT` is the line that changes.
const DIJKSTRA: &str = "
use std::cmp::Reverse;
use std::collections::BinaryHeap;

fn distances(n: usize, edges: &[(usize, usize, i64)]) -> Vec<i64> {
    let mut neighbours = vec![Vec::new(); n];
    for &(from, to, length) in edges {
        neighbours[from].push((to, length));
        neighbours[to].push((from, length));
    }
    let mut best = vec![1_000_000_000 + EDIT; n];
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((distance, vertex))) = queue.pop() {
        if distance >= best[vertex] {
            continue;
        }
        best[vertex] = distance;
        for &(next, length) in &neighbours[vertex] {
            queue.push(Reverse((distance + length, next)));
        }
    }
    best.sort_unstable();
    best
}
";

const PLAIN: &str = r#"fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut numbers = input.split_ascii_whitespace().map(|token| token.parse::<usize>().unwrap());
    let mut next = || numbers.next().unwrap();
    let (n, m) = (next(), next());
    let edges: Vec<_> = (0..m).map(|_| (next(), next(), next() as i64)).collect();
    let all = distances(n, &edges);
    println!("{}", all.iter().sum::<i64>());
}"#;

const WITH_CRATES: &str = r#"use itertools::Itertools;

fn main() {
    proconio::input! { n: usize, m: usize, edges: [(usize, usize, i64); m] }
    let edges = edges.into_iter().dedup().collect_vec();
    println!("{}", distances(n, &edges).iter().sum::<i64>());
}"#;

const CPP: &str = r#"#include <bits/stdc++.h>
using namespace std;

int main() {
    int n, m;
    cin >> n >> m;
    vector<vector<pair<int, long long>>> neighbours(n);
    while (m--) {
        int from, to;
        long long length;
        cin >> from >> to >> length;
        neighbours[from].emplace_back(to, length);
        neighbours[to].emplace_back(from, length);
    }
    vector<long long> best(n, 1000000000 + EDIT);
    priority_queue<pair<long long, int>> queue;
    queue.emplace(0, 0);
    while (!queue.empty()) {
        auto [negated, vertex] = queue.top();
        queue.pop();
        if (-negated >= best[vertex]) continue;
        best[vertex] = -negated;
        for (auto [next, length] : neighbours[vertex]) queue.emplace(negated - length, next);
    }
    sort(best.begin(), best.end());
    cout << accumulate(best.begin(), best.end(), 0LL) << '\n';
}"#;

pub fn edit_to_verdict() {
    let rustc = ["rustc", "-O", "--edition=2021", MAIN, "-o", "plain"];
    let plain = format!("{PLAIN}{DIJKSTRA}");
    compare("plain Rust / rustc -O", workspace().path(), MAIN, &plain, &rustc);

    let cargo = ["cargo", "build", "--release"];
    let folder = workspace();
    depend_on(folder.path(), "proconio = '0.5'\nitertools = '0.14'");
    let source = format!("{WITH_CRATES}{DIJKSTRA}");
    compare("proconio and itertools / cargo", folder.path(), MAIN, &source, &cargo);

    let folder = workspace();
    library::write_into(&folder.path().join("library"));
    depend_on(folder.path(), "library.path = '../../library'");
    let source =
        plain.replace("all.iter().sum::<i64>()", "library::m7::Tree3::new(&all).prefix(n)");
    compare("a library of 20,000 lines / cargo", folder.path(), MAIN, &source, &cargo);

    if is_installed("g++") {
        let gcc = ["g++", "-std=gnu++20", "-O2", CPP_FILE, "-o", "plain"];
        compare("C++ with bits/stdc++.h / g++ -O2", workspace().path(), CPP_FILE, CPP, &gcc);
    } else {
        println!("  g++ is not installed");
    }
}

fn workspace() -> TempDir {
    let folder = TempDir::new().unwrap();
    for length in 1..=3 {
        let case = format!("testdata/paths/{length}");
        write(folder.path(), &format!("{case}.in"), &format!("3 2\n0 1 {length}\n1 2 5\n"));
        write(folder.path(), &format!("{case}.out"), &format!("{}\n", 2 * length + 5));
    }
    folder
}

fn depend_on(root: &Path, dependencies: &str) {
    write(root, "Cargo.toml", "[workspace]\nmembers = ['solutions/*']\nresolver = '2'\n");
    let package = "[package]\nname = 'paths'\nversion = '0.1.0'\nedition = '2021'";
    write(
        root,
        "solutions/paths/Cargo.toml",
        &format!("{package}\n[dependencies]\n{dependencies}\n"),
    );
}

/// Each side gets a source that nothing has built before.
fn compare(what: &str, root: &Path, file: &str, source: &str, compiler: &[&str]) {
    let edits = Cell::new(0);
    let edit_and_run = |command: &[&str]| {
        edits.set(edits.get() + 1);
        write(root, file, &source.replace("EDIT", &edits.get().to_string()));
        run(root, 0, command);
    };
    // The compiler goes first, so that Cargo.lock is there from the grader's first build on.
    let [alone, graded] =
        race(9, [&|| edit_and_run(compiler), &|| edit_and_run(&[GRADER, "grade"])]);
    ratio(what, graded, alone);
}
