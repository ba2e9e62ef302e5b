//! Resolves a problem's three folders, and the user's options, into one value.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Place, Workspace, cases, helpers, settings};
use crate::base::files::entries;
use crate::model::{Doubt, Folders, Manifest, Options, Problem, Role, Settings, Source};

impl Workspace {
    pub fn problem(&self, id: &str, options: &Options) -> Result<Problem> {
        ensure!(!id.contains('\u{fffd}'), "the name of the folder {id} is not UTF-8; rename it");
        let folders = self.folders(id);
        let settings = self.settings(id)?;
        let files = entries(&folders.problem)?;
        let site = helpers::Site { workspace: self, folders: &folders, settings: &settings, files };
        let mut problem = Problem {
            id: id.to_owned(),
            limits: settings.limits(),
            rule: settings.rule(),
            solution: self.solution(&folders, &settings, options).map_err(Doubt::from),
            helpers: Role::ALL.map(|role| site.helper(role).map_err(Doubt::from)),
            cases: cases::find(&folders.testdata).map_err(Doubt::from),
            settings,
            folders,
        };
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

    /// A file that tries to solve the problem, to be built as its solution is.
    pub fn entrant(&self, folders: &Folders, file: &Path, options: &Options) -> Result<Source> {
        Ok(Source {
            manifest: Manifest::In(folders.solution.clone()),
            debug: options.debug,
            ..self.source(file)?
        })
    }

    /// A file to be built by itself.
    pub fn source(&self, file: &Path) -> Result<Source> {
        Ok(Source {
            language: self.languages.of_file(file)?.name().to_owned(),
            file: file.to_owned(),
            more_files: Vec::new(),
            include_folders: Vec::new(),
            stack: Settings::default().limits().stack,
            manifest: Manifest::None,
            edition: None,
            debug: false,
            is_helper: false,
            is_untouched: false,
            passed_over: Vec::new(),
        })
    }
}
