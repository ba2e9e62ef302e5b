//! Names of files, and what folders hold.

use std::fs;
use std::io::ErrorKind;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use super::order;
pub use super::system::Stamp;
use super::text::{display, natural_order};

/// Whether a file or folder is one that systems and editors leave lying about.
pub fn is_clutter(name: &str) -> bool {
    const NAMES: [&str; 4] = ["__macosx", "__pycache__", "thumbs.db", "desktop.ini"];
    const ENDINGS: [&str; 6] = ["~", ".bak", ".orig", ".swp", ".tmp", ":zone.identifier"];

    let name = name.to_ascii_lowercase();
    let is_emacs_draft = name.starts_with('#') && name.ends_with('#');
    name.starts_with('.')
        || is_emacs_draft
        || NAMES.contains(&name.as_str())
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether a name stands for a file in a folder, and for nothing outside it.
pub fn is_file_name(name: &str) -> bool {
    let is_special = |c: char| c == '/' || c == '\\' || c.is_control();
    let is_allowed = !cfg!(windows) || suits_windows(name);
    !matches!(name, "" | "." | "..")
        && name.len() <= 200
        && !name.contains(is_special)
        && is_allowed
}

/// Whether Windows allows a name that other systems do.
pub fn suits_windows(name: &str) -> bool {
    !name.contains(['<', '>', ':', '"', '|', '?', '*'])
        && !name.ends_with(['.', ' '])
        && !is_device(name)
}

/// Whether Windows takes the name for a device, as it does `con` and `nul.in`.
pub fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    match stem.as_bytes() {
        b"con" | b"prn" | b"aux" | b"nul" => true,
        [port @ .., b'1'..=b'9'] => matches!(port, b"com" | b"lpt"),
        _ => false,
    }
}

/// A path as a name that is the same on every system: with `/` between its parts.
pub fn slashed(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Whether anything is at the path, even a broken link.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The path with its links and dots resolved, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    match (dunce::canonicalize(path), path.parent(), path.file_name()) {
        (Ok(resolved), ..) => resolved,
        (Err(_), Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    }
}

/// The names and paths in a folder, in natural order and without clutter; none if it is missing.
pub fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let unreadable = || format!("cannot read the folder {}", display(folder));
    let listing = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound && !folder.is_symlink() => {
            return Ok(Vec::new());
        }
        listing => listing.with_context(unreadable)?,
    };
    let mut found = Vec::new();
    for entry in listing {
        let entry = entry.with_context(unreadable)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !is_clutter(&name) {
            found.push((name, entry.path()));
        }
    }
    order::sort_by(&mut found, |a, b| natural_order(&a.0, &b.0));
    Ok(found)
}

/// Every file below a folder, through links. `keep` says by its name whether one is wanted.
pub fn walk(folder: &Path, keep: fn(&str) -> bool) -> impl Iterator<Item = Result<DirEntry>> {
    let is_wanted = move |depth: usize, path: &Path| {
        depth == 0 || keep(&path.file_name().unwrap_or_default().to_string_lossy())
    };
    let entries = WalkDir::new(folder).follow_links(true).into_iter();
    let entries = entries.filter_entry(move |entry| is_wanted(entry.depth(), entry.path()));
    entries.filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => Some(Ok(entry)),
        Err(error) => {
            let path = error.path().unwrap_or(folder);
            is_wanted(error.depth(), path).then(|| Err(unwalkable(path, &error)))
        }
    })
}

fn unwalkable(path: &Path, error: &walkdir::Error) -> anyhow::Error {
    let name = display(path);
    match error.io_error() {
        Some(cause) if !path.is_symlink() => anyhow!("{name} cannot be read: {cause}"),
        Some(cause) if cause.kind() == ErrorKind::NotFound => {
            anyhow!("{name} is a dangling link: it leads nowhere")
        }
        _ => anyhow!("{name} is a link that loops"),
    }
}
