//! Finds a problem's helper programs by their names.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use super::Workspace;
use crate::base::text::shown;
use crate::model::{Bytes, Folders, Helper, Limits, Manifest, Role, Settings, Source};

/// Files that may bear a helper's name without being the helper.
const NO_PROGRAMS: [&str; 6] = ["md", "pdf", "html", "h", "hpp", "sh"];

/// A problem's folder, in which helpers are looked for.
pub struct Site<'a> {
    pub workspace: &'a Workspace,
    pub folders: &'a Folders,
    pub settings: &'a Settings,
    pub files: Vec<(String, PathBuf)>,
}

impl Site<'_> {
    pub fn helper(&self, role: Role) -> Result<Option<Helper>> {
        let Some(file) = self.file(role)? else { return Ok(None) };
        let manifest = match role {
            Role::Reference => Manifest::IfItHasCrates(self.folders.solution.clone()),
            _ => Manifest::None,
        };
        Ok(Some(Helper {
            role,
            source: Source { manifest, is_helper: true, ..self.workspace.source(file)? },
            protocol: self.settings.protocol.unwrap_or_default(),
            limits: limits(self.settings),
        }))
    }

    /// A file that is meant for the role but cannot be used is an error: going on without it would
    /// judge by other rules than the user's.
    fn file(&self, role: Role) -> Result<Option<&Path>> {
        let languages = &self.workspace.languages;
        let (mut usable, mut unusable) = (Vec::new(), Vec::new());
        for (_, path) in self.files.iter().filter(|(name, _)| is_meant_for(role, name)) {
            let stem = path.file_stem().unwrap_or_default();
            if stem.eq_ignore_ascii_case(role.name()) && languages.of_file(path).is_ok() {
                usable.push(path.as_path());
            } else {
                unusable.push(path.as_path());
            }
        }
        match (&usable[..], unusable.first()) {
            ([path], _) => Ok(Some(path)),
            ([a, b, ..], _) => bail!("both {} and {} exist; keep one", shown(a), shown(b)),
            ([], Some(path)) => {
                let extensions = languages.extensions_in_words();
                bail!("{} cannot be run: name it {}{extensions}", shown(path), role.name())
            }
            ([], None) => Ok(None),
        }
    }
}

fn is_meant_for(role: Role, name: &str) -> bool {
    let name = name.to_lowercase();
    let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
    let is_polygons_checker = role == Role::Checker && stem == "check";
    (stem == role.name() || is_polygons_checker) && !NO_PROGRAMS.contains(&extension)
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
