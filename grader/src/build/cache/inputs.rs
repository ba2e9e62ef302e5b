//! All that a build depends on besides its recipe: files and environment variables.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::text::display;
use crate::base::{digest, files};

/// Why a file matters. Of two reasons, the earlier one counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The source, or a file of the user's that it names.
    Own,
    /// Another file of the user's, such as part of a crate.
    Library,
    /// A header or a library that is installed. It counts by its stamp, and is not read.
    System,
    /// It was not read, and may not exist. If it changed or appeared, it might be read.
    Possible,
}

const TAGS: [(u8, Origin); 4] = [
    (b'o', Origin::Own),
    (b'l', Origin::Library),
    (b's', Origin::System),
    (b'p', Origin::Possible),
];
const VARIABLE_TAG: u8 = b'$';

pub type ChangeTime = Option<(i64, i64)>;

/// Unlike the time of modification, this cannot be set back.
pub fn change_time(path: &Path) -> ChangeTime {
    fs::metadata(path).ok().map(|file| (file.ctime(), file.ctime_nsec()))
}

#[derive(Clone, Default)]
pub struct Inputs {
    /// By the path's bytes, which compare much faster than its parts.
    files: BTreeMap<OsString, Origin>,
    variables: BTreeSet<OsString>,
}

impl Inputs {
    pub fn add(&mut self, file: impl Into<PathBuf>, origin: Origin) {
        let plain: PathBuf = file.into().components().collect();
        let known = self.files.entry(plain.into()).or_insert(origin);
        *known = origin.min(*known);
    }

    /// A file, or all that are below a folder.
    pub fn add_all_at(&mut self, path: &Path, origin: Origin) {
        let is_wanted = |name: &str| !files::is_clutter(name) && name != "target";
        for file in files::walk(path, is_wanted).flatten() {
            self.add(file.path(), origin);
        }
    }

    pub fn add_variable(&mut self, name: impl Into<OsString>) {
        self.variables.insert(name.into());
    }

    /// The files that flags name, of which a compiler lists none: `@flags`, `x.o`, `-Lfolder`.
    pub fn add_named_by(&mut self, root: &Path, flags: &[OsString]) {
        let mut follows_library_flag = false;
        for flag in flags.iter().filter_map(|flag| flag.to_str()) {
            let value = flag.rsplit(['=', '@', ',']).next().unwrap_or(flag);
            if flag != "-L" && (follows_library_flag || flag.starts_with("-L")) {
                let listing = files::entries(&root.join(value.trim_start_matches("-L")));
                let libraries =
                    listing.into_iter().flatten().filter(|(name, _)| name.starts_with("lib"));
                libraries.for_each(|(_, file)| self.add(file, Origin::Possible));
            } else if root.join(value).is_file() {
                self.add(root.join(value), Origin::Library);
            }
            follows_library_flag = flag == "-L";
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.files.iter().for_each(|(file, &origin)| self.add(file, origin));
        self.variables.extend(other.variables.iter().cloned());
    }

    pub fn files_from(&self, origin: Origin) -> impl Iterator<Item = &Path> + Clone {
        self.files.iter().filter(move |(_, own)| **own == origin).map(|(file, _)| Path::new(file))
    }

    /// Changes when any file's content or any variable's value does.
    pub fn digest(&self) -> Result<String> {
        let mut parts = Vec::new();
        for (file, &origin) in &self.files {
            let file = Path::new(file);
            // `bits/stdc++.h` brings in hundreds, and reading them would slow every save.
            if origin == Origin::System {
                parts.push(digest(&(file.as_os_str(), files::Stamp::of(file))));
                continue;
            }
            let content = file.is_file().then(|| fs::read(file)).transpose();
            let content = content.with_context(|| format!("cannot read {}", display(file)))?;
            parts.push(digest(&(file.as_os_str(), content)));
        }
        parts.extend(self.variables.iter().map(|name| digest(&(name, std::env::var_os(name)))));
        Ok(digest(&parts))
    }

    /// Whether a file was written in that time, or one that was read is gone.
    pub fn changed_between(&self, start: ChangeTime, end: ChangeTime) -> bool {
        self.files.iter().any(|(file, &origin)| match change_time(Path::new(file)) {
            None => origin != Origin::Possible,
            time => (start..=end).contains(&time) && Path::new(file).is_file(),
        })
    }

    /// Each name after a tag, and before a zero byte.
    pub fn to_bytes(&self) -> Vec<u8> {
        let files = self.files.iter().map(|(file, &origin)| (TAGS[origin as usize].0, file));
        let variables = self.variables.iter().map(|name| (VARIABLE_TAG, name));
        let mut bytes = Vec::new();
        for (tag, name) in files.chain(variables) {
            bytes.push(tag);
            bytes.extend(name.as_bytes());
            bytes.push(0);
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut inputs = Self::default();
        for record in bytes.split_inclusive(|&byte| byte == 0) {
            let [tag, name @ .., 0] = record else { return None };
            let name = OsStr::from_bytes(name).to_owned();
            if *tag == VARIABLE_TAG {
                inputs.variables.insert(name);
            } else {
                let &(_, origin) = TAGS.iter().find(|(known, _)| known == tag)?;
                inputs.files.insert(name, origin);
            }
        }
        Some(inputs)
    }
}
