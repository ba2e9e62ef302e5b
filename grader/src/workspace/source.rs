//! What a program is built from, given its path.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Workspace;
use crate::base::text::display;
use crate::model::{Folders, Manifest, Options, Settings, Source};

impl Workspace {
    /// A file or folder that tries to solve the problem, to be built as its solution is.
    pub fn solution_source(
        &self,
        folders: &Folders,
        path: &Path,
        options: &Options,
    ) -> Result<Source> {
        let manifest = Manifest::In(folders.solution.clone());
        Ok(Source { manifest, debug: options.debug, ..self.source(path)? })
    }

    /// Adds the judge's own sources and files, for a task that asks for a function.
    pub fn with_extra_sources(
        &self,
        mut source: Source,
        folders: &Folders,
        settings: &Settings,
    ) -> Result<Source> {
        source.extra_files =
            settings.extra_files.iter().map(|name| folders.problem.join(name)).collect();
        for name in &settings.extra_sources {
            let file = folders.problem.join(name);
            ensure!(file.is_file(), "{} is among extra_sources, but is missing", display(&file));
            let own_folder = file.parent().unwrap_or(&folders.problem);
            for folder in [&folders.problem, own_folder] {
                if !source.include_folders.iter().any(|known| known == folder) {
                    source.include_folders.push(folder.to_owned());
                }
            }
            if self.languages.of_file(&file).is_ok_and(|own| own.name() == source.language) {
                source.more_files.push(file);
            }
        }
        Ok(source)
    }

    /// A file, or a folder of files, to be built by itself.
    pub fn source(&self, file: &Path) -> Result<Source> {
        if file.is_dir() {
            return self.source_in_folder(file);
        }
        Ok(Source::new(self.languages.of_file(file)?.name(), file))
    }
}
