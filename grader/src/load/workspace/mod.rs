//! The workspace: its root, and the problem IDs that its folders hold.

mod select;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use select::Choice;

use crate::base::text::{natural_order, shown};

/// The three folders in which a problem may have one of its own.
#[derive(Clone, Copy)]
pub enum Place {
    Solutions,
    Problems,
    Testdata,
}

impl Place {
    pub const ALL: [Self; 3] = [Self::Solutions, Self::Problems, Self::Testdata];

    pub fn name(self) -> &'static str {
        match self {
            Self::Solutions => "solutions",
            Self::Problems => "problems",
            Self::Testdata => "testdata",
        }
    }
}

pub struct Workspace {
    pub root: PathBuf,
    /// The `--root` that a suggested command must repeat, if one was given.
    pub flags: Vec<String>,
}

/// Whether a file or folder is one that systems and editors leave lying about.
pub fn is_clutter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with('.')
        || name.starts_with('#') && name.ends_with('#')
        || ["__macosx", "__pycache__", "thumbs.db", "desktop.ini"].contains(&&*name)
        || ["~", ".bak", ".orig", ".swp", ".tmp", ":zone.identifier"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// The names and paths in a folder, in natural order and without clutter; none if it is missing.
pub fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let listing = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound && !folder.is_symlink() => Ok(Vec::new()),
        listing => listing.and_then(Iterator::collect),
    };
    let mut found: Vec<_> = listing
        .with_context(|| format!("cannot read the folder {}", shown(folder)))?
        .iter()
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .filter(|(name, _)| !is_clutter(name))
        .collect();
    found.sort_by(|a, b| natural_order(&a.0, &b.0));
    Ok(found)
}

impl Workspace {
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let is_root = |dir: &Path| {
            [Place::Problems, Place::Testdata].iter().any(|place| dir.join(place.name()).is_dir())
        };
        let Some(given) = given else {
            let here = std::env::current_dir().context("cannot read the current folder")?;
            let root = here.ancestors().find(|dir| is_root(dir)).context(
                "no folder from here upward holds problems/ or testdata/; \
                 give --root DIR, or make a workspace with `grader init DIR`",
            )?;
            return Ok(Self { root: root.to_owned(), flags: Vec::new() });
        };
        let root = given.canonicalize().with_context(|| format!("--root {}", shown(given)))?;
        ensure!(
            Place::ALL.iter().any(|place| root.join(place.name()).is_dir()),
            "{} holds neither problems/ nor testdata/; `grader init DIR` makes a workspace",
            shown(given)
        );
        Ok(Self { root, flags: vec!["--root".into(), given.to_string_lossy().into_owned()] })
    }

    pub fn place(&self, place: Place) -> PathBuf {
        self.root.join(place.name())
    }

    pub fn folder(&self, place: Place, id: &str) -> PathBuf {
        self.place(place).join(id)
    }

    /// Where the grader keeps builds and saved outputs. It can be deleted at any time.
    pub fn cache(&self) -> PathBuf {
        let target = std::env::var_os("CARGO_TARGET_DIR").filter(|dir| !dir.is_empty());
        self.root.join(target.unwrap_or_else(|| "target".into())).join("grader")
    }

    /// The IDs with a folder in one place. A broken link counts, so that it gets reported.
    pub fn ids_in(&self, place: Place) -> Result<Vec<String>> {
        let entries = entries(&self.place(place))?.into_iter();
        Ok(entries.filter(|(_, path)| !path.is_file()).map(|(id, _)| id).collect())
    }

    pub fn ids(&self) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for place in Place::ALL {
            ids.extend(self.ids_in(place)?);
        }
        ids.sort_by(|a, b| natural_order(a, b));
        ids.dedup();
        Ok(ids)
    }
}
