//! What must stay with another author's code: who holds its copyright, and under what licence.

use std::fs;
use std::path::{Path, PathBuf};

/// It stands above the name of every Creative Commons licence.
const CC_HEADING: &str = "Creative Commons Legal Code";

/// Whether a comment is about copyright or a licence.
pub fn is_legal(comment: &str) -> bool {
    let comment = comment.to_lowercase();
    ["copyright", "license", "licence", "©"].iter().any(|word| comment.contains(word))
}

/// The licence files of the library in `folder`: the nearest ones, in it or above it. A folder
/// that also holds the solution is the user's own, and so is its licence.
pub fn licence_files(folder: &Path, solution: &Path) -> Vec<PathBuf> {
    for folder in folder.ancestors().take_while(|folder| !solution.starts_with(folder)) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(is_licence).collect();
        files.sort();
        let is_top = folder.join(".git").exists() || folder.join(".cargo-ok").exists();
        if !files.is_empty() || is_top {
            return files;
        }
    }
    Vec::new()
}

#[expect(clippy::ptr_arg, reason = "it filters an iterator of owned paths")]
fn is_licence(file: &PathBuf) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let starts = ["LICENSE", "LICENCE", "COPYING", "UNLICENSE"];
    starts.iter().any(|start| name.starts_with(start)) && file.is_file()
}

/// The lines of a notice: the licence's name, and each copyright line of its files. Where the
/// name is not given, the title of the first file stands for it.
pub fn lines(licence: Option<&str>, files: &[PathBuf]) -> Vec<String> {
    let texts: Vec<_> = files.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    let written: Vec<_> = texts.iter().flat_map(|text| text.lines()).map(str::trim).collect();

    let text = written.iter().copied().skip_while(|&line| line.is_empty() || line == CC_HEADING);
    let heading = text.take_while(|line| !line.is_empty()).take(2);
    let title = heading.filter(|line| !names_a_holder(line) && line.len() < 60).collect::<Vec<_>>();
    let title = Some(title.join(", ")).filter(|title| !title.is_empty());
    let name = licence.map(str::to_owned).or(title);

    let mut notice: Vec<_> = name.iter().map(|name| format!("Licence: {name}")).collect();
    for line in written.into_iter().filter(|line| names_a_holder(line)) {
        if !notice.iter().any(|known| known == line) {
            notice.push(line.to_owned());
        }
    }
    notice
}

/// `Copyright (c) 2020 Someone`, but not a licence's prose or its `Copyright [yyyy]` form.
fn names_a_holder(line: &str) -> bool {
    let Some(rest) = line.strip_prefix("Copyright ") else { return false };
    rest.starts_with(|c: char| c.is_ascii_digit() || c == '(' || c == '©')
}
