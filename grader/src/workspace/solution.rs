//! Finds a problem's solution: the crate `solutions/ID/`, or a file such as `solutions/ID.cpp`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Workspace;
use super::templates::USERS_TEMPLATE;
use crate::base::files::is_taken;
use crate::base::text::display;
use crate::build::{Language, rust};
use crate::model::{Folders, Options, Settings, Source};

impl Workspace {
    /// The ID of the problem whose solution a file in `solutions/` is, by its name.
    pub(super) fn id_of_solution<'a>(&self, name: &'a str) -> Option<&'a str> {
        let (id, extension) = name.rsplit_once('.')?;
        let language = self.languages.with_extension(extension)?;
        (language.name() != rust::NAME && id != USERS_TEMPLATE).then_some(id)
    }

    /// Where a problem's solution in this language is, or would be made.
    pub fn solution_file(&self, folders: &Folders, language: &dyn Language) -> PathBuf {
        let mut files = places(folders, language);
        files.swap_remove(files.iter().position(|file| is_there(file)).unwrap_or(0))
    }

    /// Every solution that a problem has. The crate comes first.
    pub fn solution_files(&self, folders: &Folders) -> Vec<PathBuf> {
        let files = self.languages.all().flat_map(|language| places(folders, language));
        files.filter(|file| is_there(file)).collect()
    }

    /// The one that is graded. What the user wrote comes before what is untouched.
    pub(super) fn solution(
        &self,
        folders: &Folders,
        settings: &Settings,
        options: &Options,
    ) -> Result<Option<Source>> {
        let runnable = |file| {
            self.with_extra_sources(
                self.solution_source(folders, file, options)?,
                folders,
                settings,
            )
        };
        if let Some(file) = &options.solution_override {
            return runnable(file).map(Some);
        }
        let files = self.solution_files(folders).into_iter();
        let (untouched, written): (Vec<_>, Vec<_>) =
            files.partition(|file| self.is_untouched(file, settings));

        // Of untouched ones, the user means the one that was made last.
        let modified = |file: &&PathBuf| file.metadata().and_then(|data| data.modified()).ok();
        let Some(file) = written.first().or(untouched.iter().max_by_key(modified)) else {
            return Ok(None);
        };
        let passed_over = written.get(1..).unwrap_or_default().to_vec();
        if let Some(other) = passed_over.first()
            && *file != folders.rust_solution()
        {
            bail!("both {} and {} are solutions; keep one", display(file), display(other));
        }
        let source = runnable(file)?;
        Ok(Some(Source { is_untouched: written.is_empty(), passed_over, ..source }))
    }
}

/// The paths that a solution in this language may have, the usual one first.
fn places(folders: &Folders, language: &dyn Language) -> Vec<PathBuf> {
    if language.name() == rust::NAME {
        return vec![folders.rust_solution()];
    }
    let with_extension = |extension| folders.solution.with_added_extension(extension);
    language.extensions().into_iter().map(with_extension).collect()
}

/// A broken link is a solution that cannot be read, not one to skip. A folder is another problem's.
fn is_there(file: &Path) -> bool {
    let is_broken = |path: &Path| path.is_symlink() && !path.exists();
    let is_crate = file.ends_with("src/main.rs");
    if is_crate {
        file.exists() || file.ancestors().take(3).any(is_broken)
    } else {
        is_taken(file) && !file.is_dir() && file.file_stem().is_some_and(|id| id != USERS_TEMPLATE)
    }
}
