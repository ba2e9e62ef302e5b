//! Resolves a problem's three folders, and the user's options, into one value.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use super::{Place, Workspace, cases, groups, helpers, settings};
use crate::base::text::{escape, shown};
use crate::model::{Doubt, Folders, Manifest, Options, Problem, Role, Rule, Settings, Source};

impl Workspace {
    pub fn problem(&self, id: &str, options: &Options) -> Result<Problem> {
        ensure!(!id.contains('\u{fffd}'), "the name of the folder {id} is not UTF-8; rename it");
        self.problem_in(id, self.folders(id), options)
    }

    /// The same for a problem that is not yet in its place.
    pub fn problem_in(&self, id: &str, folders: Folders, options: &Options) -> Result<Problem> {
        let settings = settings::in_folder(&folders.problem)?;
        let file = folders.problem.join(Settings::FILE);
        let mut warnings = settings::warnings(&settings, &file);
        let cases = match &settings.missing {
            Some(what) => Err(anyhow!(
                "{} says that the problem lacks {}; to judge without that, remove the key missing",
                shown(&file),
                escape(what)
            )),
            None => cases::find(&folders.testdata),
        };
        let cases = cases.map_err(Doubt::from);
        let subtasks = match &cases {
            Ok(cases) => {
                groups::resolve(&file, &settings.groups, cases, &mut warnings).map_err(Doubt::from)
            }
            // Generated inputs can still be judged, unless part of the problem is missing.
            Err(_) if settings.groups.is_empty() && settings.missing.is_none() => Ok(Vec::new()),
            Err(doubt) => Err(doubt.clone()),
        };
        let mut problem = Problem {
            id: id.to_owned(),
            limits: settings.limits(),
            rule: settings.rule(),
            solution: self.solution(&folders, &settings, options).map_err(Doubt::from),
            helpers: helpers::Site::open(self, &folders, &settings)?.helpers(),
            cases,
            subtasks,
            warnings,
            settings,
            folders,
        };
        let Rule { tolerance, ignore_case, .. } = problem.rule;
        if (tolerance.is_some() || ignore_case) && problem.has(Role::Checker).unwrap_or(false) {
            let file = shown(&file);
            let warning =
                format!("{file}: the checker decides, so no tolerance or ignore_case counts");
            problem.warnings.push(warning);
        }
        self.fit_to_machine(&mut problem);
        Ok(problem)
    }

    /// Scales the time limits, and tells each source the stack that it will run with.
    fn fit_to_machine(&self, problem: &mut Problem) {
        let scale = self.config.time_scale.unwrap_or(1.0);
        problem.limits.cpu = problem.limits.cpu.mul_f64(scale);
        if let Ok(Some(solution)) = &mut problem.solution {
            solution.stack = problem.limits.stack;
        }
        for helper in problem.helpers.iter_mut().flatten().flatten() {
            helper.limits.cpu = helper.limits.cpu.mul_f64(scale);
            helper.source.stack = helper.limits.stack;
        }
    }

    /// A problem's `problem.toml` alone.
    pub fn settings(&self, id: &str) -> Result<Settings> {
        settings::in_folder(&self.folder(Place::Problems, id))
    }

    /// A file or folder that tries to solve the problem, to be built as its solution is.
    pub fn entrant(&self, folders: &Folders, path: &Path, options: &Options) -> Result<Source> {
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
            ensure!(file.is_file(), "{} is among extra_sources, but is missing", shown(&file));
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
