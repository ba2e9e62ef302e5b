//! `generators/generators.yaml`, by which BAPCtools makes the secret cases that a repository
//! leaves out.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::constants::Constants;
use super::data::{Configs, is_under};
use super::{invocation, programs};
use crate::load::download::Folder;
use crate::load::package::sources::stem;
use crate::load::package::yaml::{self, Node};
use crate::load::package::{Case, Input, MOST_CASES, Package};

pub const FILE: &str = "generators/generators.yaml";

const CASE_KEYS: [&str; 7] = ["in", "ans", "generate", "copy", "count", "match", "yaml"];
const IDLE_KEYS: [&str; 6] = ["random_salt", "retries", "solution", "hint", "desc", "out"];

struct Walk<'a> {
    generators: Folder<'a>,
    constants: &'a Constants,
    configs: &'a mut Configs,
    package: &'a mut Package,
    /// For `include`: the cases that each key so far stands for.
    by_key: HashMap<String, Vec<Case>>,
    /// Each generator's path among the package's.
    taken: HashMap<String, String>,
    numbered: usize,
}

pub fn read(
    root: &Folder,
    constants: &Constants,
    configs: &mut Configs,
    package: &mut Package,
) -> Result<()> {
    let file = yaml::read(root, FILE)?;
    let by_key = [("sample".to_owned(), package.cases.clone())].into();
    let (generators, taken) = (root.join("generators"), HashMap::new());
    let mut walk = Walk { generators, constants, configs, package, by_key, taken, numbered: 0 };
    let salt = walk.settings(&file, "", "")?;
    if let Some(secret) = file.get("data").and_then(|data| data.get("secret")) {
        walk.folder(secret, "secret", &salt)?;
    }
    for content in package.generators.files.values_mut() {
        *content = constants.fill(content);
    }
    Ok(())
}

impl Walk<'_> {
    /// Takes what a folder or a case sets, and returns its salt for seeds.
    fn settings(&mut self, rule: &Node, name: &str, salt: &str) -> Result<String> {
        let config =
            ["test_group.yaml", "testdata.yaml", "yaml"].iter().find_map(|key| rule.get(key));
        if let Some(config) = config.filter(|_| !self.configs.0.contains_key(name)) {
            self.configs.add(name, config.clone(), self.package)?;
        }
        if let Some(solution) = rule.get("solution") {
            match solution.text()?.strip_prefix("/submissions/") {
                Some(own) if is_under(own, "accepted") => {
                    self.package.answer_makers.push(own.into())
                }
                _ => bail!(
                    "{}: answers from a program that is no accepted submission",
                    solution.place()
                ),
            }
        }
        Ok(rule.get("random_salt").map_or(Ok(salt), Node::text)?.to_owned())
    }

    fn folder(&mut self, rule: &Node, path: &str, salt: &str) -> Result<()> {
        let salt = self.settings(rule, path, salt)?;
        let mut children = Vec::new();
        for item in rule.get("data").map(Node::items).unwrap_or_default() {
            children.extend(item.entries()?.cloned());
        }
        let is_numbered = rule.get("data").is_some_and(|data| !data.is_map());
        let is_folder =
            |child: &Node| child.is_map() && CASE_KEYS.iter().all(|key| child.get(key).is_none());
        let width = children.iter().filter(|child| is_folder(child)).count().to_string().len();
        let mut folders = 0;
        for child in &children {
            let start = self.package.cases.len();
            if is_folder(child) {
                folders += 1;
                let number = is_numbered.then(|| format!("{folders:0width$}"));
                self.folder(child, &format!("{path}/{}", named(number, &child.key)), &salt)?;
            } else {
                self.cases(child, path, is_numbered, &salt)?;
            }
            self.by_key.insert(child.key.to_string(), self.package.cases[start..].to_vec());
        }
        for key in rule.get("include").map(Node::items).unwrap_or_default() {
            let cases = self.by_key.get(key.text()?).cloned();
            for case in
                cases.ok_or_else(|| key.must_be("the key of an earlier group or secret case"))?
            {
                let own = case.name.rsplit('/').next().unwrap_or_default();
                self.add(Case { name: format!("{path}/{own}"), is_linked: true, ..case })?;
            }
        }
        Ok(())
    }

    fn cases(&mut self, rule: &Node, path: &str, is_numbered: bool, salt: &str) -> Result<()> {
        for entry in rule.entries().into_iter().flatten() {
            if !CASE_KEYS.contains(&&*entry.key) && !IDLE_KEYS.contains(&&*entry.key) {
                self.package.refuse(entry.unknown());
            }
        }
        let counts = rule.get("count").map(invocation::counts).transpose()?;
        for count in counts.clone().unwrap_or(vec![1]) {
            self.numbered += usize::from(is_numbered);
            let number = is_numbered.then(|| format!("{:02}", self.numbered));
            let suffix = if counts.is_some() { format!("-{count}") } else { String::new() };
            let name = format!("{path}/{}{suffix}", named(number, &rule.key));
            let salt = self.settings(rule, &name, salt)?;
            let copy = rule.get("copy").map(Node::text).transpose()?;
            let half = |end: &str| match (rule.get(end), copy) {
                (Some(text), _) => self.generators.download.keep_text(text.text()?).map(Some),
                (None, Some(copy)) => self.generators.optional(&format!("{copy}.{end}")),
                (None, None) => Ok(None),
            };
            let (input, answer) = (half("in")?, half("ans")?);
            let input = match input {
                Some(input) => Input::Stored(input),
                None => self.generated(rule.get("generate").unwrap_or(rule), count, &salt)?,
            };
            self.add(Case { name, input, answer, is_linked: false })?;
        }
        Ok(())
    }

    fn generated(&mut self, command: &Node, count: i64, salt: &str) -> Result<Input> {
        let text = self.constants.fill(command.text()?.as_bytes());
        let made = invocation::read(&String::from_utf8_lossy(&text), count, salt);
        let mut made = made.with_context(|| format!("{}: this is no command", command.place()))?;
        let (name, place) = (made.generator, command.place());
        if !self.taken.contains_key(&name) {
            let is_there = self.generators.has(&name) || self.generators.has_folder(&name);
            ensure!(is_there, "{place}: a generator that is no file or folder in generators/");
            let has_scripts = programs::has_scripts(&self.generators, &name);
            ensure!(!has_scripts, "{place}: a generator with build or run scripts of its own");
            let path =
                programs::take(&self.generators, &name, stem(&name), &mut self.package.generators)?;
            self.taken.insert(name.clone(), path);
        }
        made.generator = self.taken[&name].clone();
        Ok(Input::Generated(made))
    }

    fn add(&mut self, case: Case) -> Result<()> {
        let has_room = self.package.cases.len() < MOST_CASES;
        ensure!(has_room, "{FILE} has too many cases; the limit is {MOST_CASES}");
        self.package.cases.push(case);
        Ok(())
    }
}

fn named(number: Option<String>, key: &str) -> String {
    match number {
        Some(number) if key.is_empty() => number,
        Some(number) => format!("{number}-{key}"),
        None => key.to_owned(),
    }
}
