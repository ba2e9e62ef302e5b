//! Finds the cases in `testdata/ID/`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use crate::base::text::{self, natural_order, shown};
use crate::load::workspace::is_clutter;

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
}

/// Which half of a case a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Input,
    Answer,
}

impl Half {
    pub fn of_extension(extension: &str) -> Option<Self> {
        match &*extension.to_ascii_lowercase() {
            "in" => Some(Self::Input),
            "out" | "ans" => Some(Self::Answer),
            _ => None,
        }
    }

    fn of(path: &Path) -> Option<Self> {
        Self::of_extension(path.extension()?.to_str()?)
    }
}

/// The files that claim to be one case.
#[derive(Default)]
pub struct Files {
    pub inputs: Vec<PathBuf>,
    pub answers: Vec<PathBuf>,
}

impl Files {
    pub fn push(&mut self, half: Half, path: PathBuf) {
        match half {
            Half::Input => self.inputs.push(path),
            Half::Answer => self.answers.push(path),
        }
    }
}

/// Every file below a folder, through links. `keep` says by its name whether one is wanted.
pub fn walk(
    folder: &Path,
    keep: fn(&str) -> bool,
) -> impl Iterator<Item = Result<walkdir::DirEntry>> {
    let kept = move |path: &Path| keep(&path.file_name().unwrap_or_default().to_string_lossy());
    let entries = WalkDir::new(folder).follow_links(true).into_iter();
    let entries = entries.filter_entry(move |entry| entry.depth() == 0 || kept(entry.path()));
    entries.filter_map(move |entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir()).then_some(Ok(entry)),
        Err(error) => {
            let path = error.path().unwrap_or(folder);
            let cause = match error.io_error() {
                Some(cause) if !path.is_symlink() => format!("cannot be read: {cause}"),
                Some(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
                    "is a dangling link: it leads nowhere".into()
                }
                _ => "is a link that loops".into(),
            };
            (error.depth() == 0 || kept(path)).then(|| Err(anyhow!("{} {cause}", shown(path))))
        }
    })
}

/// The files of each case, by its path under the folder without the extension.
pub fn index(folder: &Path) -> Result<BTreeMap<OsString, Files>> {
    let mut index = BTreeMap::<OsString, Files>::new();
    if folder.symlink_metadata().is_err() {
        return Ok(index);
    }
    for entry in walk(folder, |name| !is_clutter(name)) {
        let entry = entry?;
        let path = entry.path();
        let stem = path.with_extension("");
        if let Some(half) = Half::of(path) {
            ensure!(entry.file_type().is_file(), "{} is not an ordinary file", shown(path));
            let name = stem.strip_prefix(folder)?.into();
            index.entry(name).or_default().push(half, entry.into_path());
        } else if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("txt")) {
            let (path, meant) = (shown(path), shown(&stem));
            ensure!(Half::of(&stem).is_none(), "{path} has .txt after its name; rename it {meant}");
        }
    }
    Ok(index)
}

/// The cases in natural order. Anything that leaves a case in doubt is an error.
pub fn find(folder: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (name, files) in index(folder)? {
        let name = name.to_string_lossy().into_owned();
        match (the_one(files.inputs)?, the_one(files.answers)?) {
            (Some(input), answer) => cases.push(Case { name, input, answer }),
            (None, answer) => {
                let answer = answer.unwrap_or_default();
                let input = shown(&answer.with_extension("in"));
                bail!("{} is an answer without an input: {input} is missing", shown(&answer));
            }
        }
    }
    cases.sort_by(|a, b| natural_order(&a.name, &b.name));
    Ok(cases)
}

/// One of several files that must all hold the same text.
pub fn the_one(mut paths: Vec<PathBuf>) -> Result<Option<PathBuf>> {
    paths.sort();
    for pair in paths.windows(2) {
        let (a, b) = (shown(&pair[0]), shown(&pair[1]));
        ensure!(text::same_text(&pair[0], &pair[1])?, "{a} and {b} differ; keep the right one");
    }
    Ok(paths.pop())
}

/// The case that a word means: its name, that with an extension, or the path of one of its files.
pub fn pick<'a>(cases: &'a [Case], word: &str) -> Option<&'a Case> {
    let named = |name: &Path| cases.iter().find(|case| Path::new(&case.name) == name);
    let path = Path::new(word);
    named(path).or_else(|| named(&Half::of(path).map(|_| path.with_extension(""))?)).or_else(|| {
        let file = path.canonicalize().ok();
        let is_it = |path: &PathBuf| file.is_some() && path.canonicalize().ok() == file;
        cases.iter().find(|case| is_it(&case.input) || case.answer.iter().any(is_it))
    })
}
