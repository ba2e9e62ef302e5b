//! The workspace: its root, and the problem IDs that its folders hold.

mod additions;
pub mod cases;
mod config;
mod draft;
pub mod foreign;
pub mod groups;
mod helpers;
pub mod init;
pub mod manifest;
mod problem;
mod program_folder;
pub mod scaffold;
mod select;
pub mod settings;
mod solution;
mod source;
mod started;
mod submissions;
mod templates;
mod toml_table;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use additions::Additions;
pub use cases::{CaseStore, Files, Half, Stored};
pub use draft::Draft;
pub use groups::matching;
pub use scaffold::Plan;
pub use select::Choice;
pub use templates::USERS_TEMPLATE;

use crate::base::files::entries;
use crate::base::text::natural_order;
use crate::build::{Builder, Languages};
use crate::model::{Config, Folders};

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

    pub fn exists_in(self, root: &Path) -> bool {
        root.join(self.name()).is_dir()
    }
}

pub struct Workspace {
    pub root: PathBuf,
    pub config: Config,
    pub languages: Languages,
}

impl Workspace {
    /// The nearest folder, from this one upward, that is a workspace's root.
    pub fn root_above(folder: &Path) -> Option<&Path> {
        let is_root =
            |dir: &&Path| Place::Problems.exists_in(dir) || Place::Testdata.exists_in(dir);
        folder.ancestors().find(is_root)
    }

    pub fn open(root: PathBuf) -> Result<Self> {
        let config = config::in_folder(&root)?;
        Ok(Self { root, languages: Languages::of(&config), config })
    }

    pub fn place(&self, place: Place) -> PathBuf {
        self.root.join(place.name())
    }

    pub fn folder(&self, place: Place, id: &str) -> PathBuf {
        self.place(place).join(id)
    }

    pub fn folders(&self, id: &str) -> Folders {
        let [solution, problem, testdata] = Place::ALL.map(|place| self.folder(place, id));
        Folders { solution, problem, testdata }
    }

    /// Where the grader keeps builds and saved outputs. It can be deleted at any time.
    pub fn cache(&self) -> PathBuf {
        let target = std::env::var_os("CARGO_TARGET_DIR").filter(|dir| !dir.is_empty());
        self.root.join(target.unwrap_or_else(|| "target".into())).join("grader")
    }

    pub fn builder(&self) -> Builder<'_> {
        Builder::new(&self.root, self.cache(), &self.config, &self.languages)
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
        for (name, path) in entries(&self.place(Place::Solutions))? {
            if let Some(id) = self.id_of_solution(&name).filter(|_| path.is_file()) {
                ids.push(id.to_owned());
            }
        }
        ids.sort_by(|a, b| natural_order(a, b));
        ids.dedup();
        Ok(ids)
    }
}

// Reads the user's folders, judges' downloads and the browser's requests into the model.
