//! Where a command works: in a workspace, or on source files that lie outside any.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::options::Running;
use crate::base::disk;
use crate::base::text::display;
use crate::package::{self, Needs};
use crate::report::suggest;
use crate::workspace::{Beside, Place, Workspace};

/// `words` are the arguments that may name source files.
pub fn open(root: Option<&Path>, words: &[String], running: Option<&Running>) -> Result<Workspace> {
    let mut workspace = match root {
        Some(root) => Workspace::open(given_root(root)?)?,
        None => found(words)?,
    };
    disk::sweep(workspace.cache().join("temporary"));
    workspace.name_files(words, |workspace, source| look_beside(workspace, source, running))?;
    suggest::remember_loose(workspace.loose_files().map(|(name, ..)| name.to_owned()).collect());
    Ok(workspace)
}

fn given_root(given: &Path) -> Result<PathBuf> {
    let root = dunce::canonicalize(given).with_context(|| format!("--root {}", display(given)))?;
    ensure!(
        Place::ALL.iter().any(|place| place.exists_in(&root)),
        "{} holds neither problems/ nor testdata/; `grader init DIR` makes a workspace",
        display(given)
    );
    suggest::remember_root(given);
    Ok(root)
}

/// The workspace that the first file belongs to, or else the one that the user stands in.
fn found(words: &[String]) -> Result<Workspace> {
    let here = std::env::current_dir().context("cannot read the current folder")?;
    let files: Vec<_> = words.iter().filter_map(|word| Workspace::file_named(word)).collect();
    for file in &files {
        if let Some(root) = Workspace::root_above(file) {
            let workspace = Workspace::open(root.to_owned())?;
            if workspace.owner_of(file).is_some() {
                return Ok(workspace);
            }
        }
    }
    let standing_in = Workspace::root_above(&here);
    if files.len() == words.len()
        && let Some(first) = files.first()
    {
        let workspace = Workspace::for_loose_file(first, &here)?;
        match files.iter().try_for_each(|file| workspace.languages.of_file(file).map(drop)) {
            Ok(()) => return Ok(workspace),
            // In a workspace, a stray file may share its name with a problem.
            Err(_) if standing_in.is_some() => {}
            Err(error) => return Err(error),
        }
    }
    let Some(root) = standing_in else {
        let mut paths = words.iter().map(Path::new);
        return Err(match paths.find(|path| path.extension().is_some() && !path.exists()) {
            Some(path) => anyhow!("there is no file {}", display(path)),
            None => anyhow!(
                "no folder from here upward holds problems/ or testdata/; name a source file, \
                 give --root DIR, or make a workspace with `grader init DIR`"
            ),
        });
    };
    Workspace::open(root.to_owned())
}

fn look_beside(workspace: &Workspace, source: &Path, running: Option<&Running>) -> Beside {
    let data = running.and_then(|running| running.data.as_deref());
    let has_checker = running.is_some_and(|running| running.checker.is_some());
    let found = package::local_cases(source, data, &workspace.languages, has_checker);
    let with_flag = |error: anyhow::Error| match error.downcast_ref() {
        Some(Needs::Data(_)) => anyhow!("{error:#}\n--data PATH says where its cases are"),
        Some(Needs::Checker(_)) => anyhow!("{error:#}\n--checker FILE names a checker"),
        None => error,
    };
    let places = match data {
        Some(data) => Vec::from_iter(dunce::canonicalize(data)),
        None => package::places_of_cases(source),
    };
    Beside { found: found.map(Arc::new).map_err(|error| with_flag(error).into()), places }
}
