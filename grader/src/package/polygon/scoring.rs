//! A Polygon package's points and groups.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::xml::Element;
use crate::base::text::escape;
use crate::model::{CheckerScore, GroupRule};
use crate::package::Package;
use crate::package::groups::{self, Parts};

pub const AS_PERCENT: &str = "treat-points-from-checker-as-percent";

/// The group of the tests that name none.
const UNGROUPED: &str = "tests";

pub fn read(
    judging: Element,
    testset: Element,
    tests: &[Element],
    package: &mut Package,
) -> Result<()> {
    let declared = testset.all("groups/group");
    let has_points = |element: &Element| element.attribute("points").is_some();
    if !tests.iter().chain(&declared).any(has_points) {
        return Ok(());
    }
    let mut names = Vec::new();
    let mut members = HashMap::<&str, Vec<(String, f64)>>::new();
    for (test, case) in tests.iter().zip(&package.cases) {
        let name = test.attribute("group").unwrap_or(UNGROUPED);
        if !members.contains_key(name) {
            names.push(name);
        }
        let points = test.number_in("points")?.unwrap_or_default();
        members.entry(name).or_default().push((case.name.clone(), points));
    }
    let declared: HashMap<_, _> =
        declared.iter().map(|&group| (group.attribute("name"), group)).collect();
    let mut all = Vec::new();
    for name in names {
        let cases = members.remove(name).unwrap_or_default();
        all.push(parts(name, declared.get(&Some(name)).copied(), cases)?);
    }

    let gives_points =
        ["checker.cpp", "checker.cc"].iter().any(|path| package.programs.mentions(path, "quitp"));
    let mut every_group = all.iter().flat_map(|parts| &parts.groups);
    if every_group.all(|group| group.points == 0.0) {
        if gives_points {
            package.refuse("a checker that gives points, on tests that state no maximum");
        }
        return Ok(());
    }
    let as_percent = judging.attribute(AS_PERCENT) == Some("true");
    package.settings.checker_score =
        Some(if as_percent { CheckerScore::Percent } else { CheckerScore::Points });
    groups::join(all, package);
    Ok(())
}

fn parts(name: &str, declared: Option<Element>, cases: Vec<(String, f64)>) -> Result<Parts> {
    let mut parts = Parts { name: name.to_owned(), needs: Vec::new(), groups: Vec::new() };
    let Some(group) = declared else {
        return Ok(Parts { groups: groups::summed(name, cases), ..parts });
    };
    for dependency in group.all("dependencies/dependency") {
        parts.needs.push(dependency.need_attribute("group")?.to_owned());
    }
    parts.groups = match group.attribute("points-policy").unwrap_or("each-test") {
        "each-test" => groups::summed(name, cases),
        "complete-group" => {
            let (cases, points): (Vec<_>, Vec<f64>) = cases.into_iter().unzip();
            let points = group.number_in("points")?.unwrap_or_else(|| points.iter().sum());
            vec![groups::group(name, points, GroupRule::Min, cases)]
        }
        other => bail!("{}: the unknown points-policy {}", group.place(), escape(other)),
    };
    Ok(parts)
}
