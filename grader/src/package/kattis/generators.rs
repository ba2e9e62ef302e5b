//! `generators/generators.yaml`, by which BAPCtools makes the cases that a repository
//! leaves out.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};

use super::constants::Constants;
use super::data::{Configs, has_secret, is_under};
use super::generator_programs::Programs;
use super::invocation;
use crate::package::files::Folder;
use crate::package::yaml::{self, Node};
use crate::package::{Case, Generated, Input, MAX_CASES, Package};

pub const FILE: &str = "generators/generators.yaml";

const CASE_KEYS: [&str; 7] = ["in", "ans", "generate", "copy", "count", "match", "yaml"];
const IDLE_KEYS: &str = "random_salt retries solution hint desc out interaction in.statement \
    ans.statement in.download ans.download";

struct Walk<'a> {
    programs: Programs<'a>,
    constants: &'a Constants,
    configs: &'a mut Configs,
    package: &'a mut Package,
    stored: HashMap<String, Case>,
    /// Every case that the file has listed so far, and those that each key stands for.
    listed: Vec<Case>,
    by_key: HashMap<String, Vec<Case>>,
    numbered: usize,
}

/// What a folder hands down to all that it holds.
#[derive(Clone, Default)]
struct Inherited {
    /// For seeds.
    salt: String,
    /// The generator that makes answers, where no accepted submission does.
    solution: Option<String>,
}

/// Whether the file lists cases that are not stored. A package that BAPCtools has built holds them
/// all, and may lack the generators.
pub fn lists_more(root: &Folder, constants: &Constants, package: &mut Package) -> bool {
    if !root.has(FILE) {
        return false;
    }
    let mut listed = Package::default();
    let trial = read(root, constants, &mut Configs(BTreeMap::new()), &mut listed);
    let stored: HashSet<_> = package.cases.iter().map(|case| unpadded(&case.name)).collect();
    // A case that is only included again may have been stored just once.
    let is_missing = |case: &Case| !case.is_linked && !stored.contains(&unpadded(&case.name));
    let has_more = !has_secret(package)
        || listed.cases.len() > package.cases.len()
        || listed.cases.iter().any(is_missing);
    if let (Err(error), false) = (trial, has_more) {
        let note = format!("only the stored cases are taken, and more may be listed: {error:#}");
        package.notes.push(note);
    }
    has_more
}

/// BAPCtools pads the number in a name to the width of the largest.
fn unpadded(name: &str) -> String {
    name.split('/').map(|part| part.trim_start_matches('0')).collect::<Vec<_>>().join("/")
}

pub fn read(
    root: &Folder,
    constants: &Constants,
    configs: &mut Configs,
    package: &mut Package,
) -> Result<()> {
    let file = yaml::read(root, FILE)?;
    let mut samples = package.cases.clone();
    samples.retain(|case| is_under(&case.name, "sample"));
    let mut walk = Walk {
        programs: Programs::new(root, file.get("generators")),
        constants,
        configs,
        stored: package.cases.iter().map(|case| (unpadded(&case.name), case.clone())).collect(),
        package,
        listed: Vec::new(),
        by_key: HashMap::new(),
        numbered: 0,
    };
    let inherited = walk.settings(&file, "", &Inherited::default())?;
    let part = |name| file.get("data").and_then(|data| data.get(name));
    if let Some(sample) = part("sample") {
        walk.folder(sample, "sample", &inherited)?;
        if !walk.listed.is_empty() {
            samples = walk.listed.clone();
        }
        walk.numbered = 0;
    }
    walk.by_key.insert("sample".into(), samples);
    if let Some(secret) = part("secret") {
        walk.folder(secret, "secret", &inherited)?;
    }
    for content in package.generators.files.values_mut() {
        *content = constants.fill(content);
    }
    Ok(())
}

impl Walk<'_> {
    /// Takes what a folder or a case sets.
    fn settings(&mut self, rule: &Node, name: &str, above: &Inherited) -> Result<Inherited> {
        let config =
            ["test_group.yaml", "testdata.yaml", "yaml"].iter().find_map(|key| rule.get(key));
        if let Some(config) = config.filter(|_| !self.configs.0.contains_key(name)) {
            self.configs.add(name, config.clone(), self.package)?;
        }
        let mut own = above.clone();
        if let Some(salt) = rule.get("random_salt") {
            own.salt = salt.text()?.to_owned();
        }
        if let Some(solution) = rule.get("solution") {
            own.solution = self.solution(solution)?;
        }
        Ok(own)
    }

    fn solution(&mut self, solution: &Node) -> Result<Option<String>> {
        let (path, place) = (solution.text()?, solution.place());
        if let Some(name) = path.strip_prefix("/generators/") {
            let taken = self.programs.take(name, &mut self.package.generators);
            return taken.map(Some).context(place);
        }
        let submission = path.strip_prefix("/submissions/").filter(|it| is_under(it, "accepted"));
        let Some(submission) = submission else {
            bail!("{place}: answers from a program that is no accepted submission");
        };
        self.package.answer_makers.push(submission.into());
        Ok(None)
    }

    fn folder(&mut self, rule: &Node, path: &str, above: &Inherited) -> Result<()> {
        let inherited = self.settings(rule, path, above)?;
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
            let start = self.listed.len();
            if is_folder(child) {
                folders += 1;
                let number = is_numbered.then(|| format!("{folders:0width$}"));
                self.folder(child, &format!("{path}/{}", named(number, &child.key)), &inherited)?;
            } else {
                self.cases(child, path, is_numbered, &inherited)?;
            }
            self.by_key.insert(child.key.to_string(), self.listed[start..].to_vec());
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

    fn cases(
        &mut self,
        rule: &Node,
        path: &str,
        is_numbered: bool,
        above: &Inherited,
    ) -> Result<()> {
        for entry in rule.entries().into_iter().flatten() {
            let mut known = CASE_KEYS.into_iter().chain(IDLE_KEYS.split(' '));
            if !known.any(|key| *key == *entry.key) {
                self.package.refuse(entry.unknown());
            }
        }
        let counts = rule.get("count").map(invocation::counts).transpose()?;
        for count in counts.clone().unwrap_or(vec![1]) {
            self.numbered += usize::from(is_numbered);
            let number = is_numbered.then(|| format!("{:02}", self.numbered));
            let suffix = if counts.is_some() { format!("-{count}") } else { String::new() };
            let name = format!("{path}/{}{suffix}", named(number, &rule.key));
            let inherited = self.settings(rule, &name, above)?;
            let copy = rule.get("copy").map(Node::text).transpose()?;
            let half = |end: &str| match (rule.get(end), copy) {
                (Some(text), _) => self.programs.folder.download.keep_text(text.text()?).map(Some),
                (None, Some(copy)) => self.programs.folder.optional(&format!("{copy}.{end}")),
                (None, None) => Ok(None),
            };
            let (input, answer) = (half("in")?, half("ans")?);
            let input = match input {
                Some(_) if answer.is_none() && inherited.solution.is_some() => {
                    bail!("{}: a stored input whose answer a generator makes", rule.place())
                }
                Some(input) => Input::Stored(input),
                None => self.generated(rule.get("generate").unwrap_or(rule), count, &inherited)?,
            };
            self.add(Case { name, input, answer, is_linked: false })?;
        }
        Ok(())
    }

    fn generated(&mut self, command: &Node, count: i64, inherited: &Inherited) -> Result<Input> {
        let text = self.constants.fill(command.text()?.as_bytes());
        let made = invocation::read(&String::from_utf8_lossy(&text), count, &inherited.salt);
        let made = made.with_context(|| format!("{}: this is no command", command.place()))?;
        let generator = self.programs.take(&made.generator, &mut self.package.generators);
        let generator = generator.with_context(|| command.place())?;
        Ok(Input::Generated(Generated { generator, solution: inherited.solution.clone(), ..made }))
    }

    fn add(&mut self, case: Case) -> Result<()> {
        let has_room = self.package.cases.len() < MAX_CASES;
        ensure!(has_room, "{FILE} has too many cases; the limit is {MAX_CASES}");
        if let Some(stored) = self.stored.get(&unpadded(&case.name)) {
            self.listed.push(stored.clone());
        } else {
            self.listed.push(case.clone());
            self.package.cases.push(case);
        }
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
