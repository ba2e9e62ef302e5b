//! Finds a header where the compiler would, but only among the user's own folders.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The compiler keeps these last even if a flag names them, and every judge has its own.
const SYSTEM: [&str; 2] = ["/usr/include", "/usr/lib"];
/// Where a user installs headers by hand. The compiler looks there unasked, but no judge has them.
const INSTALLED: &str = "/usr/local/include";

pub struct Search {
    /// Searched only for a name in quotes.
    quoted: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    /// Those of the folders that come after the system's, whose headers may hide theirs.
    late: Vec<PathBuf>,
    /// What `-include` puts before the solution.
    pub(super) forced: Vec<PathBuf>,
    /// The folder of the headers that the judge supplies.
    judges: PathBuf,
}

impl Search {
    /// `flags` are the compiler's, with paths from `root`, and `variable` is the one that it
    /// reads besides `CPATH`. A header in the folder `judges` is never pasted.
    pub fn new(flags: &[OsString], variable: &str, root: &Path, judges: &Path) -> Self {
        let named = |flag| values(flags, flag).into_iter().map(|value| root.join(value));
        let listed = |name| {
            let list = env::var_os(name).filter(|list| !list.is_empty());
            let folders = list.iter().flat_map(env::split_paths).map(|folder| root.join(folder));
            folders.collect::<Vec<_>>()
        };
        let mut folders: Vec<_> = named("-I").chain(listed("CPATH")).collect();
        folders.extend(named("-isystem").chain(listed(variable)));
        folders.push(INSTALLED.into());
        folders.extend(named("-idirafter"));

        let judges = judges.canonicalize().unwrap_or_else(|_| judges.to_owned());
        let quoted = named("-iquote").collect();
        let late = named("-idirafter").filter_map(|folder| folder.canonicalize().ok()).collect();
        let mut search = Self { quoted, folders, late, forced: Vec::new(), judges };
        let forced = values(flags, "-include").into_iter();
        search.forced = forced.filter_map(|name| search.find(&name, Some(root))).collect();
        search
    }

    pub(super) fn may_be_hidden(&self, header: &Path) -> bool {
        self.late.iter().any(|folder| header.starts_with(folder))
    }

    /// The user's header of this name. `beside` is the includer's folder, for a name in quotes.
    pub(super) fn find(&self, name: &str, beside: Option<&Path>) -> Option<PathBuf> {
        let mut folders: Vec<&Path> = beside.into_iter().collect();
        if beside.is_some() {
            folders.extend(self.quoted.iter().map(PathBuf::as_path));
        }
        folders.extend(self.folders.iter().map(PathBuf::as_path));
        let file = folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file())?;
        let file = file.canonicalize().ok()?;
        let is_system = SYSTEM.iter().any(|folder| file.starts_with(folder));
        (!is_system && !file.starts_with(&self.judges)).then_some(file)
    }
}

/// The values of a flag, whether written `-Ifolder` or `-I folder`.
fn values(flags: &[OsString], flag: &str) -> Vec<String> {
    let mut words = flags.iter().map(|word| word.to_string_lossy());
    let mut values = Vec::new();
    while let Some(word) = words.next() {
        match word.strip_prefix(flag) {
            Some("") => values.extend(words.next().map(|value| value.into_owned())),
            Some(value) => values.push(value.to_owned()),
            None => {}
        }
    }
    values
}
