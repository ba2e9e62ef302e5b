//! Finds the cases of a source file that lies outside a workspace, where another tool left them.
//!
//! The first of these that has any gives them: the data that the user named; cph's file;
//! cargo-compete's file; files named after the source; `test/` or `tests/`; other pairs beside it.
//! What `stress` found is added.

mod owners;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::{Folder, Input, Package, PackageFiles, find, pairs, tools};
use crate::base::disk::TempDir;
use crate::base::files::{entries, is_clutter, slashed};
use crate::base::text::{self, count, display, escape, some_of};
use crate::build::{Languages, rust};
use crate::model::{Case, Role, Settings};
use crate::workspace::LocalCases;
use owners::Owners;

/// Follows the source's name in the files that `stress` stores, as in `a.stress-7.in`.
const STRESS: &str = ".stress-";
/// Enough for `tests/data/secret/1.in`. A home folder's `test/` may be any large tree.
const TEST_FOLDER_DEPTH: usize = 3;
/// How a compiled program starts, on Linux and on macOS.
const PROGRAM_STARTS: [&[u8]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];

/// An error that the user can answer by naming something. A command adds the flag for that.
#[derive(Debug)]
pub enum Needs {
    Data(String),
    Checker(String),
}

impl fmt::Display for Needs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Data(words) | Self::Checker(words)) = self;
        f.write_str(words)
    }
}

impl std::error::Error for Needs {}

/// One place, with what it holds.
struct Place {
    words: String,
    package: Package,
}

impl Place {
    fn empty(path: &Path) -> Self {
        Self { words: display(path), package: Package::default() }
    }
}

struct Search<'a> {
    source: &'a Path,
    folder: &'a Path,
    owners: Owners,
    has_checker: bool,
    staging: &'a Path,
}

/// `has_checker` says that the user named a checker, which stands in for one that a place asks for.
pub fn local_cases(
    source: &Path,
    data: Option<&Path>,
    languages: &Languages,
    has_checker: bool,
) -> Result<LocalCases> {
    let source = &std::path::absolute(source)?;
    let folder = source.parent().unwrap_or(source);
    let staging = TempDir::inside(&std::env::temp_dir())?;
    let owners = Owners::beside(source, languages)?;
    let search = Search { source, folder, owners, has_checker, staging: &staging.path };

    let mut looked = Vec::new();
    let place = match data {
        Some(path) => Some(search.data(path)?),
        None => search.first_place(&mut looked)?,
    };
    let (mut words, package) = match place {
        Some(Place { words, package }) => (vec![words], package),
        None => (Vec::new(), Package::default()),
    };
    let mut cases = Vec::new();
    for case in package.cases {
        if let Input::Stored(input) = case.input {
            cases.push(Case { name: case.name, input, answer: case.answer });
        }
    }
    let found_by_stress = search.stress_cases()?;
    if !found_by_stress.is_empty() {
        words.push(format!("the {} that stress found", count(found_by_stress.len(), "case")));
    }
    for mut case in found_by_stress {
        case.name = text::unused(&case.name, |name| cases.iter().any(|other| other.name == name));
        cases.push(case);
    }
    let mut notes = package.notes;
    for skipped in package.no_cases {
        notes.push(format!("left {}: {}", escape(skipped.what), skipped.why));
    }
    let place = (!words.is_empty()).then(|| words.join(", and "));
    Ok(LocalCases { cases, settings: package.settings, place, looked, notes, _staging: staging })
}

/// Where a source's cases may come to be, other than in its own folder.
pub fn places_of_cases(source: &Path) -> Vec<PathBuf> {
    let mut places = vec![source.with_file_name(".cph")];
    let package = rust::package_of(source);
    for folder in source.parent().into_iter().chain(package) {
        places.extend(["test", "tests"].map(|name| folder.join(name)));
    }
    places.extend(package.map(|package| package.join("testcases")));
    places
}

impl Search<'_> {
    /// A place with inputs alone, such as a scratch `a.in`, is taken only if none has answers.
    fn first_place(&self, looked: &mut Vec<String>) -> Result<Option<Place>> {
        let places: [&dyn Fn() -> Result<Option<Place>>; 6] = [
            &|| self.cph().map(Some),
            &|| self.cargo_compete(),
            &|| self.named_files().map(Some),
            &|| self.test_folder("test").map(Some),
            &|| self.test_folder("tests").map(Some),
            &|| self.loose_files().map(Some),
        ];
        let mut inputs_alone = None;
        for look in places {
            let Some(place) = look()? else { continue };
            self.check_refusals(&place)?;
            let cases = &place.package.cases;
            if cases.is_empty() {
                looked.push(place.words);
            } else if cases.iter().any(|case| case.answer.is_some()) {
                return Ok(Some(place));
            } else {
                inputs_alone.get_or_insert(place);
            }
        }
        Ok(inputs_alone)
    }

    fn check_refusals(&self, Place { words, package }: &Place) -> Result<()> {
        let because = |reasons: &str| format!("cannot judge by {words}, because of\n{reasons}");
        let mut reasons = package.refusals.clone();
        reasons.retain(|reason| Some(reason) != package.refused_checker.as_ref());
        ensure!(reasons.is_empty(), because(&reasons.join("\n")));
        match &package.refused_checker {
            Some(checker) if !self.has_checker => bail!(Needs::Checker(because(checker))),
            _ => Ok(()),
        }
    }

    fn data(&self, path: &Path) -> Result<Place> {
        let place = self.download(path)?;
        self.check_refusals(&place)?;
        ensure!(!place.package.cases.is_empty(), "{} holds no case", place.words);
        Ok(place)
    }

    /// Reads what `import` would, less all that needs a program of the package's.
    fn download(&self, path: &Path) -> Result<Place> {
        let words = display(path);
        let path = dunce::canonicalize(path).with_context(|| format!("cannot read {words}"))?;
        let download = PackageFiles::read(&tools::the_file_in(&path)?, self.staging)?;
        let mut package = match &find(&download)[..] {
            [] => {
                let mut download = download.with_outside_links();
                if dunce::canonicalize(self.folder)? == path {
                    // What `stress` found beside the source is added later.
                    download.retain(|path| !path.contains(STRESS));
                }
                return Ok(Place { words, package: self.folder_of_cases(&download.root())? });
            }
            [only] => only.read(),
            all => bail!("{words} holds {}; name one of them", count(all.len(), "problem")),
        };
        let Settings { extra_sources, extra_files, .. } = &package.settings;
        let needs_import = package.has_helper(Role::Interactor)
            || package.cases.iter().any(|case| case.is_generated())
            || extra_sources.len() + extra_files.len() > 0;
        if needs_import {
            package.refuse("its interactor, generators or files for the solution; import it");
        }
        if package.has_helper(Role::Checker) {
            package.refuse_checker("its own checker, which import would take".into());
        } else {
            package.settings.protocol = None;
        }
        if package.timing.is_some() {
            package.note(format!("{words} states no time limit; import would measure it"));
        }
        Ok(Place { words, package })
    }

    /// The hash in the name is of the source's whole path, so each move leaves one more file.
    fn cph(&self) -> Result<Place> {
        let folder = self.folder.join(".cph");
        let name = self.source.file_name().unwrap_or_default();
        let mut files = tools::files_in(&folder);
        files.retain(|file| tools::source_name(file).is_some_and(|own| *own == *name));
        let here = dunce::canonicalize(self.source).ok();
        let is_current = |file: &&PathBuf| {
            tools::source_path(file).is_some_and(|path| dunce::canonicalize(path).ok() == here)
        };
        match (files.iter().find(is_current), &files[..]) {
            (Some(file), _) | (None, [file]) => self.download(file),
            (None, []) => Ok(Place::empty(&folder)),
            (None, _) => {
                let files: Vec<_> = files.iter().map(|file| display(file)).collect();
                let (source, files) = (display(self.source), files.join("\n"));
                bail!(Needs::Data(format!(
                    "it is not clear which has the cases of {source}:\n{files}"
                )))
            }
        }
    }

    fn cargo_compete(&self) -> Result<Option<Place>> {
        // A relative path may reach the folder through `..`.
        let folder = dunce::canonicalize(self.folder)?;
        let is_rust = self.source.extension().is_some_and(|end| end == "rs");
        if !is_rust || !folder.ends_with("src/bin") {
            return Ok(None);
        }
        let Some(package) = folder.ancestors().nth(2) else { return Ok(None) };
        let name = self.source.file_name().unwrap_or_default();
        let file = package.join("testcases").join(name).with_extension("yml");
        Ok(Some(if file.is_file() { self.download(&file)? } else { Place::empty(&file) }))
    }

    fn named_files(&self) -> Result<Place> {
        let (own, _) = self.owners.split(self.files_beside()?)?;
        let package = paired(&PackageFiles::of_files(self.folder, &own).root())?;
        Ok(Place { words: format!("the files named after {}", display(self.source)), package })
    }

    fn test_folder(&self, name: &str) -> Result<Place> {
        // A Cargo package of one program keeps the folder beside `src/`.
        let mut folder = self.folder.join(name);
        if self.source.ends_with("src/main.rs") && !folder.is_dir() {
            folder = self.folder.with_file_name(name);
        }
        let words = format!("{}/", display(&folder));
        let (mut files, unowned) = self.owners.split(files_in(&folder, TEST_FOLDER_DEPTH)?)?;
        let is_shared = files.is_empty();
        if is_shared || self.owners.rivals.is_empty() {
            files.extend(unowned);
        }
        let package = self.folder_of_cases(&PackageFiles::of_files(&folder, &files).root())?;
        if is_shared && !package.cases.is_empty() {
            self.check_no_rival(&words)?;
        }
        Ok(Place { words, package })
    }

    fn loose_files(&self) -> Result<Place> {
        let (_, unowned) = self.owners.split(self.files_beside()?)?;
        let mut package = paired(&PackageFiles::of_files(self.folder, &unowned).root())?;
        // Only an answer shows that a file such as `config.h.in` is an input.
        package.cases.retain(|case| case.answer.is_some() || self.has_checker);
        let words = format!("the pairs of files beside {}", display(self.source));
        if !package.cases.is_empty() {
            self.check_no_rival(&words)?;
        }
        Ok(Place { words, package })
    }

    fn check_no_rival(&self, place: &str) -> Result<()> {
        if self.owners.rivals.is_empty() {
            return Ok(());
        }
        let rivals = some_of(self.owners.rivals.iter().map(String::as_str));
        bail!(Needs::Data(format!(
            "it is not clear whose cases are in {place}, as the folder has {rivals}; \
             name the cases after their source"
        )))
    }

    /// For a folder that is meant for cases alone, where a checker would be theirs.
    fn folder_of_cases(&self, folder: &Folder) -> Result<Package> {
        let mut package = paired(folder)?;
        if !package.cases.is_empty() && !self.has_checker {
            package.refuse_unused_helpers(folder, &[])?;
        }
        Ok(package)
    }

    fn stress_cases(&self) -> Result<Vec<Case>> {
        let stem = self.source.file_stem().unwrap_or_default().to_string_lossy();
        let mut files: Vec<_> = entries(self.folder)?.into_iter().map(|(name, _)| name).collect();
        files.retain(|name| name.starts_with(&format!("{stem}{STRESS}")));
        let listing = PackageFiles::of_files(self.folder, &files);
        let found = pairs::find(&listing.root());
        if let Some((path, why)) = found.unpaired.iter().find(|(_, why)| why.loses_a_case()) {
            bail!("{}: {why}", display(&self.folder.join(path)));
        }
        let mut cases = found.cases;
        for case in &mut cases {
            case.name.replace_range(..=stem.len(), "");
        }
        Ok(cases)
    }

    /// The folder's own files, and those of such folders as `in/` and `out/`. No other is entered.
    fn files_beside(&self) -> Result<Vec<String>> {
        let mut files = files_in(self.folder, 1)?;
        for (name, path) in entries(self.folder)? {
            if pairs::half_called(&name).is_some() {
                files.extend(files_in(&path, 1)?.iter().map(|file| format!("{name}/{file}")));
            }
        }
        files.retain(|file| !file.contains(STRESS));
        Ok(files)
    }
}

fn paired(folder: &Folder) -> Result<Package> {
    let mut package = Package::default();
    package.pair_cases(folder)?;
    Ok(package)
}

/// The paths of the files that may be halves of cases; none if there is no such folder.
fn files_in(folder: &Path, depth: usize) -> Result<Vec<String>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(depth > 1);
    let walk = walk.into_iter().filter_entry(|it| !is_clutter(&it.file_name().to_string_lossy()));
    for entry in walk {
        let entry = entry.with_context(|| format!("cannot read all of {}", display(folder)))?;
        if entry.path().is_file() && !is_program(entry.path()) {
            files.push(slashed(entry.path().strip_prefix(folder)?));
        }
    }
    Ok(files)
}

/// A compiler's `a.out` is no answer, and the `1` that it made of `1.cpp` is no input.
fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    let may_be = path.extension().is_none_or(|end| end == "out");
    may_be
        && text::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && PROGRAM_STARTS.contains(&&start[..])
}
