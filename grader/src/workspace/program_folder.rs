//! A program that is a folder of sources, to be built together.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Workspace;
use crate::base::files::{entries, is_clutter, walk};
use crate::base::text::display;
use crate::build::scripts;
use crate::model::Source;

/// The names of the file that a program starts in, where it has several.
const MAIN_NAMES: [&str; 2] = ["__main__", "main"];

impl Workspace {
    /// Files in no language, such as headers and data, are left for the sources to find.
    pub(super) fn source_in_folder(&self, folder: &Path) -> Result<Source> {
        let all = entries(folder)?;
        let scripts = [scripts::RUN, scripts::BUILD].map(|name| folder.join(name));
        if let Some(script) = scripts.into_iter().find(|script| script.is_file()) {
            return with_scripts(folder, script);
        }
        let paths = all.into_iter().map(|(_, path)| path);
        let (folders, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
        let mut sources: Vec<_> =
            files.into_iter().filter(|file| self.languages.of_file(file).is_ok()).collect();
        if sources.is_empty() {
            if let [only] = &folders[..]
                && !only.is_symlink()
            {
                return self.source_in_folder(only);
            }
            let extensions = self.languages.extensions_in_words();
            bail!(
                "{} cannot be run: it must hold one program's {extensions} files",
                display(folder)
            );
        }

        let main = sources.remove(main_among(&sources, folder));
        let source = self.source(&main)?;
        for other in &sources {
            let is_alike = self.languages.of_file(other)?.name() == source.language;
            ensure!(
                is_alike,
                "{} and {} are in two languages; keep one",
                display(&main),
                display(other)
            );
        }
        // A compiler finds `main` by itself, but an interpreter would run whichever file it is given.
        ensure!(
            sources.is_empty()
                || is_main(&main, folder)
                || matches!(&*source.language, "c" | "cpp"),
            "{} has several sources; name the one that it starts in main",
            display(folder)
        );
        Ok(Source { more_files: sources, ..source })
    }
}

fn with_scripts(folder: &Path, script: PathBuf) -> Result<Source> {
    let mut more_files = Vec::new();
    for file in walk(folder, |name| !is_clutter(name)) {
        more_files.push(file?.into_path());
    }
    more_files.retain(|file| *file != script);
    more_files.sort();
    Ok(Source { more_files, ..Source::new(scripts::NAME, &script) })
}

fn main_among(sources: &[PathBuf], folder: &Path) -> usize {
    let named = |name| sources.iter().position(|file| has_stem(file, name));
    let by_folder = || sources.iter().position(|file| is_main(file, folder));
    MAIN_NAMES.into_iter().find_map(named).or_else(by_folder).unwrap_or(0)
}

fn is_main(file: &Path, folder: &Path) -> bool {
    MAIN_NAMES.iter().any(|name| has_stem(file, name)) || file.file_stem() == folder.file_name()
}

fn has_stem(file: &Path, stem: &str) -> bool {
    file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem))
}
