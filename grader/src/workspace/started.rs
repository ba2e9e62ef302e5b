//! Which solutions the user has started on, and which of them was saved last.

use std::time::SystemTime;

use super::{Place, Workspace};
use crate::base::files::{is_clutter, walk};
use crate::model::Options;

impl Workspace {
    /// Whether the problem has a solution, and it is still as `new` wrote it.
    pub fn is_not_started(&self, id: &str) -> bool {
        let settings = self.settings(id).unwrap_or_default();
        let solution = self.solution(&self.folders(id), &settings, &Options::default());
        solution.is_ok_and(|solution| solution.is_some_and(|source| source.is_untouched))
    }

    /// Of the problems that are started, the one whose solution was saved last.
    pub fn saved_last<'a>(&self, ids: &'a [String]) -> Option<&'a String> {
        let with_time = |id: &'a String| Some((self.time_of_save(id)?, id));
        let mut saves: Vec<_> = ids.iter().filter_map(with_time).collect();
        saves.sort();
        saves.into_iter().rev().map(|(_, id)| id).find(|id| !self.is_not_started(id))
    }

    /// A crate's modules count too.
    fn time_of_save(&self, id: &str) -> Option<SystemTime> {
        let folders = self.folders(id);
        // A lone file, such as a Python module beside the solutions, is no problem to work on.
        if Place::ALL.iter().all(|&place| !self.folder(place, id).is_dir()) {
            return None;
        }
        let mut files = self.solution_files(&folders);
        let sources = folders.solution.join("src");
        let modules = walk(&sources, |name| !is_clutter(name)).flatten();
        files.extend(modules.map(|module| module.into_path()));
        files.iter().filter_map(|file| file.metadata().ok()?.modified().ok()).max()
    }
}
