//! Takes only the cases of a download, into a problem that exists.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Outcome;
use crate::base::disk::TempDir;
use crate::base::text::count;
use crate::model::{Problem, Role, Settings};
use crate::package::files::{PackageFiles, Skipped};
use crate::package::{self, Found, Input, Package};
use crate::workspace::{Additions, CaseStore, Stored, settings};

#[derive(Default)]
pub struct Taken {
    pub names: Vec<String>,
    pub already_there: usize,
    pub left: Vec<Skipped>,
    /// What else the package holds that decides verdicts, where the problem is not already so.
    pub rules_left: Vec<String>,
    /// Whether a new ID would get some of that.
    pub has_more_for_a_new_id: bool,
}

pub fn from_path(problem: &Problem, path: &Path) -> Result<Taken> {
    let staging = TempDir::inside(&problem.folders.testdata)?;
    let mut download = PackageFiles::read(path, &staging.path)?;
    let found = package::find(&download);
    let mut packages = Vec::new();
    for one in &found {
        let mut package = read(one)?;
        if found.len() > 1 {
            let folder = one.root.path();
            package
                .cases
                .iter_mut()
                .for_each(|case| case.name.insert_str(0, &format!("{folder}/")));
        }
        packages.push(package);
    }
    if packages.is_empty() {
        download.follow_outside_links();
        packages.push(Package::of_loose_cases(&download.root()));
    }
    take(problem, packages, &download)
}

pub fn from_package(problem: &Problem, found: &Found) -> Result<Outcome> {
    take(problem, vec![read(found)?], found.root.download).map(Outcome::Taken)
}

/// Other judges use the same names for files of their own. So where one cannot be read, the cases
/// are found by their names, unless a link may be what was refused.
fn read(found: &Found) -> Result<Package> {
    let package = found.read();
    if package.cases.is_empty() && !package.refusals.is_empty() {
        let (_, unusable) = found.root.contents();
        ensure!(unusable.is_empty(), package.refusals.join("\n"));
        return Ok(Package { refusals: package.refusals, ..Package::of_loose_cases(&found.root) });
    }
    Ok(package)
}

fn take(problem: &Problem, packages: Vec<Package>, download: &PackageFiles) -> Result<Taken> {
    download.check_copies(packages.iter().flat_map(Package::stored_files))?;
    let needs_answers = !problem.needs_no_answer()?;
    let store = CaseStore::open(&problem.folders.testdata)?;
    let mut taken = Taken::default();
    let mut additions = Additions::default();
    for package in packages {
        let rules = rules_left(problem, &package)?;
        taken.has_more_for_a_new_id |= !rules.is_empty() && package.refusals.is_empty();
        taken.rules_left.extend(rules);
        taken.left.extend(package.no_cases);
        for case in package.cases {
            let mut leave = |why: &str| taken.left.push(Skipped::new(&case.name, why));
            let Input::Stored(input) = &case.input else {
                leave("the package generates it, which only a new ID does");
                continue;
            };
            if let Err(error) = store.check_name(&case.name) {
                leave(&error.to_string());
            } else if case.answer.is_none() && needs_answers {
                leave("an input without an answer, and there is no checker");
            } else {
                match store.put(&mut additions, &case.name, input, case.answer.as_deref())? {
                    Stored::New => taken.names.push(case.name),
                    Stored::Same => taken.already_there += 1,
                    Stored::Conflict => leave("a case of that name exists with other content"),
                }
            }
        }
    }
    additions.keep();
    Ok(taken)
}

fn rules_left(problem: &Problem, package: &Package) -> Result<Vec<String>> {
    let mut left = package.refusals.clone();
    if package.format.is_none() {
        return Ok(left);
    }
    for role in [Role::Checker, Role::Interactor] {
        if package.has_helper(role) && !problem.has(role)? {
            left.push(format!("its {}", role.name()));
        }
    }
    let groups = &package.settings.groups;
    if !groups.is_empty() && *groups != problem.settings.groups {
        left.push(format!("its {}", count(groups.len(), "group")));
    }
    if package.timing.is_some() {
        left.push("its time limit, which follows from its solutions".into());
    }
    // A limit that the package leaves open is no difference.
    let rules = |settings: &Settings| {
        settings::text(&Settings {
            title: None,
            groups: Vec::new(),
            time_limit_ms: settings.time_limit_ms.or(problem.settings.time_limit_ms),
            memory_limit_mib: settings.memory_limit_mib.or(problem.settings.memory_limit_mib),
            ..settings.clone()
        })
    };
    let (theirs, own) = (rules(&package.settings)?, rules(&problem.settings)?);
    left.extend(
        theirs.lines().filter(|&line| own.lines().all(|own| own != line)).map(String::from),
    );
    Ok(left)
}
