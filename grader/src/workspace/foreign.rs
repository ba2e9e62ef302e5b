//! Files of other judges that decide verdicts there, and that the grader does not read.
//!
//! Passing over one would judge by other rules than the user's. So each is an error, until the
//! problem shows that its job has been taken care of.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::base::text::display;
use crate::model::{Group, Protocol, Role, Settings};

/// What other judges call a checker or an interactor: files, less their extension, and folders.
const CHECKERS: [&str; 8] = [
    "checker",
    "check",
    "chk",
    "spj",
    "scorer",
    "output_validator",
    "output_validators",
    "graders",
];
const INTERACTORS: [&str; 4] = ["interactor", "interact", "interactive_lib", "manager"];

/// Files that may bear such a name without being a program.
const DOCUMENTS: [&str; 7] = ["txt", "md", "pdf", "html", "tex", "h", "hpp"];

/// Where other formats keep limits, comparisons and scores.
const SETTINGS: [&str; 9] = [
    "problem.yaml",
    "problem.xml",
    "info.toml",
    "task.yaml",
    "config.yaml",
    "config.yml",
    "testdata.yaml",
    "test_group.yaml",
    "domjudge-problem.ini",
];

/// Whether a path in a download seems to be, or to lie in, a checker, an interactor or settings.
pub fn seems_to_decide_verdicts(path: &str) -> bool {
    // These judges' packages are not recognised, so their settings turn up only in downloads.
    const MORE_SETTINGS: [&str; 4] = ["data.yml", "init.yml", "problem.conf", "config.ini"];

    path.to_lowercase().split('/').any(|name| {
        let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
        let is_helper = CHECKERS.contains(&stem) || INTERACTORS.contains(&stem);
        is_helper && !DOCUMENTS.contains(&extension)
            || SETTINGS.contains(&name)
            || MORE_SETTINGS.contains(&name)
    })
}

/// Fails if one of the files seems to do the job of a helper that the problem lacks.
pub fn refuse_helper(role: Role, files: &[PathBuf], folder: &Path, extensions: &str) -> Result<()> {
    let names: &[&str] = match role {
        Role::Checker => &CHECKERS,
        Role::Interactor => &INTERACTORS,
        _ => return Ok(()),
    };
    for path in files {
        let name = lowercase_name(path);
        let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
        if !names.contains(&stem) || DOCUMENTS.contains(&extension) {
            continue;
        }
        let (role, wanted) = (role.name(), display(&folder.join(role.name())));
        let protocol = match stem {
            "output_validator" | "output_validators" => ", and set protocol = \"kattis\"",
            _ => "",
        };
        bail!(
            "{} looks like the {role}, but is not run under that name: move its source to \
             {wanted}{extensions} or into the folder {wanted}/{protocol}. If it is no {role}, \
             rename it",
            display(path)
        );
    }
    Ok(())
}

/// Fails if one of the files holds another judge's rules, and `problem.toml` has none of its own.
pub fn refuse_settings(files: &[PathBuf], settings: &Settings) -> Result<()> {
    let says_how_to_judge = settings.compare.is_some()
        || settings.rule().tolerance.is_some()
        || !settings.groups.is_empty();
    let foreign = files.iter().find(|path| SETTINGS.contains(&lowercase_name(path).as_str()));
    match foreign {
        Some(path) if !says_how_to_judge => bail!(
            "{} holds another judge's rules, which are not read from there. Import its package \
             under a new ID; or copy its limits into {}, and set compare there",
            display(path),
            Settings::FILE
        ),
        _ => Ok(()),
    }
}

/// For a problem with no checker: fails if `problem.toml` speaks of one.
pub fn refuse_idle_keys(settings: &Settings, folder: &Path) -> Result<()> {
    let has_own_args =
        |group: &Group| group.checker_args.as_ref().is_some_and(|args| !args.is_empty());
    let keys = [
        (
            "checker_args",
            !settings.checker_args.is_empty() || settings.groups.iter().any(has_own_args),
        ),
        ("checker_score", settings.checker_score.is_some()),
        ("protocol = \"cms\"", settings.protocol == Some(Protocol::Cms)),
        ("passes", settings.passes.is_some_and(|passes| passes > 1)),
    ];
    if let Some((key, _)) = keys.into_iter().find(|&(_, is_set)| is_set) {
        let file = display(&folder.join(Settings::FILE));
        bail!("{file} sets {key}, but the problem has no checker; add it, or remove that key");
    }
    Ok(())
}

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
