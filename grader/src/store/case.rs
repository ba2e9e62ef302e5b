//! Stores cases in `testdata/ID/`.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Additions;
use crate::base::files::{is_clutter, is_file_name, is_taken};
use crate::base::text::{self, shown};
use crate::load::cases::{self, Files};

#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    New,
    /// It was there already.
    Same,
    /// Another case has the name, and stays.
    Conflict,
}

pub struct CaseStore {
    folder: PathBuf,
    /// What the folder held when it was opened, under any extension.
    index: BTreeMap<OsString, Files>,
}

impl CaseStore {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { folder: folder.to_owned(), index: cases::index(folder)? })
    }

    /// Fails unless a case of that name would lie inside the folder, and be found there.
    pub fn check_name(&self, name: &str) -> Result<()> {
        ensure!(
            name.split('/').all(|part| is_file_name(part) && !is_clutter(part)),
            "{name:?} cannot be a case's name: it must be a plain, visible path inside {}",
            shown(&self.folder)
        );
        for parent in Path::new(name).ancestors().skip(1).filter(|p| !p.as_os_str().is_empty()) {
            let parent = self.folder.join(parent);
            let is_folder = parent.is_dir() && !parent.is_symlink();
            ensure!(is_folder || !is_taken(&parent), "{} is a link or a file", shown(&parent));
        }
        Ok(())
    }

    /// The lowest number that no case has as its name.
    pub fn free_number(&self) -> String {
        let mut names = (1..).map(|number: u64| number.to_string());
        names.find(|name| !self.index.contains_key(OsStr::new(name))).unwrap_or_default()
    }

    pub fn has_answer(&self, name: &str) -> bool {
        self.index.get(OsStr::new(name)).is_some_and(|files| !files.answers.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    pub fn path(&self, name: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{name}.{extension}"))
    }

    /// Copies in whichever halves of the case are missing, if those that are there agree with it.
    pub fn put(
        &self,
        additions: &mut Additions,
        name: &str,
        input: &Path,
        answer: Option<&Path>,
    ) -> Result<Stored> {
        self.check_name(name)?;
        let none = Files::default();
        let there = self.index.get(OsStr::new(name)).unwrap_or(&none);
        if there.inputs.is_empty() && !there.answers.is_empty() && answer.is_none() {
            return Ok(Stored::Conflict);
        }
        let mut missing = Vec::new();
        for (new, old, end) in [(Some(input), &there.inputs, "in"), (answer, &there.answers, "out")]
        {
            match (new, old.first()) {
                (Some(new), Some(old)) if !text::same_text(new, old)? => {
                    return Ok(Stored::Conflict);
                }
                (Some(new), None) => missing.push((new, self.path(name, end))),
                _ => {}
            }
        }
        for (from, to) in &missing {
            additions.file(to, text::open(from)?)?;
        }
        Ok(if missing.is_empty() { Stored::Same } else { Stored::New })
    }
}
