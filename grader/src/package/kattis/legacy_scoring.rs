//! Scores in the legacy version, where every folder combines its children's results. The folders
//! that add up become lists of groups, and any other becomes one group.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use super::data::{Configs, parent};
use super::problem::Problem;
use crate::base::text::escape;
use crate::model::{CheckerScore, Group, GroupRule};
use crate::package::groups::{self, MAX_DEPENDENT};
use crate::package::yaml::Node;
use crate::package::{Package, document};

struct Tree<'a> {
    configs: &'a Configs,
    /// The cases and folders in each folder, in the order in which Kattis judges them.
    children: BTreeMap<&'a str, BTreeSet<&'a str>>,
    validator_gives_score: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Combine {
    #[default]
    Sum,
    Mean,
    Least,
    Most,
}

#[derive(Default)]
struct Flags {
    combine: Combine,
    ignores_sample: bool,
    /// Whether the folder can be accepted though a case in it is not.
    is_lenient: bool,
    stops_at_failure: bool,
}

pub fn read(problem: &Problem, configs: &Configs, package: &mut Package) -> Result<()> {
    let mut children = BTreeMap::<_, BTreeSet<_>>::new();
    for case in &package.cases {
        let mut name = case.name.as_str();
        ensure!(name.matches('/').count() <= document::DEEPEST, "data/ is nested too deeply");
        while !name.is_empty() && children.entry(parent(name)).or_default().insert(name) {
            name = parent(name);
        }
    }
    if children.is_empty() {
        return Ok(());
    }
    let validator_gives_score = problem.validator_gives_score;
    let tree = Tree { configs, children, validator_gives_score };
    let mut groups = tree.groups("")?;
    if validator_gives_score {
        // A group that states no range of its own inherits one that is meant for all together.
        let total: f64 = groups.iter().map(|group| group.points).sum();
        let fits =
            ["", "secret"].iter().all(|top| tree.most(top).ok().is_none_or(|it| total <= it));
        ensure!(fits, "data/: groups with no maximum of their own");
        if groups.iter().any(|group| group.rule == GroupRule::Sum) {
            let note = "the package does not say what each case is worth: they share their \
                        group's range equally";
            package.notes.push(note.into());
        }
    }
    // Samples that count for nothing are judged all the same.
    let needed: BTreeSet<String> = groups.iter().flat_map(|group| group.needs.clone()).collect();
    groups.retain(|group| {
        group.points > 0.0 || !group.name.starts_with("sample") || needed.contains(&group.name)
    });
    package.settings.groups = groups;
    package.settings.checker_score = validator_gives_score.then_some(CheckerScore::Points);
    Ok(())
}

impl Tree<'_> {
    fn groups(&self, folder: &str) -> Result<Vec<Group>> {
        let (flags, children) = (self.flags(folder)?, &self.children[folder]);
        let is_flat = children.iter().all(|child| !self.children.contains_key(child));
        let counted =
            children.iter().filter(|&&child| !(flags.ignores_sample && child == "sample"));
        let is_single = counted.count() == 1;
        let rule = match flags.combine {
            _ if is_single && is_flat => GroupRule::Min,
            _ if is_single => return self.added_up(folder, &flags),
            Combine::Least => GroupRule::Min,
            Combine::Sum if is_flat && !flags.stops_at_failure => GroupRule::Sum,
            Combine::Sum => return self.added_up(folder, &flags),
            Combine::Mean if is_flat && !flags.stops_at_failure && !self.validator_gives_score => {
                let cases = children.iter().map(|&case| case.to_owned()).collect();
                return Ok(vec![groups::group(
                    folder,
                    self.accept_score(folder)?,
                    GroupRule::Sum,
                    cases,
                )]);
            }
            Combine::Mean => {
                bail!("data/{folder}: avg, over groups, scores or a list that is cut short")
            }
            Combine::Most => bail!("data/{folder}: a score that is the most of its parts"),
        };
        let cases = self.cases_of_least(folder)?;
        let points = match rule {
            _ if self.validator_gives_score => self.most(folder)?,
            GroupRule::Min => self.accept_score(folder)?,
            GroupRule::Sum => self.accept_score(folder)? * cases.len() as f64,
        };
        Ok(vec![groups::group(folder, points, rule, cases)])
    }

    /// Where judging stops at the first failure, each child needs the one before it.
    fn added_up(&self, folder: &str, flags: &Flags) -> Result<Vec<Group>> {
        let mut all: Vec<Group> = Vec::new();
        let mut previous: Vec<String> = Vec::new();
        let mut is_after_lenient = false;
        for &child in &self.children[folder] {
            let is_folder = self.children.contains_key(child);
            let mut own = if is_folder {
                self.groups(child)?
            } else {
                ensure!(!self.validator_gives_score, "data/{child}: a score with no maximum");
                vec![groups::group(
                    child,
                    self.accept_score(folder)?,
                    GroupRule::Min,
                    vec![child.into()],
                )]
            };
            if flags.ignores_sample && child == "sample" {
                let cases = own.iter().flat_map(groups::cases_of).cloned().collect();
                own = vec![groups::group(child, 0.0, GroupRule::Min, cases)];
            }
            if flags.stops_at_failure && !all.is_empty() {
                let is_exact = !is_after_lenient && !self.validator_gives_score;
                ensure!(
                    is_exact && all.len() <= MAX_DEPENDENT,
                    "data/{folder}: on_reject: break, after partial results or over {MAX_DEPENDENT} parts"
                );
                for group in &mut own {
                    group.needs.extend_from_slice(&previous);
                }
            }
            is_after_lenient |=
                is_folder && own.iter().any(|g| g.points > 0.0) && self.flags(child)?.is_lenient;
            previous = own.iter().map(|group| group.name.clone()).collect();
            all.extend(own);
        }
        Ok(all)
    }

    /// All the cases below a folder, if the least of their scores is the least of its children's.
    fn cases_of_least(&self, folder: &str) -> Result<Vec<String>> {
        let mut cases = Vec::new();
        for &child in &self.children[folder] {
            if !self.children.contains_key(child) {
                cases.push(child.to_owned());
                continue;
            }
            let is_alike = self.flags(child)?.combine == Combine::Least
                && self.accept_score(child)? == self.accept_score(folder)?;
            ensure!(is_alike, "data/{folder}: a score that is the least of its groups' scores");
            cases.extend(self.cases_of_least(child)?);
        }
        Ok(cases)
    }

    fn flags(&self, folder: &str) -> Result<Flags> {
        let mut flags = Flags { stops_at_failure: true, ..Flags::default() };
        if let Some(on_reject) = self.configs.inherited(folder, &["on_reject"]) {
            flags.stops_at_failure = on_reject.text()? == "break";
            let is_known = flags.stops_at_failure || on_reject.text()? == "continue";
            ensure!(is_known, on_reject.must_be("break or continue"));
        }
        if let Some(score) = self.configs.inherited(folder, &["reject_score"]) {
            let is_zero = score.number().is_ok_and(|score| score == 0.0);
            ensure!(is_zero, "{}: reject_score, points for a failed case", score.place());
        }
        let Some(words) = self.configs.inherited(folder, &["grader_flags"]) else {
            return Ok(flags);
        };
        for word in words.words()? {
            match word.as_str() {
                "sum" => flags.combine = Combine::Sum,
                "avg" => flags.combine = Combine::Mean,
                "min" => flags.combine = Combine::Least,
                "max" => flags.combine = Combine::Most,
                "ignore_sample" => flags.ignores_sample = folder.is_empty(),
                "always_accept" | "accept_if_any_accepted" => flags.is_lenient = true,
                "worst_error" | "first_error" | "no_errors" => {}
                _ => bail!("{}: the unknown grader flag {}", words.place(), escape(word)),
            }
        }
        Ok(flags)
    }

    fn accept_score(&self, folder: &str) -> Result<f64> {
        self.configs.inherited(folder, &["accept_score"]).map_or(Ok(1.0), Node::number)
    }

    /// The top of the folder's `range`.
    fn most(&self, folder: &str) -> Result<f64> {
        let range = self.configs.inherited(folder, &["range"]).map(Node::words).transpose()?;
        match range.and_then(|ends| document::number(ends.get(1)?)) {
            Some(most) => Ok(most),
            None => bail!("data/{folder}: a score with no maximum"),
        }
    }
}
