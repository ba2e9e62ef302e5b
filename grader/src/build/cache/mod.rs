//! Keeps what was built, named after the contents of every file that went into it.
//!
//! A recipe (compiler, flags, environment, source path) has a folder, its slot. The slot holds the
//! last list of inputs, and entries named after a digest of their inputs, so a stale one is never
//! found. An entry is a folder that appears whole and is never changed.

mod inputs;
mod leases;
mod makefile;
mod prune;

use std::fs::{self, File};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};

pub use inputs::{ChangeTime, Inputs, Origin, change_time};
pub use leases::Leases;
pub use makefile::Rules;

use super::{Builder, Built};
use crate::base::digest;
use crate::base::disk::{self, TempDir};
use crate::base::text::display;
use crate::model::{Fault, Source};

/// What a compiler is told to call its output.
pub const PROGRAM: &str = "main";
const WARNINGS: &str = ".warnings";
const LIST: &str = ".inputs";

/// What is kept. Each kind has a folder of the cache.
#[derive(Clone, Copy)]
pub enum Kind {
    Program,
    PrecompiledHeader,
    /// The built crates that one manifest asks for.
    Crates,
    /// Where Cargo works. Its slots have no entries.
    CargoFolder,
}

impl Kind {
    fn folder_name(self) -> &'static str {
        match self {
            Self::Program => "programs",
            Self::PrecompiledHeader => "headers",
            Self::Crates => "crates",
            Self::CargoFolder => "cargo-builds",
        }
    }
}

pub struct Entry {
    pub folder: PathBuf,
    pub inputs: Inputs,
}

/// The folder of one recipe.
pub struct Slot<'a> {
    builder: &'a Builder<'a>,
    kind: Kind,
    pub folder: PathBuf,
}

impl<'a> Slot<'a> {
    pub fn of(builder: &'a Builder, kind: Kind, recipe: &impl Hash) -> Self {
        // Another version of the grader may build in another way.
        let name = digest(&(env!("CARGO_PKG_VERSION"), recipe));
        Self { builder, kind, folder: builder.cache.join(kind.folder_name()).join(name) }
    }

    /// The entry for the inputs as they are now. If there is none, `make` fills the empty folder
    /// that it is given, and says what it read. `source` is the file that the entry is for.
    pub fn entry(
        &self,
        source: &Path,
        make: impl Fn(&Path) -> Result<Inputs, Fault>,
    ) -> Result<Entry, Fault> {
        if let Some(entry) = self.find() {
            return Ok(entry);
        }
        let _turn = self.lock()?;
        // Whoever held the lock may have made it.
        if let Some(entry) = self.find() {
            return Ok(entry);
        }
        for _ in 0..5 {
            if let Some(entry) = self.try_to_make(source, &make)? {
                self.prune();
                return Ok(entry);
            }
        }
        Err(anyhow!("{} keeps changing while it is compiled", display(source)).into())
    }

    /// Makes the folder, and keeps other builds out of it until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        self.builder.leases.take(&self.folder);
        let folder = fs::create_dir_all(&self.folder).and_then(|()| File::open(&self.folder));
        let folder = self.writing(folder)?;
        // Where there are no locks, the worst is that something is built twice.
        let _ = folder.lock();
        mark_used(&self.folder);
        Ok(folder)
    }

    fn find(&self) -> Option<Entry> {
        let inputs = Inputs::from_bytes(&fs::read(self.folder.join(LIST)).ok()?)?;
        let folder = self.folder.join(inputs.digest().ok()?);
        if !folder.is_dir() {
            return None;
        }
        self.builder.leases.take(&folder);
        mark_used(&self.folder);
        mark_used(&folder);
        // It may have been pruned before the lease began.
        folder.is_dir().then_some(Entry { folder, inputs })
    }

    /// A file saved during the build may or may not be in the result, so that build is dropped.
    fn try_to_make(
        &self,
        source: &Path,
        make: impl Fn(&Path) -> Result<Inputs, Fault>,
    ) -> Result<Option<Entry>, Fault> {
        let staging = TempDir::inside(&self.folder)?;
        let (draft, list) = (staging.path.join("entry"), staging.path.join(LIST));
        self.writing(fs::create_dir(&draft))?;
        let (started, before) = (change_time(&draft), fs::read(source).ok());

        let inputs = make(&draft)?;
        let folder = self.folder.join(inputs.digest()?);
        self.writing(fs::write(&list, inputs.to_bytes()))?;
        if inputs.changed_between(started, change_time(&list)) || before != fs::read(source).ok() {
            return Ok(None);
        }
        self.builder.leases.take(&folder);
        if !folder.is_dir() {
            self.writing(fs::rename(&draft, &folder))?;
        }
        self.writing(fs::rename(list, self.folder.join(LIST)))?;
        Ok(Some(Entry { folder, inputs }))
    }

    /// Words the error of a write into this slot.
    pub fn writing<T>(&self, result: std::io::Result<T>) -> Result<T> {
        let result = result.with_context(|| format!("cannot write to {}", display(&self.folder)));
        result.map_err(|error| disk::explain(error, &self.builder.cache))
    }

    pub fn keep_warnings(&self, folder: &Path, warnings: &[String]) -> Result<()> {
        self.writing(fs::write(folder.join(WARNINGS), warnings.join("\n")))
    }
}

impl Entry {
    /// For an entry that holds a [`PROGRAM`].
    pub fn built(&self, source: &Source) -> Built {
        let warnings = fs::read_to_string(self.folder.join(WARNINGS)).unwrap_or_default();
        let own_files = self.inputs.files_from(Origin::Own);
        let includes = own_files.clone().filter(|&file| source.files().all(|given| given != file));
        let read = own_files.chain(self.inputs.files_from(Origin::Library));
        Built {
            argv: vec![self.folder.join(PROGRAM).into()],
            includes: includes.map(Path::to_owned).collect(),
            read: read.map(Path::to_owned).collect(),
            warnings: warnings.lines().map(str::to_owned).collect(),
            ..Built::default()
        }
    }
}

fn mark_used(folder: &Path) {
    // The cache may be read-only.
    let _ = File::open(folder).and_then(|folder| folder.set_modified(SystemTime::now()));
}
