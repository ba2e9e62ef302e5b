//! What the formats' groups have in common: linked cases, dependencies and unequal points.

use std::collections::{HashMap, HashSet};

use super::Package;
use crate::base::order;
use crate::model::{Group, GroupRule};

/// Dependencies are written out in full, which takes the square of this.
pub const MAX_DEPENDENT: usize = 1000;

pub fn group(name: &str, points: f64, rule: GroupRule, cases: Vec<String>) -> Group {
    Group { name: name.to_owned(), points, rule, cases: Some(cases), ..Group::default() }
}

/// The names that a reader gave to a group.
pub fn cases_of(group: &Group) -> &[String] {
    group.cases.as_deref().unwrap_or_default()
}

/// Cases that each earn their own points. A group shares its points equally, so there is one for
/// each different number.
pub fn summed(name: &str, cases: impl IntoIterator<Item = (String, f64)>) -> Vec<Group> {
    let by_points = order::grouped(cases.into_iter().map(|(case, it)| (it.to_bits(), case)));
    let is_split = by_points.len() > 1;
    let mut groups = Vec::new();
    for (bits, cases) in by_points {
        let each = f64::from_bits(bits);
        let name = if is_split { format!("{name}-{each}-each") } else { name.to_owned() };
        // Without the noise of binary fractions, as in 3 × 0.1.
        let points = (each * cases.len() as f64 * 1e9).round() / 1e9;
        groups.push(group(&name, points, GroupRule::Sum, cases));
    }
    groups
}

/// Gives points to those that state none: they share what is left of the total in whole points,
/// and the last get the remainder.
pub fn shares(total: f64, stated: &[Option<f64>]) -> Vec<f64> {
    let rest = (total - stated.iter().flatten().sum::<f64>()).max(0.0) as usize;
    let open = stated.iter().filter(|score| score.is_none()).count();
    let mut shared = (0..open).map(|index| rest / open + usize::from(index >= open - rest % open));
    let share = |score: &Option<f64>| score.or_else(|| Some(shared.next()? as f64));
    stated.iter().filter_map(share).collect()
}

/// One of the package's groups, which may have become several.
pub struct SplitGroup {
    pub name: String,
    pub needs: Vec<String>,
    pub groups: Vec<Group>,
}

/// Whoever needed a group now needs all its parts.
pub fn join(all: Vec<SplitGroup>, package: &mut Package) {
    let names_of =
        |parts: &SplitGroup| parts.groups.iter().map(|group| group.name.clone()).collect();
    let names: HashMap<String, Vec<String>> =
        all.iter().map(|parts| (parts.name.clone(), names_of(parts))).collect();
    for SplitGroup { name, needs, groups } in all {
        let mut needed = Vec::new();
        for need in &needs {
            match names.get(need) {
                Some(parts) => needed.extend_from_slice(parts),
                None => package.refuse(format!("group {name} needs {need}, which is no group")),
            }
        }
        let with_needs = groups.into_iter().map(|group| Group { needs: needed.clone(), ..group });
        package.settings.groups.extend(with_needs);
    }
}

/// Stores a linked case once, and turns each list of case names into patterns.
pub fn finish(package: &mut Package) {
    let stored_as = drop_linked_cases(package);
    // How many cases lie below each folder.
    let mut sizes = HashMap::<&str, usize>::new();
    for case in &package.cases {
        *sizes.entry("").or_default() += 1;
        for (slash, _) in case.name.match_indices('/') {
            *sizes.entry(&case.name[..=slash]).or_default() += 1;
        }
    }
    let stored = |names: &[String]| {
        order::distinct(names.iter().map(|name| stored_as.get(name).unwrap_or(name).clone()))
    };
    let mut counted_twice = Vec::new();
    for group in &mut package.settings.groups {
        let cases = stored(cases_of(group));
        if group.rule == GroupRule::Sum && cases.len() < cases_of(group).len() {
            counted_twice.push(group.name.clone());
        }
        let patterns = patterns(&cases, &sizes);
        group.cases = None;
        if patterns != group.patterns() {
            group.cases = Some(patterns);
        }
    }
    for submission in &mut package.submissions {
        for expectation in &mut submission.expectations {
            expectation.cases = patterns(&stored(&expectation.cases), &sizes);
        }
    }
    for timed in package.timing.iter_mut().flat_map(|timing| &mut timing.solutions) {
        timed.cases = stored(&timed.cases);
    }
    for name in counted_twice {
        package.refuse(format!("group {name} adds up the points of one case twice"));
    }
    inherit_needs(package);
}

/// Keeps one of the cases that share their files. Returns the name kept for each of the others.
fn drop_linked_cases(package: &mut Package) -> HashMap<String, String> {
    let mut first_names = HashMap::new();
    let mut stored_as = HashMap::new();
    let (links, originals): (Vec<_>, Vec<_>) =
        package.cases.iter().partition(|case| case.is_linked);
    for case in originals.into_iter().chain(links) {
        let first = *first_names.entry((&case.input, &case.answer)).or_insert(&case.name);
        if case.is_linked && *first != case.name {
            stored_as.insert(case.name.clone(), first.clone());
        }
    }
    package.cases.retain(|case| !stored_as.contains_key(&case.name));
    stored_as
}

/// The names, with `folder/*` for a folder that holds no other case.
fn patterns(names: &[String], sizes: &HashMap<&str, usize>) -> Vec<String> {
    let by_folder = order::grouped(names.iter().map(|name| {
        let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
        (folder, name.as_str())
    }));
    let mut patterns = Vec::new();
    for (folder, names) in by_folder {
        if sizes.get(folder) == Some(&names.len()) {
            patterns.push(glob::Pattern::escape(folder) + "*");
        } else {
            patterns.extend(names.into_iter().map(glob::Pattern::escape));
        }
    }
    patterns
}

/// A judge does not run a group whose needs are not met, and so fails all that need that one.
fn inherit_needs(package: &mut Package) {
    let groups = &mut package.settings.groups;
    let with_needs = groups.iter().filter(|group| !group.needs.is_empty());
    let direct: HashMap<String, Vec<String>> =
        with_needs.map(|group| (group.name.clone(), group.needs.clone())).collect();
    if direct.len() > MAX_DEPENDENT {
        return package.refuse(format!("over {MAX_DEPENDENT} groups that depend on others"));
    }
    for group in groups {
        let mut seen: HashSet<String> = group.needs.iter().cloned().collect();
        let mut next = 0;
        while let Some(need) = group.needs.get(next) {
            let further = direct.get(need).into_iter().flatten();
            group.needs.extend(further.filter(|name| seen.insert(name.to_string())).cloned());
            next += 1;
        }
    }
}
