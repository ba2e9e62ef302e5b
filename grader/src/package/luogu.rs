//! Luogu's test data: one flat folder, with a `checker.cpp`, or a `config.yml` whose keys are
//! file names.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::description::{Input, Package};
use super::document::{self, Node};
use super::files::Folder;
use super::{PackageFormat, groups};
use crate::model::{CheckerScore, GroupRule, Role};

pub const FORMAT: PackageFormat = PackageFormat { name: "Luogu", is_root, read };

const FILE: &str = "config.yml";
const CHECKER: &str = "checker.cpp";

/// The score of each case that states one, by subtask.
type Subtasks = BTreeMap<u64, Vec<(String, Option<f64>)>>;

fn is_root(root: &Folder) -> bool {
    if !root.has(FILE) {
        let is_input = |path: &str| !path.contains('/') && path.ends_with(".in");
        return root.has(CHECKER) && !root.has("config.yaml") && root.paths().any(is_input);
    }
    let Ok(config) = document::read_yaml(root, FILE) else { return false };
    let is_case = |entry: &Node| entry.is_map() && root.has(&entry.key);
    config.entries().is_ok_and(|mut entries| entries.any(is_case))
}

fn read(root: &Folder, package: &mut Package) -> Result<()> {
    package.pair_cases(root)?;
    let config = if root.has(FILE) {
        document::read_yaml(root, FILE)?
    } else {
        document::parse_yaml(FILE, "")?
    };
    let mut entries = HashMap::new();
    for entry in config.entries()? {
        entries.insert(&root.file(&entry.key)?.bytes, entry);
    }
    let (mut times, mut memories, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    let mut subtasks = Subtasks::new();
    for case in &package.cases {
        let Input::Stored(input) = &case.input else { continue };
        let entry = entries.get(input).or_else(|| entries.get(case.answer.as_ref()?));
        let (mut score, mut subtask) = (None, 0);
        for value in entry.map(|entry| entry.entries()).transpose()?.into_iter().flatten() {
            match &*value.key {
                "timeLimit" => times.push(value.number()? as u64),
                "memoryLimit" => memories.push((value.number()? as u64).div_ceil(1024)),
                "score" => score = Some(value.number()?),
                "subtaskId" => subtask = value.number()? as u64,
                "isPretest" => {}
                _ => unknown.push(value.unknown()),
            }
        }
        subtasks.entry(subtask).or_default().push((case.name.clone(), score));
    }
    if times.is_empty() || memories.is_empty() {
        package
            .notes
            .push("the data leaves a limit to the site: check both in problem.toml".into());
    }
    unknown.into_iter().for_each(|key| package.refuse(key));
    package.settings.time_limit_ms = Some(package.common_limit(&times, "time").unwrap_or(1000));
    package.settings.memory_limit_mib =
        Some(package.common_limit(&memories, "memory").unwrap_or(128));
    score(subtasks, package);

    if root.has(CHECKER) {
        package.take_testlib_helper(root, CHECKER, Role::Checker)?;
        package.settings.checker_score = Some(CheckerScore::Fraction);
    }
    if root.has("interactive_lib.cpp") {
        package.refuse("interactive_lib.cpp: Luogu's interaction through a library");
    }
    package.refuse_unused_helpers(root, &[FILE, "interactive_lib.cpp"])
}

/// How a subtask adds up is set on the site, and is not in the data. Where all or nothing is
/// meant, each case carries the whole subtask's score, and only then do the subtasks make 100.
fn score(subtasks: Subtasks, package: &mut Package) {
    let all = || subtasks.values().flatten().map(|&(_, score)| score);
    let mut shares = groups::shares(100.0, &all().collect::<Vec<_>>()).into_iter();
    let bundled: Option<Vec<f64>> = subtasks
        .values()
        .map(|cases| cases[0].1.filter(|&first| cases.iter().all(|case| case.1 == Some(first))))
        .collect();
    let is_bundled = all().flatten().sum::<f64>() > 100.0
        && bundled.is_some_and(|scores| scores.iter().sum::<f64>() == 100.0);
    if subtasks.len() > 1 || is_bundled {
        let guess = if is_bundled { "all or nothing" } else { "the sum of its cases" };
        package.notes.push(format!(
            "Luogu's data does not say how a subtask adds up; by the scores, each is {guess}"
        ));
    }
    for (id, cases) in subtasks {
        let name = format!("subtask{id}");
        let cases: Vec<_> = cases.into_iter().map(|(case, _)| case).zip(shares.by_ref()).collect();
        if is_bundled {
            let points = cases[0].1;
            let cases = cases.into_iter().map(|(case, _)| case).collect();
            package.settings.groups.push(groups::group(&name, points, GroupRule::Min, cases));
        } else {
            package.settings.groups.extend(groups::summed(&name, cases));
        }
    }
}
