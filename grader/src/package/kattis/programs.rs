//! A Kattis package's programs: validators, included files, and submissions with what each must
//! get. A program is a file or a folder.

use anyhow::{Result, bail, ensure};
use glob::{MatchOptions, Pattern};

use super::Metadata;
use crate::model::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};
use crate::model::{CRASHES, Expectation, Score, Submission};
use crate::package::description::Package;
use crate::package::document::{self, Node};
use crate::package::files::Folder;
use crate::package::sources::{self, ProgramFiles, stem};

const RULES_FILE: &str = "submissions.yaml";
const IDLE_KEYS: [&str; 5] = ["language", "entrypoint", "authors", "model_solution", "message"];
const MAX_ALTERNATIVES: usize = 1000;

/// What the grader runs with no set-up.
const BUILT_IN: [&str; 6] = ["c", "cpp", "cc", "cxx", "py", "rs"];
/// Compilers leave these in a program's folder.
const BINARIES: [&str; 5] = [".exe", ".bin", ".o", ".class", ".pyc"];

/// `to` has no extension. Returns the program's path.
pub fn take(from: &Folder, name: &str, to: &str, sources: &mut ProgramFiles) -> Result<String> {
    if from.has(name) {
        return sources.take(from, name, to, &[]);
    }
    let folder = innermost(from.join(name));
    for (path, _) in folder.files()? {
        if !BINARIES.iter().any(|end| path.ends_with(end)) {
            let content = sources.read(&folder, path)?;
            sources.insert(&format!("{to}/{path}"), content)?;
        }
    }
    Ok(to.to_owned())
}

/// A folder that holds nothing but another folder stands for that one.
fn innermost(folder: Folder) -> Folder {
    match Vec::from_iter(folder.children())[..] {
        [only] if !folder.has(only) => folder.join(only),
        _ => folder,
    }
}

fn has_scripts(from: &Folder, name: &str) -> bool {
    let folder = innermost(from.join(name));
    folder.has("build") || folder.has("run")
}

/// The programs in a folder of them. Beside single sources lie their headers.
fn list<'a>(folder: &Folder<'a>) -> Vec<&'a str> {
    let others = [".h", ".hpp", ".md", ".txt", ".yaml", ".disabled"].iter().chain(&BINARIES);
    let is_program = |name: &&str| !others.clone().any(|end| name.ends_with(end));
    folder.children().into_iter().filter(is_program).collect()
}

/// Returns whether there is one.
pub fn output_validator(root: &Folder, metadata: &Metadata, package: &mut Package) -> Result<bool> {
    if root.has_folder("static_validator") {
        package.refuse("a static validator");
    }
    let mut programs = Vec::new();
    if root.has_folder("output_validator") {
        programs.push("output_validator".to_owned());
    } else if metadata.has_custom_validation || !metadata.is_legacy {
        let all = root.join("output_validators");
        programs.extend(list(&all).iter().map(|name| format!("output_validators/{name}")));
    }
    let needs_one =
        metadata.has_custom_validation || metadata.is_interactive || metadata.is_multi_pass;
    let role = if metadata.is_interactive { "interactor" } else { "checker" };
    match &programs[..] {
        [] if needs_one => package.refuse("it needs an output validator, and has none"),
        [] => return Ok(false),
        [only] => _ = take(root, only, role, &mut package.programs)?,
        _ => package.refuse(format!("several output validators: {}", programs.join(", "))),
    }
    Ok(true)
}

/// A problem has one, so this takes the first that can run. Returns its name in the package.
pub fn input_validator(root: &Folder, package: &mut Package) -> Result<Option<String>> {
    let mut taken = None;
    for place in ["input_validators", "input_format_validators"] {
        let folder = root.join(place);
        for name in list(&folder) {
            let is_source = |path| BUILT_IN.contains(&sources::extension(path, b""));
            let can_run = match folder.has(name) {
                true => is_source(name),
                false => folder.join(name).paths().any(is_source) || has_scripts(&folder, name),
            };
            if !can_run {
                package
                    .leave(folder.path_of(name), "an input validator that the grader cannot run");
            } else if let Err(error) = folder.join(name).files() {
                // It decides no verdict, so the problem can do without it.
                package.leave(folder.path_of(name), error.to_string());
            } else if taken.is_some() {
                package.leave(folder.path_of(name), "a second input validator");
            } else {
                take(&folder, name, "validator", &mut package.programs)?;
                taken = Some(name.to_owned());
            }
        }
    }
    Ok(taken)
}

/// `include/LANGUAGE/` is copied over each submission before it is built.
pub fn included(root: &Folder, package: &mut Package) -> Result<()> {
    for language in root.join("include").children() {
        let folder = root.join("include").join(language);
        if !["default", "c", "cpp", "cppgmp", "python3", "python3numpy"].contains(&language) {
            // A solution in that language would be judged without them.
            package
                .notes
                .push(format!("{} is left out: solve it in C, C++ or Python", folder.display("")));
            continue;
        }
        for (path, _) in folder.files()? {
            if path.contains('/') || ["main.py", "__main__.py", "build", "run"].contains(&path) {
                let what = "an included folder, or an included program that starts the solution";
                package.refuse(format!("{}: {what}", folder.display(path)));
            } else if sources::is_header(path) {
                package.programs.take_header(&folder, path, &[])?;
            } else if BUILT_IN.contains(&sources::extension(path, b"")) {
                let name = package.programs.take(&folder, path, stem(path), &[])?;
                package.settings.extra_sources.push(name);
            } else {
                package.take_extra_file(&folder, path)?;
            }
        }
    }
    Ok(())
}

pub fn submissions(root: &Folder, metadata: &Metadata, package: &mut Package) -> Result<()> {
    let all = root.join("submissions");
    let rules = SubmissionRules::read(&all, metadata, package)?;
    for folder_name in all.children().into_iter().filter(|name| !all.has(name)) {
        let folder = all.join(folder_name);
        for name in list(&folder) {
            let mut expectations = rules.of(folder_name, name);
            if let Some(verdict) = expected_results(&folder, name, package)? {
                expectations = vec![Expectation { verdict, ..Expectation::default() }];
            }
            if expectations.is_empty() {
                package.leave(
                    format!("{folder_name}/{name}"),
                    "a submission of which nothing is expected",
                );
                continue;
            }
            let own_name = if folder.has(name) { stem(name) } else { name };
            let to = format!("submissions/{folder_name}/{own_name}");
            let path = take(&folder, name, &to, &mut package.programs)?;
            if let Some(start) = rules.entry_point(folder_name, name)
                && start.ends_with(".py")
                && let Some(source) = package.programs.files.get(&format!("{path}/{start}"))
            {
                package.programs.insert(&format!("{path}/__main__.py"), source.clone())?;
            }
            let must_pass = expectations.iter().any(asks_for_every_case);
            let submission = Submission { expectations, ..Submission::at(&path) };
            if let Some(timing) = &mut package.timing
                && must_pass
                && rules.may_time(folder_name, name)
            {
                timing.solutions.push(submission.name.clone());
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

fn asks_for_every_case(expected: &Expectation) -> bool {
    let only_passes = |verdicts: &[Verdict]| {
        !verdicts.is_empty() && verdicts.iter().all(|verdict| matches!(verdict, Ac | Pc))
    };
    expected.cases.is_empty() && (only_passes(&expected.allowed) || only_passes(&expected.verdict))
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

/// What a submission must get, by its folder and by `submissions.yaml`.
struct SubmissionRules {
    is_legacy: bool,
    is_scored: bool,
    /// To Kattis, a case with less than full marks is accepted.
    has_partial_credit: bool,
    entries: Vec<SubmissionRule>,
}

/// One top key of `submissions.yaml`.
struct SubmissionRule {
    key: String,
    submissions: Glob,
    of_all_cases: Expectation,
    of_some_cases: Vec<Expectation>,
    may_time: bool,
    entry_point: Option<String>,
}

impl SubmissionRules {
    fn read(submissions: &Folder, metadata: &Metadata, package: &mut Package) -> Result<Self> {
        let mut rules = Self {
            is_legacy: metadata.is_legacy,
            is_scored: metadata.is_scored,
            has_partial_credit: package.settings.checker_score.is_some(),
            entries: Vec::new(),
        };
        if submissions.has(RULES_FILE) {
            for entry in document::read_yaml(submissions, RULES_FILE)?.entries()? {
                rules.entries.push(read_entry(entry, package)?);
            }
        }
        Ok(rules)
    }

    fn of(&self, folder: &str, name: &str) -> Vec<Expectation> {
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

    fn may_time(&self, folder: &str, name: &str) -> bool {
        self.matching(folder, name).all(|entry| entry.may_time)
    }

    fn entry_point(&self, folder: &str, name: &str) -> Option<&str> {
        self.matching(folder, name).find_map(|entry| entry.entry_point.as_deref())
    }

    fn matching(&self, folder: &str, name: &str) -> impl Iterator<Item = &SubmissionRule> {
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

fn read_entry(entry: &Node, package: &mut Package) -> Result<SubmissionRule> {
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
    let use_for_time_limit = entry.text_in("use_for_time_limit")?;
    Ok(SubmissionRule {
        key: entry.key.to_string(),
        submissions: Glob::new(entry)?,
        of_all_cases: expectation(entry, package)?,
        of_some_cases,
        entry_point: entry.text_in("entrypoint")?.map(String::from),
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
