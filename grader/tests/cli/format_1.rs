//! What users stored with format 1 still opens, and grades as it did.
//!
//! `tests/format-1/` holds a workspace with every key, made by the first release, and that
//! release's report on it. Neither may be edited.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::fixture::*;

const MEASURED: [&str; 3] = ["cpu_ms", "wall_ms", "memory_kib"];

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1").join(name)
}

fn workspace() -> Space {
    let space = Space::empty();
    space.spawnable("cp").arg("-R").arg(stored("workspace/.")).arg(".").status().unwrap();
    space
}

/// Every field of the old report is in the new one, which may have more.
fn assert_kept(old: &Value, new: &Value, path: &str) {
    match old {
        Value::Object(fields) => {
            for (key, old) in fields {
                let new = new.get(key).unwrap_or_else(|| panic!("{path}.{key} is gone"));
                if MEASURED.contains(&key.as_str()) {
                    assert_eq!((new.is_f64(), new.is_u64()), (old.is_f64(), old.is_u64()));
                } else {
                    assert_kept(old, new, &format!("{path}.{key}"));
                }
            }
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{path}");
            for (index, old) in items.iter().enumerate() {
                assert_kept(old, &new[index], &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn it_gives_the_same_verdicts_exit_codes_and_json_fields() {
    let space = workspace();
    let before = space.files();
    let old = serde_json::from_slice(&std::fs::read(stored("grade.json")).unwrap()).unwrap();
    let new = serde_json::from_str(&stdout(&space.run("grade --json").code(2))).unwrap();
    assert_kept(&old, &new, "report");

    for (line, code) in [
        ("grade helpers", 0),
        ("grade exact dialogue", 1),
        ("grade later", 2),
        ("grade every-key --case abs --case rel --case case --case raw", 0),
        ("diff every-key far", 1),
        ("verify helpers --exhaustive", 0),
        ("stress helpers", 0),
        ("copy helpers", 0),
        ("list", 0),
    ] {
        space.run(line).code(code);
    }
    assert!(space.files() == before);
}
