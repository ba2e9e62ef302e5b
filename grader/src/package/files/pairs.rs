//! Pairs files into cases by their names alone, where no format says which they are.

use std::collections::{BTreeMap, BTreeSet};

use super::{Folder, Skipped, names};
use crate::base::files::is_clutter;
use crate::base::text::natural_order;
use crate::model::Case;
use crate::workspace::{Files, cases};

pub const NO_INPUT: &str = "an answer without an input";
const SAME_NAME: &str = "another case in the download has the same name";
const TWO_FILES: &str = "two files of one case differ, or cannot be read";
/// The reasons for which a whole case is left.
pub const IN_DOUBT: [&str; 2] = [SAME_NAME, TWO_FILES];

/// The files of each case, with their paths in the download.
type Halves<'a> = BTreeMap<String, (Files, Vec<&'a str>)>;

/// The cases in natural order, and what is no case.
pub fn find(folder: &Folder) -> (Vec<Case>, Vec<Skipped>) {
    let (files, mut left) = folder.contents();
    let all = names::Names::new(files.iter().map(|&(path, _)| path).collect());
    let mut halves = Halves::new();
    for (path, file) in files {
        if path.split('/').any(is_clutter) {
            left.push(Skipped::new(path, "a system's or an editor's file"));
        } else if let Some((half, name)) = all.classify(path) {
            let (case, paths) = halves.entry(name).or_default();
            case.push(half, file.bytes.clone());
            paths.push(path);
        } else {
            left.push(Skipped::new(path, "not named as an input or an answer"));
        }
    }

    let wrapping = wrapping(&halves);
    let is_kattis = |name: &str| names::KATTIS.iter().any(|folder| name.starts_with(folder));
    let in_package = halves.keys().any(|name| name.strip_prefix(&wrapping).is_some_and(is_kattis));
    let mut found = Vec::new();
    let mut seen = BTreeSet::new();
    for (name, (files, paths)) in halves {
        let name = name.strip_prefix(&wrapping).unwrap_or(&name).to_owned();
        let why = match (cases::the_one(files.inputs), cases::the_one(files.answers)) {
            (Ok(Some(_)), Ok(None)) if in_package && !is_kattis(&name) => {
                "an input without an answer, outside sample/ and secret/"
            }
            (Ok(Some(input)), Ok(answer)) if seen.insert(name.clone()) => {
                found.push(Case { name, input, answer });
                continue;
            }
            (Ok(Some(_)), Ok(_)) => SAME_NAME,
            (Ok(None), _) => NO_INPUT,
            _ => TWO_FILES,
        };
        left.extend(paths.into_iter().map(|path| Skipped::new(path, why)));
    }
    found.sort_by(|a, b| natural_order(&a.name, &b.name));
    (found, left)
}

/// Wrapping is measured on whole cases, so that a stray file does not change their names.
fn wrapping(halves: &Halves) -> String {
    let with_input = halves.iter().filter(|(_, (files, _))| !files.inputs.is_empty());
    let with_both = with_input.clone().filter(|(_, (files, _))| !files.answers.is_empty());
    names::wrapping(with_both.map(|(name, _)| name.as_str()))
        .or_else(|| names::wrapping(with_input.map(|(name, _)| name.as_str())))
        .unwrap_or_default()
}
