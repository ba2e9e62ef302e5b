//! What a submission must get, by its folder and by `submissions.yaml`.

use anyhow::{Result, bail, ensure};
use glob::{MatchOptions, Pattern};

use super::problem::Problem;
use crate::model::Verdict::{self, Ac, Pc, Tle, Wa};
use crate::model::{CRASHES, Expectation, Score};
use crate::package::Package;
use crate::package::files::Folder;
use crate::package::yaml::{self, Node};

const FILE: &str = "submissions.yaml";
const IDLE_KEYS: [&str; 5] = ["language", "entrypoint", "authors", "model_solution", "message"];
const MAX_ALTERNATIVES: usize = 1000;

pub struct Rules {
    is_legacy: bool,
    is_scored: bool,
    /// To Kattis, a case with less than full marks is accepted.
    has_partial_credit: bool,
    entries: Vec<Entry>,
}

struct Entry {
    key: String,
    submissions: Glob,
    of_all_cases: Expectation,
    of_some_cases: Vec<Expectation>,
    may_time: bool,
    entry_point: Option<String>,
}

impl Rules {
    pub fn read(submissions: &Folder, problem: &Problem, package: &mut Package) -> Result<Self> {
        let mut rules = Self {
            is_legacy: problem.is_legacy,
            is_scored: problem.is_scored,
            has_partial_credit: package.settings.checker_score.is_some(),
            entries: Vec::new(),
        };
        if submissions.has(FILE) {
            for entry in yaml::read(submissions, FILE)?.entries()? {
                rules.entries.push(read_entry(entry, package)?);
            }
        }
        Ok(rules)
    }

    pub fn of(&self, folder: &str, name: &str) -> Vec<Expectation> {
        let mut by_folder = self.of_folder(folder);
        let mut more = Vec::new();
        for entry in self.matching(folder, name) {
            let stated = entry.of_all_cases.clone();
            // A folder's own name as the key replaces what the folder asks; a pattern adds to it.
            if entry.key == folder {
                let usual = by_folder.unwrap_or_default();
                let or = |stated: Vec<_>, usual| if stated.is_empty() { usual } else { stated };
                by_folder = Some(Expectation {
                    allowed: or(stated.allowed, usual.allowed),
                    required: or(stated.required, usual.required),
                    score: stated.score.or(usual.score),
                    ..usual
                });
            } else if stated != Expectation::default() {
                more.push(stated);
            }
            more.extend_from_slice(&entry.of_some_cases);
        }
        by_folder.into_iter().chain(more).collect()
    }

    pub fn may_time(&self, folder: &str, name: &str) -> bool {
        self.matching(folder, name).all(|entry| entry.may_time)
    }

    pub fn entry_point(&self, folder: &str, name: &str) -> Option<&str> {
        self.matching(folder, name).find_map(|entry| entry.entry_point.as_deref())
    }

    fn matching(&self, folder: &str, name: &str) -> impl Iterator<Item = &Entry> {
        let path = format!("{folder}/{name}");
        self.entries.iter().filter(move |entry| entry.submissions.matches(&path))
    }

    fn of_folder(&self, folder: &str) -> Option<Expectation> {
        let usual = Expectation::of_folder(folder)?;
        let only = |failures: &[Verdict]| [&[Ac, Pc], failures].concat();
        let allowed = match folder {
            "accepted" if self.has_partial_credit => only(&[]),
            // There the folder names the verdict of the whole, and other groups may fail otherwise.
            "wrong_answer" | "time_limit_exceeded" if self.is_legacy && self.is_scored => {
                Vec::new()
            }
            "time_limit_exceeded" | "run_time_error" if !self.is_legacy => only(&usual.required),
            _ => return Some(usual),
        };
        Some(Expectation { allowed, ..usual })
    }
}

fn read_entry(entry: &Node, package: &mut Package) -> Result<Entry> {
    let mut of_some_cases = Vec::new();
    let is_part = |value: &&Node| value.is_map() && !IDLE_KEYS.contains(&&*value.key);
    for part in entry.entries()?.filter(is_part) {
        let glob = Glob::new(part)?;
        let names = package.cases.iter().map(|case| &case.name);
        let cases: Vec<String> = names.filter(|name| glob.matches(name)).cloned().collect();
        let mut stated = Expectation { cases, ..expectation(part, package)? };
        stated.group = stated.score.map(|_| part.key.to_string()).filter(|name| name != "secret");
        let asks = stated.score.is_some() || stated.allowed.len() + stated.required.len() > 0;
        if asks && !stated.cases.is_empty() {
            of_some_cases.push(stated);
        }
    }
    let use_for_time_limit = entry.get("use_for_time_limit").map(Node::text).transpose()?;
    Ok(Entry {
        key: entry.key.to_string(),
        submissions: Glob::new(entry)?,
        of_all_cases: expectation(entry, package)?,
        of_some_cases,
        entry_point: entry.get("entrypoint").map(Node::text).transpose()?.map(String::from),
        may_time: !use_for_time_limit.is_some_and(|word| word.eq_ignore_ascii_case("false")),
    })
}

fn expectation(rule: &Node, package: &mut Package) -> Result<Expectation> {
    let mut expectation = Expectation::default();
    for value in rule.entries()? {
        match &*value.key {
            "permitted" => expectation.allowed = verdicts(value)?,
            "required" => expectation.required = verdicts(value)?,
            "score" => {
                let ends = value.items().iter().map(Node::number).collect::<Result<Vec<_>>>()?;
                expectation.score = Some(match ends[..] {
                    [exact] => Score::Between(exact, exact),
                    [least, most] => Score::Between(least, most),
                    _ => bail!(value.must_be("a number, or a list of two")),
                });
            }
            "message" => package.leave(value.place(), "a message that a submission must get"),
            key if IDLE_KEYS.contains(&key) || key == "use_for_time_limit" || value.is_map() => {}
            _ => package.refuse(value.unknown()),
        }
    }
    Ok(expectation)
}

fn verdicts(list: &Node) -> Result<Vec<Verdict>> {
    let mut verdicts = Vec::new();
    for word in list.words()? {
        verdicts.extend_from_slice(match word.as_str() {
            "AC" => &[Ac, Pc],
            "WA" => &[Wa],
            "TLE" => &[Tle],
            "RTE" => &CRASHES,
            _ => bail!(list.must_be("a list of AC, WA, TLE and RTE")),
        });
    }
    Ok(verdicts)
}

/// A key with `*` and `{a,b}` in it.
struct Glob(Vec<Pattern>);

impl Glob {
    fn new(entry: &Node) -> Result<Self> {
        let (mut pending, mut patterns) = (vec![entry.key.to_string()], Vec::new());
        while let Some(text) = pending.pop() {
            let innermost = text.split_once('}').and_then(|(head, after)| {
                head.rsplit_once('{').map(|(before, choices)| (before, choices, after))
            });
            match innermost {
                Some((before, choices, after)) => pending.extend(
                    choices.split(',').map(|choice| format!("{before}{}{after}", choice.trim())),
                ),
                None => {
                    let literals: Vec<_> = text.split('*').map(Pattern::escape).collect();
                    let pattern = Pattern::new(&literals.join("*"));
                    patterns.push(pattern.map_err(|_| entry.must_be("a pattern without **"))?);
                }
            }
            let is_small = pending.len() + patterns.len() <= MAX_ALTERNATIVES && text.len() <= 1000;
            ensure!(is_small, "{}: this pattern stands for too many names", entry.place());
        }
        Ok(Self(patterns))
    }

    /// A path matches if a folder above it does.
    fn matches(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let mut starts = path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([path]);
        starts.any(|start| self.0.iter().any(|pattern| pattern.matches_with(start, options)))
    }
}
