//! Hydro's cases, with their limits and scores.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result};

use crate::base::text::{escape, unused};
use crate::model::GroupRule;
use crate::package::files::Folder;
use crate::package::groups::{self, Parts};
use crate::package::yaml::Node;
use crate::package::{Case, Input, Package, document};

const TIME_UNITS: [(&str, f64); 3] = [("ms", 1.0), ("s", 1000.0), ("", 1.0)];
const MEMORY_UNITS: [(&str, f64); 4] = [("k", 1.0 / 1024.0), ("m", 1.0), ("g", 1024.0), ("", 1.0)];

#[derive(Default)]
struct Subtask {
    /// Its entry in the file, if it has one.
    node: Option<Node>,
    rule: String,
    /// The name and the entry of each.
    cases: Vec<(String, Option<Node>)>,
}

pub fn read(data: &Folder, config: Option<&Node>, package: &mut Package) -> Result<()> {
    let mut subtasks = package.read_cases(|package| listed(data, config, package))?;
    if package.cases.is_empty() {
        package.pair_cases(data)?;
        sort_by_name(package, &mut subtasks);
    }
    let (mut times, mut memories) = (Vec::new(), Vec::new());
    for subtask in subtasks.values() {
        for (_, case) in &subtask.cases {
            let levels = [case.as_ref(), subtask.node.as_ref(), config];
            let nearest = |key| levels.into_iter().flatten().find_map(|level| level.get(key));
            times.push(nearest("time").map_or(Ok(1000), |time| amount(time, &TIME_UNITS))?);
            memories.push(nearest("memory").map_or(Ok(256), |size| amount(size, &MEMORY_UNITS))?);
        }
    }
    package.settings.time_limit_ms = the_limit(&times, "time", package);
    package.settings.memory_limit_mib = the_limit(&memories, "memory", package);

    let stated: Result<Vec<_>> = subtasks.values().map(|subtask| score_of(&subtask.node)).collect();
    let mut all = Vec::new();
    for ((id, subtask), points) in subtasks.into_iter().zip(shares(100.0, &stated?)) {
        all.push(parts(id, subtask, points, package)?);
    }
    groups::join(all, package);
    Ok(())
}

fn listed(
    data: &Folder,
    config: Option<&Node>,
    package: &mut Package,
) -> Result<BTreeMap<u64, Subtask>> {
    let mut subtasks = BTreeMap::new();
    let mut taken = Taken::default();
    let list = |key| config.and_then(|config| config.get(key)).map(Node::items).unwrap_or_default();
    if !list("cases").is_empty() {
        let cases = taken.cases(data, list("cases"), package)?;
        return Ok([(1, Subtask { node: None, rule: "sum".into(), cases })].into());
    }
    for (index, node) in list("subtasks").into_iter().enumerate() {
        let known = ["id", "score", "type", "if", "time", "memory", "cases"];
        for entry in node.entries()?.filter(|entry| !known.contains(&&*entry.key)) {
            package.refuse(entry.unknown());
        }
        let id = node.get("id").map_or(Ok(index as f64 + 1.0), Node::number)? as u64;
        let rule = node.get("type").map_or(Ok("min"), Node::text)?.to_owned();
        let cases = node.get("cases").map(Node::items).unwrap_or_default();
        let cases = taken.cases(data, cases, package)?;
        if subtasks.insert(id, Subtask { node: Some(node), rule, cases }).is_some() {
            package.refuse(format!("two subtasks with the id {id}"));
        }
    }
    Ok(subtasks)
}

/// The cases so far. Subtasks may list the same files again.
#[derive(Default)]
struct Taken {
    by_files: HashMap<(String, Option<String>), String>,
    names: HashSet<String>,
}

impl Taken {
    fn cases(
        &mut self,
        data: &Folder,
        entries: Vec<Node>,
        package: &mut Package,
    ) -> Result<Vec<(String, Option<Node>)>> {
        let mut cases = Vec::new();
        for entry in entries {
            let known = ["id", "input", "output", "score", "time", "memory"];
            for value in entry.entries()?.filter(|value| !known.contains(&&*value.key)) {
                package.refuse(value.unknown());
            }
            let input =
                entry.get("input").with_context(|| format!("{}: no input", entry.place()))?;
            let output = entry.get("output").map(Node::text).transpose()?;
            let output = output.filter(|&name| name != "/dev/null");
            let name = self.name(data, input.text()?, output, package)?;
            cases.push((name, Some(entry)));
        }
        Ok(cases)
    }

    fn name(
        &mut self,
        data: &Folder,
        input: &str,
        output: Option<&str>,
        package: &mut Package,
    ) -> Result<String> {
        let files = (input.to_owned(), output.map(String::from));
        if let Some(name) = self.by_files.get(&files) {
            return Ok(name.clone());
        }
        let stem = input.strip_suffix(".in").or(input.strip_suffix(".txt")).unwrap_or(input);
        let name = unused(stem.trim_start_matches("./"), |name| self.names.contains(name));
        let input = data.file(input)?;
        package.cases.push(Case {
            name: name.clone(),
            input: Input::Stored(input.bytes.clone()),
            answer: output
                .map(|output| data.file(output))
                .transpose()?
                .map(|file| file.bytes.clone()),
            is_linked: input.is_linked,
        });
        self.names.insert(name.clone());
        self.by_files.insert(files, name.clone());
        Ok(name)
    }
}

/// `a2-3` is in subtask 2, which is all or nothing. Other cases add up in subtask 1.
fn sort_by_name(package: &Package, subtasks: &mut BTreeMap<u64, Subtask>) {
    let is_digit = |c: char| c.is_ascii_digit();
    for case in &package.cases {
        let id = case.name.rsplit_once(['-', '_']).and_then(|(before, number)| {
            let id = &before[before.trim_end_matches(is_digit).len()..];
            id.parse().ok().filter(|_| number.chars().all(is_digit))
        });
        let rule = if id.is_some() { "min" } else { "sum" }.into();
        let subtask =
            subtasks.entry(id.unwrap_or(1)).or_insert(Subtask { rule, ..Subtask::default() });
        subtask.cases.push((case.name.clone(), None));
    }
}

fn parts(id: u64, subtask: Subtask, points: f64, package: &mut Package) -> Result<Parts> {
    let name = format!("subtask{id}");
    let needs =
        subtask.node.as_ref().and_then(|node| node.get("if")).map(Node::words).transpose()?;
    let needs = needs.into_iter().flatten().map(|id| format!("subtask{id}")).collect();
    let stated =
        subtask.cases.iter().map(|(_, case)| score_of(case)).collect::<Result<Vec<_>>>()?;
    let cases: Vec<String> = subtask.cases.into_iter().map(|(name, _)| name).collect();
    let mut groups = Vec::new();
    if cases.is_empty() {
        package.refuse(format!("subtask {id}, which has no case"));
    } else if subtask.rule == "sum" {
        groups = groups::summed(&name, cases.into_iter().zip(shares(points, &stated)));
    } else if subtask.rule == "min" || subtask.rule == "max" && cases.len() == 1 {
        let least = stated.iter().map(|score| score.unwrap_or(points)).fold(points, f64::min);
        groups.push(groups::group(&name, least, GroupRule::Min, cases));
    } else {
        package.refuse(format!("subtask {id}, of type {}", escape(&subtask.rule)));
    }
    Ok(Parts { name, needs, groups })
}

/// To Hydro, a score of 0 is none.
fn score_of(node: &Option<Node>) -> Result<Option<f64>> {
    let score = node.as_ref().and_then(|node| node.get("score")).map(Node::number).transpose()?;
    Ok(score.filter(|&score| score > 0.0))
}

/// Those with no score share what is left in whole points, and the last get the remainder.
pub fn shares(total: f64, stated: &[Option<f64>]) -> Vec<f64> {
    let rest = (total - stated.iter().flatten().sum::<f64>()).max(0.0) as usize;
    let open = stated.iter().filter(|score| score.is_none()).count();
    let mut shared = (0..open).map(|index| rest / open + usize::from(index >= open - rest % open));
    let share = |score: &Option<f64>| score.or_else(|| Some(shared.next()? as f64));
    stated.iter().filter_map(share).collect()
}

/// A problem has one limit of each kind, so all its cases must agree.
pub fn the_limit(limits: &[u64], kind: &str, package: &mut Package) -> Option<u64> {
    if limits.iter().min() != limits.iter().max() {
        package.refuse(format!("cases with different {kind} limits"));
    }
    limits.first().copied()
}

/// `1s`, `1000ms`, `256m` or `256MB`, in the unit whose factor is 1.
fn amount(node: &Node, units: &[(&str, f64)]) -> Result<u64> {
    let text = node.text()?.to_ascii_lowercase();
    let text = text.strip_suffix("ib").or(text.strip_suffix('b')).unwrap_or(&text);
    let found = units.iter().find_map(|(unit, factor)| {
        let number = document::number(text.strip_suffix(unit)?)?;
        // A bare 1.5 is more likely seconds than milliseconds.
        (!unit.is_empty() || number.fract() == 0.0).then_some((number * factor).round() as u64)
    });
    found.ok_or_else(|| node.must_be("a number and its unit, such as 1s, 500ms or 256m"))
}
