//! Where headers are looked for, and so which files decide a build.
//!
//! A compiler lists the headers that it found. A build also goes stale when a header appears where
//! the compiler looked in vain, so those places are inputs too.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};

use super::{Build, CFamily};
use crate::build::Invocation;
use crate::build::cache::{Inputs, Origin};

pub const PATH_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];
pub const HEADER_EXTENSIONS: [&str; 5] = ["h", "hh", "hpp", "hxx", "inc"];
const FOLDER_FLAGS: [&str; 4] = ["-I", "-isystem", "-iquote", "-idirafter"];
const FILE_FLAGS: [&str; 2] = ["-include", "-imacros"];

pub fn is_header(file: &Path) -> bool {
    file.extension().is_none_or(|end| HEADER_EXTENSIONS.iter().any(|header| end == *header))
}

#[derive(Default)]
pub struct SplitFlags {
    pub folders: Vec<PathBuf>,
    /// Headers that are read before the source.
    pub forced: Vec<PathBuf>,
    pub others: Vec<OsString>,
}

/// Parts the flags that bring in headers from the rest.
pub fn split_flags(flags: &[OsString]) -> SplitFlags {
    let mut split = SplitFlags::default();
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let text = flag.to_string_lossy();
        let Some(name) =
            FOLDER_FLAGS.iter().chain(&FILE_FLAGS).find(|name| text.starts_with(**name))
        else {
            split.others.push(flag.clone());
            continue;
        };
        let value = match &text[name.len()..] {
            "" => flags.next().map(PathBuf::from),
            joined => Some(joined.into()),
        };
        let list = if FILE_FLAGS.contains(name) { &mut split.forced } else { &mut split.folders };
        list.extend(value);
    }
    split
}

pub struct SearchPath<'a> {
    root: &'a Path,
    flags: Vec<OsString>,
    users: Vec<PathBuf>,
    system: &'static [PathBuf],
}

impl<'a> SearchPath<'a> {
    /// The given folders, and those of the flags, the environment and the compiler.
    pub fn of(build: &Build<'a>, mut users: Vec<PathBuf>) -> Result<Self> {
        let root = build.builder.root;
        let (_, flags) = build.compiler_and_flags();
        users.extend(split_flags(&flags).folders);
        for list in PATH_VARIABLES.iter().filter_map(std::env::var_os) {
            users.extend(std::env::split_paths(&list));
        }
        let users = users.into_iter().map(|folder| root.join(folder)).collect();
        Ok(Self { root, flags, users, system: system_folders(build)? })
    }

    /// What a build depends on, given the files that the compiler read.
    pub fn inputs(&self, read: &[PathBuf]) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.add_named_by(self.root, &self.flags);
        let mut names = self.names_of(read.iter().map(PathBuf::as_path));
        let is_installed = |file: &&Path| self.system.iter().any(|folder| file.starts_with(folder));
        let (installed, own): (Vec<_>, Vec<_>) =
            read.iter().map(PathBuf::as_path).partition(is_installed);
        installed.iter().for_each(|file| inputs.add(file, Origin::System));

        // An include whose name comes from a macro is known only by the file that it found.
        let mut own_names = self.names_of(own.iter().copied());
        for file in &own {
            inputs.add(file, Origin::Own);
            own_names.extend(names_in(&std::fs::read(file).unwrap_or_default()));
        }
        let beside: BTreeSet<_> = own.iter().filter_map(|file| file.parent()).collect();
        for folder in beside.into_iter().chain(self.system.iter().map(PathBuf::as_path)) {
            own_names.iter().for_each(|name| inputs.add(folder.join(name), Origin::Possible));
        }
        names.extend(own_names);
        for name in split_flags(&self.flags).forced {
            inputs.add(self.root.join(name), Origin::Possible);
        }
        for folder in &self.users {
            names.iter().for_each(|name| inputs.add(folder.join(name), Origin::Possible));
        }
        inputs
    }

    /// The names by which an `#include` could have found these files.
    pub fn names_of<'p>(&self, files: impl Iterator<Item = &'p Path>) -> BTreeSet<PathBuf> {
        let mut names = BTreeSet::new();
        for file in files {
            let folders = self.users.iter().chain(self.system);
            let within = folders.filter_map(|folder| file.strip_prefix(folder).ok());
            names.extend(within.min_by_key(|name| name.as_os_str().len()).map(Path::to_owned));
        }
        names
    }
}

/// The names after `include` and `__has_include`. A few too many do no harm.
fn names_in(source: &[u8]) -> Vec<PathBuf> {
    let source = String::from_utf8_lossy(source);
    let mut names = Vec::new();
    for rest in source.split("include").skip(1) {
        let rest = rest.trim_start_matches("_next").trim_start_matches([' ', '\t', '(']);
        let name = rest
            .strip_prefix(['"', '<'])
            .and_then(|rest| rest.split(['"', '>', '\n', '\0']).next());
        names.extend(name.filter(|name| !name.is_empty()).map(PathBuf::from));
    }
    names
}

/// Those that the compiler searches of its own accord. It is asked once.
fn system_folders(build: &Build) -> Result<&'static [PathBuf]> {
    static FOLDERS: [OnceLock<Vec<PathBuf>>; 2] = [OnceLock::new(), OnceLock::new()];
    let known = &FOLDERS[build.language as usize];
    if let Some(folders) = known.get() {
        return Ok(folders);
    }
    let language = if build.language == CFamily::Cpp { "c++" } else { "c" };
    let (program, flags) = build.compiler_and_flags();
    let moves_the_library = |flag: &OsString| flag.as_encoded_bytes().starts_with(b"-stdlib=");
    let mut question = Invocation::of(program).args(flags.into_iter().filter(moves_the_library));
    question.env.extend(PATH_VARIABLES.map(|name| (name.into(), OsString::new())));
    let said = question.args(["-E", "-v", "-x", language, "/dev/null"]).run(build.builder)?;

    let list = said.stderr.split_once("<...> search starts here:");
    let (_, list) = list.context("the compiler does not say where its headers are")?;
    let lines = list.lines().skip(1).take_while(|line| line.starts_with(' '));
    Ok(known.get_or_init(|| lines.map(|line| line.trim().into()).collect()))
}
