//! The arguments of the validators, which any folder or case may set for itself.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, bail};

use super::data::{Configs, parent};
use super::problem::Problem;
use crate::base::text::{escape, unused};
use crate::model::{Compare, Group, GroupRule, Role, Settings};
use crate::package::sources::{is_part_of, stem};
use crate::package::yaml::Node;
use crate::package::{Package, document, groups};

/// Kattis's own comparison, for what the keys of `problem.toml` cannot say.
const DEFAULT_VALIDATOR: &str = include_str!("../../../templates/kattis_checker.rs");

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Args {
    checker: Vec<String>,
    validator: Vec<String>,
}

/// `validator` is the input validator's name in the package.
pub fn read(
    problem: &Problem,
    configs: &Configs,
    has_checker: bool,
    validator: Option<String>,
    package: &mut Package,
) -> Result<()> {
    let mut by_case = BTreeMap::new();
    for case in &package.cases {
        let mut args = Args { checker: problem.validator_flags.clone(), validator: Vec::new() };
        let keys = ["output_validator_args", "output_validator_flags"];
        if let Some(own) = configs.inherited(&case.name, &keys) {
            args.checker.extend(own.get("flags").unwrap_or(own).words()?);
        }
        let own = configs.inherited(&case.name, &["input_validator_args", "input_validator_flags"]);
        if let (Some(own), Some(validator)) = (own, &validator) {
            args.validator = for_validator(own, validator)?;
        }
        by_case.insert(case.name.clone(), args);
    }
    if !has_checker {
        default_comparison(&mut by_case, package)?;
    }
    share_out(&by_case, package);
    Ok(())
}

/// The arguments are for every validator, or a map says whose they are.
fn for_validator(args: &Node, validator: &str) -> Result<Vec<String>> {
    if !args.is_map() {
        return args.words();
    }
    let names = [validator, stem(validator)];
    let own = match args.get("name") {
        Some(name) if names.contains(&name.text()?) => args.get("flags"),
        _ => names.iter().find_map(|name| args.get(name)),
    };
    own.map_or(Ok(Vec::new()), Node::words)
}

fn default_comparison(by_case: &mut BTreeMap<String, Args>, package: &mut Package) -> Result<()> {
    let all: HashSet<Vec<String>> = by_case.values().map(|args| args.checker.clone()).collect();
    let mut compared = package.settings.clone();
    let mut minds_spaces = false;
    for flags in &all {
        minds_spaces |= apply_flags(flags, &mut compared)?;
    }
    if all.len() > 1 || minds_spaces {
        return package.programs.insert("checker.rs", DEFAULT_VALIDATOR.into());
    }
    package.settings = compared;
    by_case.values_mut().for_each(|args| args.checker.clear());
    Ok(())
}

/// Returns whether the amount of whitespace counts.
fn apply_flags(flags: &[String], settings: &mut Settings) -> Result<bool> {
    (settings.compare, settings.ignore_case) = (Some(Compare::Tokens), Some(true));
    let mut minds_spaces = false;
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let mut tolerance = || {
            let number = flags.next().and_then(|word| document::number(word));
            number.map(Some).with_context(|| format!("the flag {flag} needs a number after it"))
        };
        match flag.as_str() {
            "case_sensitive" => settings.ignore_case = None,
            "space_change_sensitive" => minds_spaces = true,
            "float_absolute_tolerance" => settings.abs_tolerance = tolerance()?,
            "float_relative_tolerance" => settings.rel_tolerance = tolerance()?,
            "float_tolerance" => {
                settings.abs_tolerance = tolerance()?;
                settings.rel_tolerance = settings.abs_tolerance;
            }
            _ => bail!("the unknown flag {} for the default output validator", escape(flag)),
        }
    }
    Ok(minds_spaces)
}

/// The problem gets the arguments of the first case that earns no points, and each group its own.
/// Other cases that differ are put in groups worth nothing.
fn share_out(by_case: &BTreeMap<String, Args>, package: &mut Package) {
    let mut groups = std::mem::take(&mut package.settings.groups);
    let grouped: HashSet<&String> = groups.iter().flat_map(groups::cases_of).collect();
    let loose: Vec<_> = by_case.iter().filter(|(name, _)| !grouped.contains(name)).collect();
    let Some((_, usual)) = loose.first().copied().or(by_case.first_key_value()) else { return };

    // A case that a group links to would otherwise be checked only with that group's arguments.
    let is_shared = package.cases.iter().any(|case| case.is_linked)
        && by_case.values().any(|args| args.checker != usual.checker);
    if is_shared || loose.iter().any(|(_, args)| *args != usual) {
        let mut buckets = BTreeMap::<_, Vec<String>>::new();
        for (name, args) in loose {
            buckets.entry((parent(name), args)).or_default().push(name.clone());
        }
        let mut names: HashSet<String> = groups.iter().map(|group| group.name.clone()).collect();
        let mut per_folder = HashMap::<_, usize>::new();
        buckets.keys().for_each(|(folder, _)| *per_folder.entry(*folder).or_default() += 1);
        for ((folder, _), cases) in buckets {
            let name = if per_folder[folder] == 1 { folder } else { &cases[0] };
            let name = unused(name, |name| names.contains(name));
            groups.push(groups::group(&name, 0.0, GroupRule::Min, cases));
            names.insert(name);
        }
    }
    for group in &mut groups {
        set_own(group, by_case, usual, package);
    }
    package.settings.groups = groups;
    package.settings.checker_args = usual.checker.clone();
    package.settings.validator_args = usual.validator.clone();
}

fn set_own(
    group: &mut Group,
    by_case: &BTreeMap<String, Args>,
    usual: &Args,
    package: &mut Package,
) {
    let all: Vec<&Args> =
        groups::cases_of(group).iter().filter_map(|name| by_case.get(name)).collect();
    let Some(first) = all.first() else { return };
    if all.iter().any(|args| args.checker != first.checker) {
        package
            .refuse(format!("{}: its cases have different output validator arguments", group.name));
    }
    if all.iter().any(|args| args.validator != first.validator) {
        package.programs.files.retain(|path, _| !is_part_of(Role::Validator, path));
        package.leave("the input validator", "its arguments differ within a group");
    }
    group.checker_args = Some(first.checker.clone()).filter(|own| *own != usual.checker);
    group.validator_args = Some(first.validator.clone()).filter(|own| *own != usual.validator);
}
