//! From a problem's files to what its programs are built from. A program is one file, or a folder
//! of sources. The solution is the crate `solutions/ID/`, or a file such as `solutions/ID.cpp`.
//!
//! A solution that is still as `new` wrote it is called untouched, and gives way to one that is
//! written.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Place, Workspace};
use crate::base::files::{entries, is_clutter, is_taken, walk};
use crate::base::order;
use crate::base::text::{self, display, escape};
use crate::build::{Language, Languages, Scripts, Streams, TITLE, rust};
use crate::model::{Folders, Manifest, Options, Settings, Source};

/// `solutions/template.EXT` is what a new solution starts as, and no problem's solution.
pub const USERS_TEMPLATE: &str = "template";

/// The names of the file that a program starts in, where it has several.
const MAIN_NAMES: [&str; 2] = ["__main__", "main"];

impl Workspace {
    /// A file, or a folder of files, to be built by itself.
    pub fn source(&self, path: &Path) -> Result<Source> {
        if path.is_dir() {
            return in_folder(&self.languages, path);
        }
        Ok(Source::new(self.languages.of_file(path)?.name(), path))
    }

    /// Every solution that a problem has. The crate comes first.
    pub fn solution_files(&self, folders: &Folders) -> Vec<PathBuf> {
        let files = self.languages.all().flat_map(|language| possible_files(folders, language));
        files.filter(|file| is_there(file)).collect()
    }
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
    let scripts = [Scripts::RUN, Scripts::BUILD].map(|name| folder.join(name));
    if let Some(script) = scripts.into_iter().find(|script| script.is_file()) {
        return with_scripts(folder, script);
    }
    let paths = entries(folder)?.into_iter().map(|(_, path)| path);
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

    let has_stem =
        |file: &Path, name| file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name));
    let named = |name| sources.iter().position(|file| has_stem(file, name));
    let as_the_folder = || sources.iter().position(|file| file.file_stem() == folder.file_name());
    let start = MAIN_NAMES.into_iter().find_map(named).or_else(as_the_folder);
    let main = sources.remove(start.unwrap_or(0));
    let source = Source::new(languages.of_file(&main)?.name(), &main);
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
    order::sort(&mut more_files);
    Ok(Source { more_files, ..Source::new(Scripts::NAME, &script) })
}

/// The solution that is graded.
pub fn solution(
    workspace: &Workspace,
    folders: &Folders,
    settings: &Settings,
    options: &Options,
) -> Result<Option<Source>> {
    let source_at = |file| {
        let mut source = as_solution(workspace.source(file)?, folders, options);
        add_extras(&mut source, &workspace.languages, folders, settings).map(|()| source)
    };
    if let Some(file) = &options.solution_override {
        return source_at(file).map(Some);
    }
    let files = workspace.solution_files(folders).into_iter();
    let (untouched, mut written): (Vec<_>, Vec<_>) =
        files.partition(|file| is_untouched(workspace, file, settings));

    // Older workspaces may have a Java file beside the solution, from when that was no source.
    let gives_way = |file: &PathBuf| {
        let name = workspace.languages.of_file(file).map_or("", |language| language.name());
        let is_own = workspace.config.custom_languages.iter().any(|own| own.name == name);
        Languages::can_be_replaced(name) && !is_own
    };
    order::sort_by_key(&mut written, gives_way);

    // Of untouched ones, the user means the one that was made last.
    let modified = |file: &&PathBuf| file.metadata().and_then(|data| data.modified()).ok();
    let Some(file) = written.first().or(untouched.iter().max_by_key(modified)) else {
        return Ok(None);
    };
    let passed_over = written.get(1..).unwrap_or_default().to_vec();
    if let Some(other) = passed_over.first()
        && *file != folders.rust_solution()
        && gives_way(file) == gives_way(other)
    {
        bail!("both {} and {} are solutions; keep one", display(file), display(other));
    }
    let source = source_at(file)?;
    Ok(Some(Source { is_untouched: written.is_empty(), passed_over, ..source }))
}

/// A program that tries to solve the problem is built as its solution is.
pub fn as_solution(source: Source, folders: &Folders, options: &Options) -> Source {
    Source { manifest: Manifest::In(folders.solution.clone()), debug: options.debug, ..source }
}

/// The ID of the problem whose solution a file in `solutions/` is, by its name.
pub fn id_of_solution<'a>(workspace: &Workspace, name: &'a str) -> Option<&'a str> {
    let (id, extension) = name.rsplit_once('.')?;
    let language = workspace.languages.with_extension(extension)?;
    (language.name() != rust::NAME && id != USERS_TEMPLATE).then_some(id)
}

/// Whether a folder in `solutions/` holds something else than a crate, whole or begun: a Python
/// package, say, or headers.
pub fn is_library(folder: &Path) -> bool {
    if ["Cargo.toml", "src"].iter().any(|name| is_taken(&folder.join(name))) {
        return false;
    }
    let names = entries(folder).unwrap_or_default();
    !names.is_empty() && !names.iter().any(|(name, _)| name.ends_with(".rs"))
}

/// Where a problem's solution in this language is, or would be made.
pub fn solution_file(folders: &Folders, language: &dyn Language) -> PathBuf {
    let mut files = possible_files(folders, language);
    files.swap_remove(files.iter().position(|file| is_there(file)).unwrap_or(0))
}

/// The paths that a solution in this language may have, the usual one first.
fn possible_files(folders: &Folders, language: &dyn Language) -> Vec<PathBuf> {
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

/// The text of a new solution.
pub fn template(
    workspace: &Workspace,
    language: &dyn Language,
    id: &str,
    settings: &Settings,
    is_interactive: bool,
) -> Result<String> {
    if let Some(template) = users_template(workspace, language) {
        return text::read_to_string(&template);
    }
    let streams = if is_interactive { Streams::Dialogue } else { files_of(settings) };
    let title = settings.title.as_deref().unwrap_or(id);
    let link = settings.url.as_ref().map(|url| format!(": {url}")).unwrap_or_default();
    let heading = escape(format!("{title}{link}"));
    Ok(language.template(streams).replacen(TITLE, heading.trim(), 1))
}

/// Whether a solution is still as it was made. One that cannot be read is not.
fn is_untouched(workspace: &Workspace, solution: &Path, settings: &Settings) -> bool {
    let Ok(language) = workspace.languages.of_file(solution) else { return false };
    let Ok(source) = text::read_to_string(solution) else { return false };
    // The problem may have been given its files' names since.
    let plain = Streams::Files { input: None, output: None };
    let mut all_streams = [files_of(settings), plain, Streams::Dialogue].into_iter();
    if all_streams.any(|streams| is_made_from(&language.template(streams), &source)) {
        return true;
    }
    let template = users_template(workspace, language);
    template.is_some_and(|file| text::read_to_string(&file).is_ok_and(|text| text == source))
}

fn users_template(workspace: &Workspace, language: &dyn Language) -> Option<PathBuf> {
    let stem = workspace.place(Place::Solutions).join(USERS_TEMPLATE);
    let mut files = language.extensions().into_iter().map(|end| stem.with_extension(end));
    files.find(|file| is_taken(file))
}

fn files_of(settings: &Settings) -> Streams<'_> {
    Streams::Files {
        input: settings.input_file.as_deref(),
        output: settings.output_file.as_deref(),
    }
}

/// Any title will do, as the problem's may have changed since.
fn is_made_from(template: &str, source: &str) -> bool {
    let Some((before, after)) = template.split_once(TITLE) else { return template == source };
    let title = source.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    title.is_some_and(|title| !title.contains('\n'))
}
