//! Makes a new, empty workspace.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Place;
use super::additions::Additions;
use crate::base::Observer;
use crate::base::files::is_taken;
use crate::base::text::{self, display};

const MANIFEST: &str = r#"[workspace]
members = ["solutions/*"]
exclude = ["solutions/__pycache__"]
resolver = "2"
"#;

pub fn make(root: &Path, justfile: &str, observer: &dyn Observer) -> Result<()> {
    for name in ["Cargo.toml", "Justfile", "justfile", ".justfile"] {
        let path = root.join(name);
        let name = display(&path);
        ensure!(!is_taken(&path), "{name} already exists; init needs a folder without one");
    }
    let is_solutions = |folder: &Path| {
        folder.ends_with(Place::Solutions.name()) && folder.with_file_name("Cargo.toml").exists()
    };
    let is_inside_another = root.ancestors().skip(1).any(is_solutions);
    ensure!(!is_inside_another, "{} is among another workspace's solutions", display(root));

    let gitignore = root.join(".gitignore");
    let mut additions = Additions::default();
    additions.file(&root.join("Cargo.toml"), MANIFEST.as_bytes())?;
    additions.file(&root.join("Justfile"), justfile.as_bytes())?;
    additions.file_if_missing(&gitignore, "/target\n")?;
    additions.file_if_missing(&root.join(".gitattributes"), "/testdata/** -text\n")?;
    // Git keeps no empty folder, and Cargo refuses a pattern that matches nothing.
    for place in Place::ALL {
        additions.file_if_missing(&root.join(place.name()).join(".gitkeep"), "")?;
    }
    additions.keep();

    if !text::read_to_string(&gitignore).is_ok_and(|text| text.contains("target")) {
        observer.warn(".gitignore exists and is unchanged: add /target to it");
    }
    Ok(())
}
