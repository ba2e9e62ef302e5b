//! What a program is built from, given its path: one file, or a folder of sources.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::base::files::{entries, is_clutter, walk};
use crate::base::text::display;
use crate::build::{Languages, scripts};
use crate::model::{Folders, Settings, Source};

/// The names of the file that a program starts in, where it has several.
const MAIN_NAMES: [&str; 2] = ["__main__", "main"];

pub fn at(languages: &Languages, path: &Path) -> Result<Source> {
    if path.is_dir() {
        return in_folder(languages, path);
    }
    Ok(Source::new(languages.of_file(path)?.name(), path))
}

/// Adds the judge's own sources and files, for a task that asks for a function.
pub fn add_extras(
    source: &mut Source,
    languages: &Languages,
    folders: &Folders,
    settings: &Settings,
) -> Result<()> {
    source.extra_files.clear();
    for path in &settings.extra_files {
        let is_wanted = match path.split_once('/') {
            Some((language, _)) => languages.named(language)?.name() == source.language,
            None => !settings.extra_files.contains(&format!("{}/{path}", source.language)),
        };
        if is_wanted {
            source.extra_files.push(folders.problem.join(path));
        }
    }
    for name in &settings.extra_sources {
        let file = folders.problem.join(name);
        ensure!(file.is_file(), "{} is among extra_sources, but is missing", display(&file));
        let own_folder = file.parent().unwrap_or(&folders.problem);
        for folder in [&folders.problem, own_folder] {
            if !source.include_folders.iter().any(|known| known == folder) {
                source.include_folders.push(folder.to_owned());
            }
        }
        if languages.of_file(&file).is_ok_and(|own| own.name() == source.language) {
            source.more_files.push(file);
        }
    }
    Ok(())
}

/// Files in no language, such as headers and data, are left for the sources to find.
fn in_folder(languages: &Languages, folder: &Path) -> Result<Source> {
    let all = entries(folder)?;
    let scripts = [scripts::RUN, scripts::BUILD].map(|name| folder.join(name));
    if let Some(script) = scripts.into_iter().find(|script| script.is_file()) {
        return with_scripts(folder, script);
    }
    let paths = all.into_iter().map(|(_, path)| path);
    let (folders, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
    let mut sources: Vec<_> =
        files.into_iter().filter(|file| languages.of_file(file).is_ok()).collect();
    if sources.is_empty() {
        if let [only] = &folders[..]
            && !only.is_symlink()
        {
            return in_folder(languages, only);
        }
        let extensions = languages.extensions_in_words();
        let name = display(folder);
        bail!("{name} cannot be run: it must hold one program's {extensions} files");
    }

    let named = |name| sources.iter().position(|file| has_stem(file, name));
    let as_the_folder = || sources.iter().position(|file| file.file_stem() == folder.file_name());
    let start = MAIN_NAMES.into_iter().find_map(named).or_else(as_the_folder);
    let main = sources.remove(start.unwrap_or(0));
    let source = at(languages, &main)?;
    for other in &sources {
        let is_alike = languages.of_file(other)?.name() == source.language;
        let (main, other) = (display(&main), display(other));
        ensure!(is_alike, "{main} and {other} are in two languages; keep one");
    }
    // A compiler finds `main` by itself, but an interpreter would run whichever file it is given.
    ensure!(
        sources.is_empty()
            || start.is_some()
            || matches!(&*source.language, "c" | "cpp" | "java" | "kotlin" | "go"),
        "{} has several sources; name the one that it starts in main",
        display(folder)
    );
    Ok(Source { more_files: sources, ..source })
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

fn has_stem(file: &Path, stem: &str) -> bool {
    file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem))
}
