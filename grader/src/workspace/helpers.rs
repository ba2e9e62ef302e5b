//! Finds a problem's helper programs by their names.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::templates::is_untouched_helper;
use super::{Workspace, cases, foreign};
use crate::base::files::entries;
use crate::base::text::display;
use crate::build::scripts;
use crate::model::{
    Bytes, Fault, Folders, Helper, Limits, Manifest, Protocol, Role, Settings, Source,
};

/// Files that may bear a helper's name without being the helper.
const NO_PROGRAMS: [&str; 6] = ["md", "pdf", "html", "h", "hpp", "sh"];

/// A problem's folder, in which helpers are looked for.
pub struct Site<'a> {
    workspace: &'a Workspace,
    folders: &'a Folders,
    settings: &'a Settings,
    files: Vec<(String, PathBuf)>,
}

impl<'a> Site<'a> {
    pub fn open(
        workspace: &'a Workspace,
        folders: &'a Folders,
        settings: &'a Settings,
    ) -> Result<Self> {
        Ok(Self { workspace, folders, settings, files: entries(&folders.problem)? })
    }

    /// In the order of [`Role::ALL`].
    pub fn helpers(&self) -> [Result<Option<Helper>, Fault>; 5] {
        let mut helpers = Role::ALL.map(|role| self.helper(role).map_err(Fault::from));
        // No judging goes on without the checker, so that is where this doubt belongs.
        if let [Ok(checker), Ok(interactor), ..] = &helpers
            && let Err(error) = self.refuse_foreign(checker.as_ref(), interactor.is_some())
        {
            helpers[Role::Checker as usize] = Err(error.into());
        }
        helpers
    }

    fn refuse_foreign(&self, checker: Option<&Helper>, has_interactor: bool) -> Result<()> {
        // A checker that is still as `new` wrote it does no other judge's job.
        let has_checker = checker.is_some_and(|checker| !checker.source.is_untouched);
        let mut files: Vec<_> = self.files.iter().map(|(_, path)| path.clone()).collect();
        files.retain(|file| checker.is_none_or(|checker| *file != checker.source.file));
        files.extend(cases::other_files(&self.folders.testdata));
        let extensions = self.workspace.languages.extensions_in_words();
        let refuse =
            |role| foreign::refuse_helper(role, &files, &self.folders.problem, &extensions);
        if has_interactor {
            ensure!(
                self.settings.protocol != Some(Protocol::Cms),
                "protocol = \"cms\" is for a checker alone, but the problem has an interactor"
            );
            // Kattis's interactor is its checker too, and testlib's may have one behind it.
            let may_need_checker = !has_checker && self.settings.protocol != Some(Protocol::Kattis);
            return if may_need_checker { refuse(Role::Checker) } else { Ok(()) };
        }
        refuse(Role::Interactor)?;
        if !has_checker {
            refuse(Role::Checker)?;
            foreign::refuse_settings(&files, self.settings)?;
        }
        if checker.is_none() {
            foreign::refuse_idle_keys(self.settings, &self.folders.problem)?;
        }
        Ok(())
    }

    fn helper(&self, role: Role) -> Result<Option<Helper>> {
        let Some(path) = self.path(role)? else { return Ok(None) };
        let manifest = match role {
            Role::Reference => Manifest::IfItHasCrates(self.folders.solution.clone()),
            _ => Manifest::None,
        };
        let mut source = Source { manifest, is_helper: true, ..self.workspace.source(path)? };
        source.is_untouched = is_untouched_helper(role, path);
        if path.is_dir() {
            // One testlib.h serves all of a problem's helpers.
            source.include_folders.push(self.folders.problem.clone());
        }
        if role == Role::Reference {
            source = self.workspace.with_extra_sources(source, self.folders, self.settings)?;
        }
        let protocol = self.settings.protocol.unwrap_or_default();
        // A shell exits 0 or 1 for many reasons, which only Kattis's codes keep apart from verdicts.
        ensure!(
            source.language != scripts::NAME || protocol == Protocol::Kattis,
            "{} is a script of its own, which is run only under protocol = \"kattis\"",
            display(&source.file)
        );
        Ok(Some(Helper { role, source, protocol, limits: limits(self.settings) }))
    }

    /// The helper's file or folder. One that is meant for the role but cannot be used is an error:
    /// going on without it would judge by other rules than the user's.
    fn path(&self, role: Role) -> Result<Option<&Path>> {
        let languages = &self.workspace.languages;
        let (mut usable, mut unusable) = (Vec::new(), Vec::new());
        for (name, path) in self.files.iter().filter(|(name, _)| is_meant_for(role, name)) {
            let stem = path.file_stem().unwrap_or_default();
            let is_source =
                stem.eq_ignore_ascii_case(role.name()) && languages.of_file(path).is_ok();
            let is_folder = name.eq_ignore_ascii_case(role.name()) && path.is_dir();
            let extension = path.extension().unwrap_or_default();
            if is_source || is_folder {
                usable.push(path.as_path());
            } else if !NO_PROGRAMS.iter().any(|other| extension.eq_ignore_ascii_case(other)) {
                unusable.push(path.as_path());
            }
        }
        // A folder beside a helper's file holds that file's modules or data.
        if usable.iter().any(|path| !path.is_dir() && !is_untouched_helper(role, path)) {
            usable.retain(|path| !path.is_dir());
        }
        if usable.len() > 1 {
            usable.retain(|path| !is_untouched_helper(role, path));
        }
        match (&usable[..], unusable.first()) {
            ([a, b, ..], _) => bail!("both {} and {} exist; keep one", display(a), display(b)),
            ([path], None) => Ok(Some(path)),
            ([path], Some(_)) if !is_untouched_helper(role, path) => Ok(Some(path)),
            (_, Some(path)) => {
                let extensions = languages.extensions_in_words();
                bail!("{} cannot be run: name it {}{extensions}", display(path), role.name())
            }
            ([], None) => Ok(None),
        }
    }
}

fn is_meant_for(role: Role, name: &str) -> bool {
    let name = name.to_lowercase();
    let stem = name.split('.').next().unwrap_or_default();
    let is_polygons_checker = role == Role::Checker && stem == "check";
    stem == role.name() || is_polygons_checker
}

/// A helper may be a brute force, so it gets much more than the solution.
fn limits(settings: &Settings) -> Limits {
    let solution = settings.limits();
    let usual_time = (solution.cpu * 10).max(Duration::from_secs(10));
    let memory = Bytes(solution.memory.0 * 2).max(Bytes::mib(2048));
    Limits {
        cpu: settings.helper_time_limit_ms.map_or(usual_time, Duration::from_millis),
        memory,
        stack: solution.stack.max(Bytes::mib(256)),
        output: solution.output.max(Bytes::mib(1024)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_gets_ten_times_the_solutions_time_and_at_least_ten_seconds() {
        for (solution_ms, helper_seconds) in [(300, 10), (1000, 10), (2500, 25)] {
            let settings = Settings { time_limit_ms: Some(solution_ms), ..Settings::default() };
            assert_eq!(limits(&settings).cpu, Duration::from_secs(helper_seconds));
        }
    }
}
