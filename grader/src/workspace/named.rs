//! A source file that an argument names. It is the solution, and its name as typed is the ID.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::select::without_dots;
use super::{Place, Workspace};
use crate::base::digest;
use crate::base::files::{is_clutter, walk};
use crate::base::text;
use crate::model::{Options, Problem, Role, Source};

#[derive(Clone)]
pub struct NamedFile {
    /// Absolute.
    pub path: PathBuf,
    /// The problem in one of whose folders it lies.
    pub owner: String,
}

impl Workspace {
    /// Takes the words that name a source file as solutions, unless a problem uses that file anyway.
    pub fn name_files(&mut self, words: &[String]) -> Result<()> {
        for word in words {
            let is_id = Place::ALL.iter().any(|&place| self.folder(place, word).is_dir());
            let file = Path::new(word);
            if is_id || !file.is_file() || self.languages.of_file(file).is_err() {
                continue;
            }
            let path = without_dots(&std::path::absolute(file)?);
            let Some(owner) = self.id_at(&path) else { continue };
            let problem = self.problem(&owner, &Options::default());
            if !problem.is_ok_and(|problem| uses(&problem, &path)) {
                self.named_files.insert(word.clone(), NamedFile { path, owner });
            }
        }
        Ok(())
    }

    pub(super) fn problem_of_file(
        &self,
        name: &str,
        file: &NamedFile,
        options: &Options,
    ) -> Result<Problem> {
        let mut options = options.clone();
        options.solution_override.get_or_insert_with(|| file.path.clone());
        self.problem_in(name, self.folders(&file.owner), &options)
    }

    /// Where the cache keeps one kind of thing for a problem. An ID may be any file's path.
    pub fn kept(&self, kind: &str, id: &str) -> PathBuf {
        let folder = self.cache().join(kind);
        let Some(NamedFile { path, .. }) = self.named_files.get(id) else { return folder.join(id) };
        let name = path.file_name().unwrap_or_default().display();
        folder.join(format!("{name}-{}", &digest(path)[..8]))
    }
}

/// Whether a file is the problem's solution, a part of that, or one of its helpers.
fn uses(problem: &Problem, file: &Path) -> bool {
    let is_it = |other: &Path| same_file(other, file);
    let helpers = Role::ALL.iter().filter_map(|&role| problem.helper(role).ok().flatten());
    if helpers.flat_map(|helper| helper.source.files()).any(is_it) {
        return true;
    }
    let Ok(Some(solution)) = &problem.solution else { return false };
    solution.files().any(is_it) || is_module(solution, &problem.folders.solution, file)
}

/// A module lies in the solution's folder, has no `main`, and another file there names it.
fn is_module(solution: &Source, folder: &Path, file: &Path) -> bool {
    let text_of = |file: &Path| text::read_to_string(file).unwrap_or_default();
    let is_inside = file.ancestors().any(|above| same_file(above, folder));
    if !is_inside || text_of(file).contains("main(") {
        return false;
    }
    let named = if file.ends_with("mod.rs") { file.parent().unwrap_or(file) } else { file };
    let name = named.file_stem().unwrap_or_default();
    let names_it = |other: &PathBuf| {
        let text = text_of(other);
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        !same_file(other, file) && words.any(|word| word == name)
    };
    let others = walk(folder, |name| !is_clutter(name) && name != "target").flatten();
    let mut others: Vec<_> = others.map(|entry| entry.into_path()).collect();
    others.retain(|other| other.extension() == file.extension());
    others.iter().chain([&solution.file]).any(names_it)
}

fn same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
