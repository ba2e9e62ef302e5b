//! A problem as its three folders describe it.

pub mod cases;
pub mod config;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use cases::Case;
pub use config::{Config, Protocol};

use crate::base::text::shown;
use crate::cli::suggest;
use crate::lang::Language;
use crate::load::workspace::{self, Place, Workspace};

/// The job of a helper program, which is also the name of its file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Checker,
    Interactor,
    Reference,
    Generator,
    Validator,
}

impl Role {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub struct Problem {
    pub id: String,
    pub config: Config,
    /// `problems/ID`, `testdata/ID` and `solutions/ID`. None of them has to exist.
    pub folder: PathBuf,
    pub testdata: PathBuf,
    pub package: PathBuf,
    files: Vec<(String, PathBuf)>,
}

impl Problem {
    pub fn load(workspace: &Workspace, id: &str) -> Result<Self> {
        ensure!(!id.contains('\u{fffd}'), "the name of the folder {id} is not UTF-8; rename it");
        let folder = workspace.folder(Place::Problems, id);
        let files = workspace::entries(&folder)?;
        let mut config = Config::default();
        for (name, path) in &files {
            if name == config::FILE {
                config = Config::read(path)?;
            } else if name.to_lowercase().starts_with(config::FILE)
                && !folder.join(config::FILE).exists()
            {
                bail!("{} is not read under that name; rename it {}", shown(path), config::FILE);
            }
        }
        let testdata = workspace.folder(Place::Testdata, id);
        let package = workspace.folder(Place::Solutions, id);
        Ok(Self { id: id.to_owned(), config, folder, testdata, package, files })
    }

    /// The solution's file, unless there is none yet.
    pub fn solution(&self) -> Option<PathBuf> {
        let file = self.package.join("src/main.rs");
        // A broken link is a solution that cannot be read, not one to skip.
        let broken = |path: &Path| path.is_symlink() && !path.exists();
        (file.exists() || file.ancestors().take(3).any(broken)).then_some(file)
    }

    /// The helper's file. One that cannot be used is an error: going on without it would judge
    /// by other rules than the user's.
    pub fn helper(&self, role: Role) -> Result<Option<PathBuf>> {
        let named = self.files.iter().filter(|(name, _)| {
            let name = name.to_lowercase();
            let (stem, end) = name.split_once('.').unwrap_or((&name, ""));
            // Polygon calls its checker `check`.
            let meant = stem == role.name() || role == Role::Checker && stem == "check";
            meant && !["md", "pdf", "html", "h", "hpp", "sh"].contains(&end)
        });
        let (usable, others): (Vec<_>, Vec<_>) = named.map(|(_, path)| path).partition(|path| {
            Language::of(path).is_ok()
                && path.file_stem().is_some_and(|s| s.eq_ignore_ascii_case(role.name()))
        });
        match (&usable[..], &others[..]) {
            ([path], _) => Ok(Some(path.to_path_buf())),
            ([a, b, ..], _) => bail!("both {} and {} exist; keep one", shown(a), shown(b)),
            ([], [path, ..]) => {
                bail!("{} cannot be run: name it {}.rs, .cpp, .c or .py", shown(path), role.name())
            }
            ([], []) => Ok(None),
        }
    }

    pub fn cases(&self) -> Result<Vec<Case>> {
        cases::find(&self.testdata)
    }

    /// The case with that name or file.
    pub fn case(&self, word: &str) -> Result<Case> {
        let cases = self.cases()?;
        cases::pick(&cases, word).cloned().with_context(|| {
            let advice = suggest::nearest(word, cases.iter().map(|case| case.name.as_str()));
            format!("{} has no case {word}{}", self.id, advice.unwrap_or_default())
        })
    }
}
