//! Scores in version 2025-09: `secret` and its groups each state their most, and how they add up.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::data::{Configs, is_under};
use crate::model::{CheckerScore, GroupRule};
use crate::package::Package;
use crate::package::groups::{self, Parts};
use crate::package::yaml::Node;

const SECRET: &str = "secret";

pub fn read(configs: &Configs, has_checker: bool, package: &mut Package) -> Result<()> {
    let mut samples = Vec::new();
    let mut members = BTreeMap::<String, Vec<String>>::new();
    for name in package.cases.iter().map(|case| case.name.clone()) {
        let group = name.match_indices('/').nth(1).map(|(slash, _)| &name[..slash]);
        let group = group.filter(|&group| configs.0.contains_key(group)).unwrap_or(SECRET);
        match is_under(&name, SECRET) {
            true => members.entry(group.to_owned()).or_default().push(name),
            false => samples.push(name),
        }
    }
    let has_groups = members.keys().any(|name| name != SECRET);
    match aggregation(configs, SECRET)?.unwrap_or("sum") {
        _ if !has_groups => {}
        _ if members.contains_key(SECRET) => bail!("data/secret holds both cases and groups"),
        "sum" => {}
        "pass-fail" => {
            members = [(SECRET.into(), members.into_values().flatten().collect())].into()
        }
        _ => bail!("a score that is the least of its groups' scores"),
    }

    let mut all = Vec::new();
    for (name, cases) in members {
        all.push(parts(configs, name, cases)?);
    }
    if all.iter().any(|parts| parts.needs.iter().any(|need| need == "sample")) {
        let groups =
            (!samples.is_empty()).then(|| groups::group("sample", 0.0, GroupRule::Min, samples));
        all.insert(
            0,
            Parts { name: "sample".into(), needs: Vec::new(), groups: Vec::from_iter(groups) },
        );
    }
    groups::join(all, package);
    package.settings.checker_score = has_checker.then_some(CheckerScore::Points);
    Ok(())
}

fn parts(configs: &Configs, name: String, cases: Vec<String>) -> Result<Parts> {
    let is_secret = name == SECRET;
    let rule = match aggregation(configs, &name)? {
        Some("sum") => GroupRule::Sum,
        None if is_secret => GroupRule::Sum,
        _ => GroupRule::Min,
    };
    let points = match value(configs, &name, "max_score", "score") {
        None if is_secret => 100.0,
        Some(draft) if *draft.key == *"score" && rule == GroupRule::Sum && cases.len() > 1 => {
            bail!(
                "{}: drafts differ on whether this score is a case's or the group's",
                draft.place()
            )
        }
        Some(most) if most.text()? != "unbounded" => most.number()?,
        _ => bail!("data/{name}: a score with no maximum"),
    };
    let mut needs = Vec::new();
    for level in if is_secret { vec![SECRET] } else { vec![SECRET, &name] } {
        let required = value(configs, level, "require_pass", "require_pass");
        needs.extend(required.map(Node::words).transpose()?.into_iter().flatten());
    }
    Ok(Parts { groups: vec![groups::group(&name, points, rule, cases)], name, needs })
}

fn aggregation<'a>(configs: &'a Configs, name: &str) -> Result<Option<&'a str>> {
    let Some(node) = value(configs, name, "score_aggregation", "aggregation") else {
        return Ok(None);
    };
    match node.text()? {
        known @ ("pass-fail" | "sum" | "min") => Ok(Some(known)),
        _ => Err(node.must_be("pass-fail, sum or min")),
    }
}

/// The drafts of this version kept these keys under `scoring`.
fn value<'a>(configs: &'a Configs, name: &str, key: &str, draft_key: &str) -> Option<&'a Node> {
    configs.own(name, key).or_else(|| configs.own(name, "scoring")?.get(draft_key))
}
