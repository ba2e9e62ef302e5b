//! Reads a judge's download, a folder or a zip file, as cases.

mod archive;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cases::{self, Files};
use crate::base::files::{is_clutter, walk};
use crate::base::text::natural_order;
use crate::model::Case;

#[derive(Default)]
pub struct Download {
    pub cases: Vec<Case>,
    /// What is no case, and why.
    pub left: Vec<(String, String)>,
}

/// Files by their path inside the download, each with where its bytes are.
type Listing = BTreeMap<String, PathBuf>;

impl Download {
    /// A zip file is unpacked into `staging`.
    pub fn read(path: &Path, staging: &Path) -> Result<Self> {
        let mut download = Self::default();
        let files = match path.is_dir() {
            true => download.list_folder(path, staging)?,
            false => archive::unpack(path, staging, &mut download)?,
        };
        download.pair(&files);
        Ok(download)
    }

    pub fn leave(&mut self, what: impl Into<String>, why: impl Into<String>) {
        self.left.push((what.into(), why.into()));
    }

    fn list_folder(&mut self, folder: &Path, staging: &Path) -> Result<Listing> {
        let mut files = Listing::new();
        for entry in walk(folder, |name| name != ".git") {
            match entry {
                Ok(entry) if entry.path().starts_with(staging) => {}
                Ok(entry) => {
                    let name = entry.path().strip_prefix(folder)?.to_string_lossy().into_owned();
                    match entry.file_type().is_file() {
                        true => _ = files.insert(name, entry.into_path()),
                        false => self.leave(name, "not an ordinary file"),
                    }
                }
                Err(error) => self.leave("a path", error.to_string()),
            }
        }
        Ok(files)
    }

    fn pair(&mut self, files: &Listing) {
        let mut halves = BTreeMap::<String, (Files, Vec<&str>)>::new();
        let all = names::Names::new(files.keys().map(String::as_str).collect());
        for (path, bytes) in files {
            if path.split('/').any(is_clutter) {
                self.leave(path, "a system's or an editor's file");
            } else if let Some((half, name)) = all.classify(path) {
                let (case, paths) = halves.entry(name).or_default();
                case.push(half, bytes.clone());
                paths.push(path);
            } else {
                self.leave(path, "not named as an input or an answer");
            }
        }
        // Wrapping is measured on whole cases, so that a stray file does not change their names.
        let whole = halves.iter().filter(|(_, (files, _))| !files.inputs.is_empty());
        let answered = whole.clone().filter(|(_, (files, _))| !files.answers.is_empty());
        let wrapping = names::wrapping(answered.map(|(name, _)| name.as_str()))
            .or_else(|| names::wrapping(whole.map(|(name, _)| name.as_str())))
            .unwrap_or_default();
        let is_kattis = |name: &str| names::KATTIS.iter().any(|folder| name.starts_with(folder));
        let in_package =
            halves.keys().any(|name| name.strip_prefix(&wrapping).is_some_and(is_kattis));
        let mut seen = BTreeSet::new();
        for (name, (files, paths)) in halves {
            let name = name.strip_prefix(&wrapping).unwrap_or(&name).to_owned();
            let why = match (cases::the_one(files.inputs), cases::the_one(files.answers)) {
                (Ok(Some(_)), Ok(None)) if in_package && !is_kattis(&name) => {
                    "an input without an answer, outside sample/ and secret/"
                }
                (Ok(Some(input)), Ok(answer)) if seen.insert(name.clone()) => {
                    self.cases.push(Case { name, input, answer });
                    continue;
                }
                (Ok(Some(_)), Ok(_)) => "another case in the download has the same name",
                (Ok(None), _) => "an answer without an input",
                _ => "two files of one case differ, or cannot be read",
            };
            paths.into_iter().for_each(|path| self.leave(path, why));
        }
        self.cases.sort_by(|a, b| natural_order(&a.name, &b.name));
    }
}
