//! Resolves a problem's three folders, and the user's options, into one value.

use anyhow::{Result, anyhow, ensure};

use super::{Place, Workspace, cases, groups, helpers, settings};
use crate::base::text::{display, escape};
use crate::model::{Fault, Folders, Options, Problem, Role, Rule, Settings};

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
                display(&file),
                escape(what)
            )),
            None => cases::find(&folders.testdata),
        };
        let cases = cases.map_err(Fault::from);
        let groups = match &cases {
            Ok(cases) => {
                groups::resolve(&file, &settings.groups, cases, &mut warnings).map_err(Fault::from)
            }
            // Generated inputs can still be judged, unless part of the problem is missing.
            Err(_) if settings.groups.is_empty() && settings.missing.is_none() => Ok(Vec::new()),
            Err(fault) => Err(fault.clone()),
        };
        let mut problem = Problem {
            id: id.to_owned(),
            limits: settings.limits(),
            rule: settings.rule(),
            solution: self.solution(&folders, &settings, options).map_err(Fault::from),
            helpers: helpers::Site::open(self, &folders, &settings)?.helpers(),
            cases,
            groups,
            warnings,
            settings,
            folders,
        };
        let Rule { tolerance, ignore_case, .. } = problem.rule;
        if (tolerance.is_some() || ignore_case) && problem.has(Role::Checker).unwrap_or(false) {
            let file = display(&file);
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
        for helper in &mut problem.helpers {
            let Ok(Some(helper)) = helper else { continue };
            helper.limits.cpu = helper.limits.cpu.mul_f64(scale);
            helper.source.stack = helper.limits.stack;
        }
    }

    /// A problem's `problem.toml` alone.
    pub fn settings(&self, id: &str) -> Result<Settings> {
        settings::in_folder(&self.folder(Place::Problems, id))
    }
}
