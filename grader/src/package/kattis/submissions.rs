//! A Kattis package's submissions: what each must get, and which of its runs bound the time limit.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use glob::{MatchOptions, Pattern};

use super::Metadata;
use super::programs::{list, take};
use crate::model::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};
use crate::model::{CRASHES, Expectation, Score, Submission};
use crate::package::sources::stem;
use crate::package::{Folder, Node, Package, Timed, document};

const RULES_FILE: &str = "submissions.yaml";
const IDLE_KEYS: [&str; 5] = ["language", "entrypoint", "authors", "model_solution", "message"];
const MAX_ALTERNATIVES: usize = 1000;

/// One top key of `submissions.yaml`, such as `wrong_answer/*: {sample: {permitted: [AC]}}`.
struct Rule {
    key: String,
    submissions: Glob,
    of_all_cases: Expectation,
    of_some_cases: Vec<Expectation>,
    /// The cases on which this rule makes its submissions bound the time limit.
    timed: Vec<String>,
    /// The cases on which no rule may.
    untimed: Vec<String>,
    entry_point: Option<String>,
}

pub fn read(root: &Folder, metadata: &Metadata, package: &mut Package) -> Result<()> {
    let all = root.join("submissions");
    let all_cases: Vec<_> = package.cases.iter().map(|case| case.name.clone()).collect();
    let mut all_rules = Vec::new();
    for entry in document::read_yaml(&all, RULES_FILE)?.entries()? {
        all_rules.push(read_rule(entry, &all_cases, package)?);
    }
    for kind in all.children().into_iter().filter(|name| !all.has(name)) {
        let folder = all.join(kind);
        for name in list(&folder) {
            let path = format!("{kind}/{name}");
            let rules = Vec::from_iter(all_rules.iter().filter(|it| it.submissions.matches(&path)));
            let mut usual = of_folder(kind, metadata, package);
            let mut expectations = with_rules(usual.clone(), kind, &rules);
            if let Some(verdict) = expected_results(&folder, name, package)? {
                usual = Some(Expectation { verdict, ..Expectation::default() });
                expectations = Vec::from_iter(usual.clone());
            }
            if expectations.is_empty() {
                package.leave(path, "a submission of which nothing is expected");
                continue;
            }
            let must_pass = expectations.iter().any(asks_for_every_case);
            let path = take_submission(&folder, kind, name, &rules, package)?;
            let submission = Submission { expectations, ..Submission::at(&path) };

            // In the legacy version only accepted submissions bound the time limit. In 2025-09
            // each does, on the cases where it must not get TLE.
            let usual_counts = usual.is_some_and(|usual| {
                asks_for_every_case(&usual) || !metadata.is_legacy && forbids_tle(&usual.allowed)
            });
            let cases = timed_cases(if usual_counts { &all_cases } else { &[] }, kind, &rules);
            if let Some(timing) = &mut package.timing
                && !cases.is_empty()
            {
                timing.solutions.push(Timed { name: submission.name.clone(), cases, must_pass });
            }
            // After a dialogue or a pass, an answer is for the validator, and no solution prints it.
            if must_pass && !metadata.is_interactive && !metadata.is_multi_pass {
                package.answer_makers.push(submission.name.clone());
            }
            package.submissions.push(submission);
        }
    }
    Ok(())
}

/// Returns its path among the package's programs.
fn take_submission(
    folder: &Folder,
    kind: &str,
    name: &str,
    rules: &[&Rule],
    package: &mut Package,
) -> Result<String> {
    let own_name = if folder.has(name) { stem(name) } else { name };
    let path =
        take(folder, name, &format!("submissions/{kind}/{own_name}"), &mut package.programs)?;
    if let Some(start) = rules.iter().find_map(|rule| rule.entry_point.as_ref())
        && start.ends_with(".py")
        && let Some(source) = package.programs.files.get(&format!("{path}/{start}"))
    {
        package.programs.insert(&format!("{path}/__main__.py"), source.clone())?;
    }
    Ok(path)
}

fn asks_for_every_case(expected: &Expectation) -> bool {
    let only_passes = |verdicts: &[Verdict]| {
        !verdicts.is_empty() && verdicts.iter().all(|verdict| matches!(verdict, Ac | Pc))
    };
    expected.cases.is_empty() && (only_passes(&expected.allowed) || only_passes(&expected.verdict))
}

fn forbids_tle(permitted: &[Verdict]) -> bool {
    !permitted.is_empty() && !permitted.contains(&Tle)
}

/// DOMjudge lets a source list the verdicts that it may get.
fn expected_results(
    folder: &Folder,
    name: &str,
    package: &mut Package,
) -> Result<Option<Vec<Verdict>>> {
    if !folder.has(name) {
        return Ok(None);
    }
    let source = package.programs.read(folder, name)?;
    let source = String::from_utf8_lossy(&source);
    let Some((_, rest)) = source.split_once("@EXPECTED_RESULTS@:") else { return Ok(None) };
    let mut verdicts = Vec::new();
    for word in rest.lines().next().unwrap_or_default().split([',', ' ']) {
        verdicts.extend_from_slice(match &*word.trim().to_ascii_uppercase().replace('_', "-") {
            "CORRECT" | "ACCEPTED" => &[Ac, Pc],
            "WRONG-ANSWER" | "NO-OUTPUT" => &[Wa],
            "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => &[Tle],
            "RUN-ERROR" | "RUN-TIME-ERROR" => &[Re, Mle],
            "OUTPUT-LIMIT" => &[Ole],
            _ => &[],
        });
    }
    Ok(Some(verdicts).filter(|verdicts| !verdicts.is_empty()))
}

/// What a folder's name asks for in this package.
fn of_folder(kind: &str, metadata: &Metadata, package: &Package) -> Option<Expectation> {
    let usual = Expectation::of_folder(kind)?;
    let only = |failures: &[Verdict]| [&[Ac, Pc], failures].concat();
    let allowed = match kind {
        // To Kattis, a case with less than full marks is accepted.
        "accepted" if package.settings.checker_score.is_some() => only(&[]),
        // There the folder names the verdict of the whole, and other groups may fail otherwise.
        "wrong_answer" | "time_limit_exceeded" if metadata.is_legacy && metadata.is_scored => {
            vec![]
        }
        "time_limit_exceeded" | "run_time_error" if !metadata.is_legacy => only(&usual.required),
        _ => return Some(usual),
    };
    Some(Expectation { allowed, ..usual })
}

/// A rule whose key is the folder's own name replaces what the folder asks. Any other adds to it.
fn with_rules(mut by_folder: Option<Expectation>, kind: &str, rules: &[&Rule]) -> Vec<Expectation> {
    let mut more = Vec::new();
    for rule in rules {
        let stated = rule.of_all_cases.clone();
        if rule.key == kind {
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
        more.extend_from_slice(&rule.of_some_cases);
    }
    by_folder.into_iter().chain(more).collect()
}

/// The cases on which a submission bounds the time limit, given those on which its folder does.
fn timed_cases(by_folder: &[String], kind: &str, rules: &[&Rule]) -> Vec<String> {
    let mut cases: HashSet<_> = rules.iter().flat_map(|rule| &rule.timed).collect();
    let is_replaced = rules.iter().any(|it| it.key == kind && !it.of_all_cases.allowed.is_empty());
    if !is_replaced {
        cases.extend(by_folder);
    }
    for case in rules.iter().flat_map(|rule| &rule.untimed) {
        cases.remove(case);
    }
    cases.into_iter().cloned().collect()
}

fn read_rule(entry: &Node, all_cases: &[String], package: &mut Package) -> Result<Rule> {
    let mut rule = Rule {
        key: entry.key.to_string(),
        submissions: Glob::new(entry)?,
        of_all_cases: expectation(entry, package)?,
        of_some_cases: Vec::new(),
        timed: Vec::new(),
        untimed: Vec::new(),
        entry_point: entry.text_in("entrypoint")?.map(String::from),
    };
    read_timing(entry, all_cases, &mut rule)?;
    let is_part = |value: &&Node| value.is_map() && !IDLE_KEYS.contains(&&*value.key);
    for part in entry.entries()?.filter(is_part) {
        let glob = Glob::new(part)?;
        let cases: Vec<_> = all_cases.iter().filter(|name| glob.matches(name)).cloned().collect();
        read_timing(part, &cases, &mut rule)?;
        let mut stated = Expectation { cases, ..expectation(part, package)? };
        stated.group = stated.score.map(|_| part.key.to_string()).filter(|name| name != "secret");
        let asks = stated.score.is_some() || stated.allowed.len() + stated.required.len() > 0;
        if asks && !stated.cases.is_empty() {
            rule.of_some_cases.push(stated);
        }
    }
    Ok(rule)
}

fn read_timing(node: &Node, cases: &[String], rule: &mut Rule) -> Result<()> {
    let permitted = node.get("permitted").map(verdicts).transpose()?.unwrap_or_default();
    let stated = node.text_in("use_for_time_limit")?.unwrap_or("true");
    match &*stated.to_ascii_lowercase() {
        "lower" => rule.timed.extend_from_slice(cases),
        "true" if forbids_tle(&permitted) => rule.timed.extend_from_slice(cases),
        // Beside `permitted` it speaks of that rule alone. By itself it can only mean the others.
        "false" if permitted.is_empty() => rule.untimed.extend_from_slice(cases),
        "true" | "false" | "upper" => {}
        _ => bail!("{}: use_for_time_limit must be true, false, lower or upper", node.place()),
    }
    Ok(())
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
