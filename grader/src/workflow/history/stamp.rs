//! Stamps: short names for the state of some files, made without reading them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::digest;
use crate::base::files::{Stamp, is_clutter, walk};
use crate::load::Workspace;
use crate::model::{Config, Folders, Problem};

/// Whether a file or folder of this name, in one of a problem's folders, can change its result.
pub fn bears_on_grading(name: &str) -> bool {
    // Vim tests a folder with a file named 4913.
    !is_clutter(name) && !["README.md", "submissions", "4913"].contains(&name)
}

/// Of a problem's three folders, its solution and the workspace's settings.
pub fn of_problem(workspace: &Workspace, problem: &Problem) -> String {
    let mut files = vec![workspace.root.join(Config::FILE)];
    if let Ok(Some(solution)) = &problem.solution {
        files.push(solution.file.clone());
    }
    let Folders { solution, problem, testdata } = &problem.folders;
    for folder in [solution, problem, testdata] {
        // What cannot be read is left out, so the stamp changes once it can be.
        files.extend(walk(folder, bears_on_grading).flatten().map(|entry| entry.into_path()));
    }
    files.sort();
    of_files(&files)
}

pub fn of_files(files: &[PathBuf]) -> String {
    let states: Vec<_> = files.iter().map(|file| (file, Stamp::of(file))).collect();
    digest(&states)
}

pub fn is_saved_since(file: &Path, started: SystemTime) -> bool {
    let saved = fs::metadata(file).and_then(|file| file.modified());
    saved.is_ok_and(|saved| (started..=SystemTime::now()).contains(&saved))
}
