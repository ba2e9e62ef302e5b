//! `data/`: the cases, and the files that configure a folder of them or a single one.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::problem::Problem;
use crate::package::files::Folder;
use crate::package::yaml::{self, Node};
use crate::package::{Case, Input, Package, document};

const GROUP_FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];

const LEGACY_SCORING_KEYS: [&str; 5] =
    ["on_reject", "grader_flags", "accept_score", "reject_score", "range"];
const SCORING_KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];
const OTHER_KEYS: &str = "input_validator_flags output_validator_flags input_validator_args \
    output_validator_args input_visualizer_args output_visualizer_args answer_validator_args \
    full_feedback hint description";

/// By the path under `data/` of a folder or a case. The top folder's is empty.
pub struct Configs(pub BTreeMap<String, Node>);

/// The folder that holds a case or a folder.
pub fn parent(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn is_under(name: &str, folder: &str) -> bool {
    name.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

pub fn read_cases(root: &Folder, package: &mut Package) -> Result<()> {
    for part in ["sample", "secret"] {
        let folder = root.join("data").join(part);
        for (path, file) in folder.files()? {
            if path.contains(".files/") {
                package.refuse("CASE.files/: files for the solution's working folder");
            } else if let Some(stem) = path.strip_suffix(".in") {
                package.cases.push(Case {
                    name: format!("{part}/{stem}"),
                    input: Input::Stored(file.bytes.clone()),
                    answer: folder.optional(&format!("{stem}.ans"))?,
                    is_linked: file.is_linked,
                });
            } else if let Some(stem) = path.strip_suffix(".ans")
                && part == "secret"
                && !folder.has(&format!("{stem}.in"))
            {
                package.refuse(format!("{}: an answer without an input", folder.display(path)));
            }
        }
    }
    Ok(())
}

pub fn has_secret(package: &Package) -> bool {
    package.cases.iter().any(|case| is_under(&case.name, "secret"))
}

/// Passing the samples alone would mean little, so the user must hear of it.
pub fn check_secret(root: &Folder, package: &mut Package) {
    if has_secret(package) {
        return;
    }
    let data = root.join("data");
    match data.paths().find(|path| path.ends_with(".sh")) {
        Some(script) => package
            .refuse(format!("secret cases that {} makes; run that first", data.display(script))),
        None => package.notes.push("the package has no secret cases, only samples".into()),
    }
}

impl Configs {
    pub fn read(root: &Folder, problem: &Problem, package: &mut Package) -> Result<Self> {
        let data = root.join("data");
        let mut configs = Self(BTreeMap::new());
        for path in data.paths() {
            let Some(stem) = path.strip_suffix(".yaml") else { continue };
            let is_of_group = GROUP_FILES.contains(&path.rsplit('/').next().unwrap_or_default());
            let is_of_case = data.has(&format!("{stem}.in"));
            let counts =
                !path.contains('/') || is_under(path, "sample") || is_under(path, "secret");
            if counts && (is_of_group || is_of_case) {
                let text = problem.constants.fill(document::read(&data, path)?.as_bytes());
                let config = yaml::parse(&data.display(path), &String::from_utf8_lossy(&text))?;
                configs.add(if is_of_group { parent(path) } else { stem }, config, package)?;
            }
        }
        Ok(configs)
    }

    pub fn add(&mut self, name: &str, config: Node, package: &mut Package) -> Result<()> {
        for entry in config.entries()? {
            match &*entry.key {
                "grading" if entry.text()? == "default" => {}
                "grading" => package.refuse("grading: custom, a grader of the package's own"),
                "args" if entry.words()?.is_empty() => {}
                "args" => package.refuse("args: arguments for the solution"),
                "static_validation_score" | "static_validator_args" => {
                    package.refuse("a static validator");
                }
                key if LEGACY_SCORING_KEYS.contains(&key) || SCORING_KEYS.contains(&key) => {}
                key if OTHER_KEYS.split(' ').any(|known| known == key) => {}
                _ => package.refuse(entry.unknown()),
            }
        }
        if let Some(other) = self.0.insert(name.to_owned(), config) {
            package.refuse(format!("{}: a second file sets the same cases", other.place()));
        }
        Ok(())
    }

    /// The keys tell, as a package may not follow the version that it states.
    pub fn scores_the_legacy_way(&self, problem: &Problem) -> Result<bool> {
        let first_of = |keys: &[&str]| {
            self.0.values().find_map(|config| keys.iter().find_map(|key| config.get(key)))
        };
        match (first_of(&LEGACY_SCORING_KEYS), first_of(&SCORING_KEYS)) {
            (Some(old), Some(new)) => bail!(
                "{}: {} scores by another version of the format than {} in {}",
                old.place(),
                old.key,
                new.key,
                new.place()
            ),
            (None, None) => Ok(problem.is_legacy),
            (old, _) => Ok(old.is_some()),
        }
    }

    pub fn own(&self, name: &str, key: &str) -> Option<&Node> {
        self.0.get(name)?.get(key)
    }

    /// The nearest value under any of the keys, from a case or a folder upward.
    pub fn inherited(&self, mut name: &str, keys: &[&str]) -> Option<&Node> {
        loop {
            let found = keys.iter().find_map(|key| self.own(name, key));
            if found.is_some() || name.is_empty() {
                return found;
            }
            name = parent(name);
        }
    }
}
