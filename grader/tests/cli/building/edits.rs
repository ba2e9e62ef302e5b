//! After any sequence of edits, the result is that of an empty cache.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value;

use super::{MANIFEST, backdate};
use crate::fixture::*;

/// A file, or a variable if it starts with `$`, and what it may hold. An empty text removes it.
type Knob = (&'static str, &'static [&'static str]);

const C_KNOBS: [Knob; 8] = [
    (
        "solutions/sum.c",
        &[
            "#include <stdio.h>\n#include \"n.h\"\nint main() { printf(\"%d\", N + F); }",
            "#include <stdio.h>\n#include <n.h>\nint main() { printf(\"%d\", N + F + 1); }",
        ],
    ),
    (
        "grader.toml",
        &[
            "languages.c.flags = ['-DF=0', '-Ia', '-Ib']",
            "languages.c.flags = ['-DF=2', '-Ib', '-Ia']",
        ],
    ),
    (
        "b/n.h",
        &[
            "#if __has_include(\"m.h\")\n#include \"m.h\"\n#else\n#define N 10\n#endif",
            "#define N 20",
            "",
        ],
    ),
    ("a/n.h", &["", "#define N 30"]),
    ("solutions/n.h", &["", "#define N 40"]),
    ("c/m.h", &["#define N 50", "#define N 60"]),
    ("c/n.h", &["#define N 70", "oops"]),
    ("$CPATH", &["", "c"]),
];

const RUST_KNOBS: [Knob; 7] = [
    (
        MAIN,
        &[
            "fn main() { print!(\"{}\", mine::N + cfg!(f) as i32); }",
            "fn main() { print!(\"{}\", -mine::N - cfg!(f) as i32); }",
        ],
    ),
    (
        "library/src/lib.rs",
        &[
            "pub const N: i32 = include!(\"n\") + 2 * cfg!(feature = \"x\") as i32 + 4 * cfg!(g) as i32 + 8 * option_env!(\"KNOB\").is_some() as i32;",
            "pub const N: i32 = include!(\"n\") + 6 * cfg!(feature = \"x\") as i32 + 12 * cfg!(g) as i32 + 24 * option_env!(\"KNOB\").is_some() as i32;",
        ],
    ),
    ("library/src/n", &["100", "200"]),
    (
        "Cargo.toml",
        &[
            "workspace.dependencies.mine = { path = 'library' }",
            "workspace.dependencies.mine = { path = 'library', features = ['x'] }",
        ],
    ),
    ("grader.toml", &["", "languages.rust.flags = ['--cfg=f']"]),
    ("$RUSTFLAGS", &["", "--cfg g"]),
    ("$KNOB", &["", "1"]),
];

#[test]
fn a_c_solution_is_never_stale() {
    if !lacks("gcc") {
        compare_with_an_empty_cache(&Space::empty(), &C_KNOBS, 40);
    }
}

#[test]
fn a_rust_solution_with_a_library_is_never_stale() {
    let space = Space::empty();
    space.write(MANIFEST, "dependencies.mine.workspace = true");
    space.write("library/Cargo.toml", "package.name = 'mine'\nfeatures.x = []");
    compare_with_an_empty_cache(&space, &RUST_KNOBS, 14);
}

/// Each edit turns one knob to another of its texts, and sets the file's date back.
fn compare_with_an_empty_cache(space: &Space, knobs: &[Knob], count: usize) {
    space.case("1", "", "0");
    let mut variables = BTreeMap::new();
    let mut positions = vec![0; knobs.len()];
    knobs.iter().for_each(|&(name, texts)| set(space, &mut variables, name, texts[0]));

    let edits = prop::collection::vec((0..knobs.len(), 0..2usize), count);
    let edits = edits.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let mut results = BTreeSet::from([result(space, &variables, "target")]);
    for (step, &(knob, skip)) in edits.iter().enumerate() {
        let (name, texts) = knobs[knob];
        positions[knob] = (positions[knob] + 1 + skip % (texts.len() - 1)) % texts.len();
        set(space, &mut variables, name, texts[positions[knob]]);

        let expected = result(space, &variables, &format!("../empty-{step}"));
        assert_eq!(result(space, &variables, "target"), expected, "after {:?}", &edits[..=step]);
        results.insert(expected);
    }
    assert!(results.len() >= 6, "the edits changed too little: {results:?}");
}

fn set(
    space: &Space,
    variables: &mut BTreeMap<&str, &str>,
    name: &'static str,
    text: &'static str,
) {
    match (name.strip_prefix('$'), text) {
        (Some(variable), "") => _ = variables.remove(variable),
        (Some(variable), _) => _ = variables.insert(variable, text),
        (None, "") => _ = fs::remove_file(space.path(name)),
        (None, _) => backdate(space.write(name, text), name),
    }
}

/// The verdict, and what the program printed.
fn result(space: &Space, variables: &BTreeMap<&str, &str>, cache: &str) -> String {
    let mut grade = space.command("grade sum --json");
    let run = grade.envs(variables).env("CARGO_TARGET_DIR", space.path(cache)).assert();
    let report: Value = serde_json::from_str(&stdout(&run)).unwrap();
    let problem = &report["problems"][0];
    assert_ne!(problem["verdict"], "FAIL", "{problem}");
    format!("{} {}", problem["verdict"], problem["cases"][0]["message"])
}
