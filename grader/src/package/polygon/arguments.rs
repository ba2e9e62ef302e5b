//! Polygon tells a checker and a validator the testset and the group of each test. An older testlib
//! refuses those arguments, so they go only to a helper that asks for them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::xml::Element;
use crate::model::{GroupRule, Role};
use crate::package::sources::is_part_of;
use crate::package::{Package, groups};

const SIGNS: [&str; 4] = [".group()", ".testset()", "--group", "--testset"];

pub fn read(testset: Element, tests: &[Element], package: &mut Package) {
    let [checker_asks, validator_asks] = [Role::Checker, Role::Validator].map(|role| {
        let mut files = package.programs.files.keys().filter(|path| is_part_of(role, path));
        files.any(|path| SIGNS.iter().any(|sign| package.programs.mentions(path, sign)))
    });
    if !checker_asks && !validator_asks {
        return;
    }
    if checker_asks && package.has_helper(Role::Interactor) {
        package.refuse("a checker that asks for its test's group, behind an interactor");
    }
    let mut group_of = HashMap::new();
    for (test, case) in tests.iter().zip(&package.cases) {
        group_of.extend(test.attribute("group").map(|group| (case.name.clone(), group)));
    }
    add_groups_without_points(&group_of, package);

    let usual = ["--testset", testset.attribute("name").unwrap_or("tests")].map(String::from);
    let settings = &mut package.settings;
    for group in &mut settings.groups {
        let first_case = groups::cases_of(group).first();
        let Some(&name) = first_case.and_then(|case| group_of.get(case)) else { continue };
        let own = [usual.clone(), ["--group", name].map(String::from)].concat();
        group.checker_args = checker_asks.then(|| own.clone());
        group.validator_args = validator_asks.then_some(own);
    }
    if checker_asks {
        settings.checker_args = usual.to_vec();
    }
    if validator_asks {
        settings.validator_args = usual.to_vec();
    }
}

/// Only a group can have arguments of its own.
fn add_groups_without_points(group_of: &HashMap<String, &str>, package: &mut Package) {
    let all = &mut package.settings.groups;
    let grouped: HashSet<String> = all.iter().flat_map(groups::cases_of).cloned().collect();
    let mut loose = BTreeMap::<&str, Vec<String>>::new();
    for (case, group) in group_of.iter().filter(|(case, _)| !grouped.contains(*case)) {
        loose.entry(group).or_default().push(case.clone());
    }
    for (name, cases) in loose {
        all.push(groups::group(name, 0.0, GroupRule::Min, cases));
    }
}
