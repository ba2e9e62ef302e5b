//! The layers of `docs/architecture.md`, held against the source.

use std::collections::BTreeSet;
use std::path::Path;

use crate::fixture::*;

/// From the bottom up.
const LAYERS: [&str; 10] =
    ["base", "model", "check", "process", "lang", "load", "store", "judge", "workflow", "cli"];

const PRINTING: [&str; 6] = ["print!", "println!", "clap", "anstream", "anstyle", "indicatif"];

/// Each line of a layer's code, after its file's name. Comments and unit tests are left out.
fn code_of(layer: &str) -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer);
    let mut code = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|end| end == "rs") && !path.ends_with("tests.rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let lines = lines.filter(|line| !line.trim_start().starts_with("//"));
            code.extend(lines.map(|line| (path.display().to_string(), line.to_owned())));
        }
    }
    assert!(!code.is_empty(), "{layer} has no code");
    code
}

#[test]
fn the_source_has_no_part_but_the_layers() {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap();
    let parts = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let parts: BTreeSet<_> =
        parts.filter(|name| !name.starts_with('.') && name != "main.rs").collect();
    assert_eq!(parts, LAYERS.map(String::from).into());
}

#[test]
fn each_layer_imports_only_from_those_below_it() {
    for (height, layer) in LAYERS.iter().enumerate() {
        for (file, line) in code_of(layer) {
            assert!(!line.starts_with("use crate::{"), "{file} hides what it imports: {line}");
            for above in &LAYERS[height + 1..] {
                assert!(!line.contains(&format!("crate::{above}")), "{file}: {line}");
            }
        }
    }
}

#[test]
fn only_the_top_layer_prints_or_knows_a_flag() {
    let completions = stdout(&Space::empty().run("completions fish").success());
    let flags = completions.split(" -l ").skip(1).filter_map(|rest| rest.split(' ').next());
    let flags: BTreeSet<_> = flags.map(|name| format!("--{name}")).collect();
    assert!(flags.contains("--solution"), "{flags:?}");

    for layer in &LAYERS[..LAYERS.len() - 1] {
        for (file, line) in code_of(layer) {
            let words = line.split(|c: char| !c.is_alphanumeric() && !"-_!".contains(c));
            for word in words {
                let is_a_compilers_too =
                    *layer == "lang" && ["--version", "--json"].contains(&word);
                let is_flag = flags.contains(word) && !is_a_compilers_too;
                let prints = PRINTING.contains(&word.trim_start_matches('e'));
                assert!(!is_flag && !prints, "{file}: {line}");
            }
        }
    }
}
