//! A source file outside any workspace, with the cases that another tool has left near it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use super::cases::Half;
use super::{Workspace, settings};
use crate::base::disk::TempDir;
use crate::base::files::{is_clutter, is_taken};
use crate::build::rust;
use crate::model::{Case, Config, Fault, Folders, Loose, Options, Problem, Settings};

/// What was found for one source.
pub struct LocalCases {
    pub cases: Vec<Case>,
    pub settings: Settings,
    /// Words that can follow "cases from"; `None` if there is no case.
    pub place: Option<String>,
    /// The places that had no case, in words.
    pub looked: Vec<String>,
    /// What was left out, and what else the user must know.
    pub notes: Vec<String>,
    /// Holds the cases that were inside another file.
    pub _staging: TempDir,
}

#[derive(Clone)]
pub struct Beside {
    pub found: Result<Arc<LocalCases>, Fault>,
    /// Where its cases are or may come, other than in its own folder.
    pub places: Vec<PathBuf>,
}

impl Beside {
    fn cases(&self) -> &[Case] {
        self.found.as_ref().map_or(&[], |found| &found.cases)
    }

    /// The folders in which a file that [bears on it](Self::bears_on) can be saved.
    pub fn folders<'a>(&'a self, source: &'a Path) -> impl Iterator<Item = &'a Path> {
        let places = self.places.iter().map(PathBuf::as_path);
        let files = self.cases().iter().flat_map(Case::files).chain([source]);
        let parents = files.chain(places.clone()).filter_map(Path::parent);
        parents.chain(places).filter(|folder| folder.is_dir())
    }

    /// Whether saving this file may change the source's result.
    pub fn bears_on(&self, source: &Path, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let extension = name.rsplit('.').next().unwrap_or_default();
        // The names of cph's files start with a dot.
        if is_clutter(&name) && extension != "prob" {
            return false;
        }
        let may_be_read = Half::of_extension(extension).is_some()
            || ["_input", "_output", ".format", Settings::FILE].iter().any(|it| name.contains(it));
        file == source
            || may_be_read && file.parent() == source.parent()
            || self.places.iter().any(|place| file.starts_with(place))
            || self.cases().iter().flat_map(Case::files).any(|known| known == file)
    }
}

impl Workspace {
    /// One with no problems, that builds this file in the user's cache folder.
    pub fn for_loose_file(source: &Path, here: &Path) -> Result<Self> {
        let cargo_root = rust::package_of(source).map(|package| rust::root_of(package).to_owned());
        let configured = source.ancestors().find(|folder| folder.join(Config::FILE).is_file());
        let root = cargo_root.unwrap_or(configured.unwrap_or(here).to_owned());
        let folders = etcetera::choose_base_strategy().context("there is no cache folder")?;
        let cache = folders.cache_dir();
        Ok(Self { users_cache: Some(cache.join("grader")), ..Self::open(root)? })
    }

    pub(super) fn loose_problem(
        &self,
        name: &str,
        source: &Path,
        beside: &Beside,
        options: &Options,
    ) -> Result<Problem> {
        let folder = source.parent().unwrap_or(source);
        let folders = Folders {
            solution: rust::package_of(source).unwrap_or(source).to_owned(),
            problem: folder.to_owned(),
            testdata: folder.to_owned(),
        };
        let mut loose = Loose { source: source.to_owned(), cases_from: None, looked: Vec::new() };
        let mut settings = settings::in_folder(folder)?;
        if let Ok(found) = &beside.found {
            (loose.cases_from, loose.looked) = (found.place.clone(), found.looked.clone());
            settings = filled_in(settings, &found.settings);
        }
        let cases = beside.found.clone().map(|found| found.cases.clone());

        let mut problem = self.assemble(name, folders, settings, cases, Some(loose), options)?;
        problem.warnings.extend(beside.found.iter().flat_map(|found| found.notes.clone()));
        let own_format = self.format_place(name);
        if options.format_override.is_none() && is_taken(&own_format) {
            problem.format = Some(own_format);
        }
        Ok(problem)
    }
}

/// What `problem.toml` says, and else what came with the cases.
fn filled_in(own: Settings, found: &Settings) -> Settings {
    let found = found.clone();
    if own == Settings::default() {
        return found;
    }
    // A tolerance goes only with one way to compare.
    let has_rule = own.compare.is_some() || own.rule().tolerance.is_some();
    let rule = if has_rule { &own } else { &found };
    Settings {
        compare: rule.compare,
        abs_tolerance: rule.abs_tolerance,
        rel_tolerance: rule.rel_tolerance,
        ignore_case: own.ignore_case.or(found.ignore_case),
        time_limit_ms: own.time_limit_ms.or(found.time_limit_ms),
        memory_limit_mib: own.memory_limit_mib.or(found.memory_limit_mib),
        input_file: own.input_file.or(found.input_file),
        output_file: own.output_file.or(found.output_file),
        title: own.title.or(found.title),
        url: own.url.or(found.url),
        ..own
    }
}
