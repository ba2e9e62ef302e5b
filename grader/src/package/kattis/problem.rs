//! `problem.yaml`.

use std::time::Duration;

use anyhow::{Context, Result};

use super::constants::Constants;
use crate::base::text::escape;
use crate::package::description::millis;
use crate::package::files::Folder;
use crate::package::yaml::{self, Node};
use crate::package::{Package, Timing, document};

pub const FILE: &str = "problem.yaml";
const DOMJUDGE_FILE: &str = "domjudge-problem.ini";

/// The specification's typical defaults.
const MEMORY_MIB: u64 = 2048;
const OUTPUT_MIB: u64 = 8;

const IDLE_KEYS: &str = "uuid version author credits source source_url license rights_owner \
    embargo_until keywords languages allow_file_writing libraries";
const IDLE_LIMITS: &str = "time_safety_margin code compilation_time compilation_memory \
    validation_memory validation_output";

#[derive(Default)]
pub struct Problem {
    pub is_legacy: bool,
    pub is_scored: bool,
    pub is_interactive: bool,
    pub is_multi_pass: bool,
    /// In the legacy version, which must say so.
    pub has_custom_validation: bool,
    pub validator_gives_score: bool,
    pub validator_flags: Vec<String>,
    pub constants: Constants,
}

pub fn read(root: &Folder, package: &mut Package) -> Result<Problem> {
    let file = yaml::read(root, FILE)?;
    let mut problem = Problem { is_legacy: true, ..Problem::default() };
    for entry in file.entries()? {
        match &*entry.key {
            "problem_format_version" => match entry.text()? {
                "legacy" | "legacy-icpc" => {}
                "2023-07-draft" | "2023-07" | "2025-09-draft" | "2025-09" => {
                    problem.is_legacy = false
                }
                other => package.refuse(format!(
                    "{}: version {} of the format; legacy and 2025-09 are read",
                    entry.place(),
                    escape(other)
                )),
            },
            "name" => package.settings.title = title(entry)?,
            "type" | "validation" => kind(entry, &mut problem, package)?,
            "validator_flags" => problem.validator_flags = entry.words()?,
            "constants" => problem.constants = Constants::read(entry)?,
            "grading" | "scoring" => grading(entry, package)?,
            "limits" => {}
            key if IDLE_KEYS.split(' ').any(|idle| idle == key) => {}
            _ => package.refuse(entry.unknown()),
        }
    }
    limits(file.get("limits"), &problem, package)?;
    if package.settings.time_limit_ms.is_none() {
        package.settings.time_limit_ms = domjudge_time_limit(root)?;
    }
    refuse_domjudges_programs(root, package)?;
    if package.settings.time_limit_ms.is_some() {
        package.timing = None;
    }
    Ok(problem)
}

fn title(name: &Node) -> Result<Option<String>> {
    let name = match name.is_map() {
        true => name.get("en").or(name.entries()?.next()),
        false => Some(name),
    };
    Ok(name.map(Node::text).transpose()?.map(String::from))
}

fn kind(entry: &Node, problem: &mut Problem, package: &mut Package) -> Result<()> {
    for word in entry.words()? {
        match word.as_str() {
            "pass-fail" | "default" => {}
            "scoring" => problem.is_scored = true,
            "interactive" => problem.is_interactive = true,
            "multi-pass" => problem.is_multi_pass = true,
            "custom" => problem.has_custom_validation = true,
            "score" => problem.validator_gives_score = true,
            _ => package.refuse(format!("a problem of type {}", escape(word))),
        }
    }
    Ok(())
}

fn grading(grading: &Node, package: &mut Package) -> Result<()> {
    for entry in grading.entries()? {
        match &*entry.key {
            "show_test_data_groups" => {}
            "objective" if entry.text()? == "max" => {}
            "objective" => {
                package.refuse("objective: min, a score that is better when it is lower")
            }
            _ => package.refuse(entry.unknown()),
        }
    }
    Ok(())
}

fn limits(limits: Option<&Node>, problem: &Problem, package: &mut Package) -> Result<()> {
    let multiplier = if problem.is_legacy { 5.0 } else { 2.0 };
    let mut timing = Timing { solutions: Vec::new(), multiplier, step: Duration::from_secs(1) };
    package.settings.memory_limit_mib = Some(MEMORY_MIB);
    package.settings.output_limit_mib = Some(OUTPUT_MIB);
    package.settings.passes = problem.is_multi_pass.then_some(2);
    for entry in limits.map(Node::entries).transpose()?.into_iter().flatten() {
        let settings = &mut package.settings;
        match &*entry.key {
            "time_limit" => settings.time_limit_ms = Some(millis(entry.number()?)),
            "memory" => settings.memory_limit_mib = Some(entry.number()? as u64),
            "output" => settings.output_limit_mib = Some(entry.number()? as u64),
            "validation_time" => settings.helper_time_limit_ms = Some(millis(entry.number()?)),
            "validation_passes" => settings.passes = Some(entry.number()? as u64),
            "time_multiplier" => timing.multiplier = entry.number()?,
            "time_resolution" => {
                timing.step = Duration::from_millis(millis(entry.number()?).max(1))
            }
            "time_multipliers" => {
                for multiplier in entry.entries()? {
                    match &*multiplier.key {
                        "ac_to_time_limit" => timing.multiplier = multiplier.number()?,
                        "time_limit_to_tle" => {}
                        _ => package.refuse(multiplier.unknown()),
                    }
                }
            }
            key if IDLE_LIMITS.split(' ').any(|idle| idle == key) => {}
            _ => package.refuse(entry.unknown()),
        }
    }
    package.timing = Some(timing);
    Ok(())
}

/// These name a program that is on the judge, unless the package brings its own.
fn refuse_domjudges_programs(root: &Folder, package: &mut Package) -> Result<()> {
    let has_own = root.has_folder("output_validators") || root.has_folder("output_validator");
    if root.has(DOMJUDGE_FILE) && !has_own {
        for line in document::read(root, DOMJUDGE_FILE)?.lines().map(str::trim) {
            let is_set = !line.trim_end_matches([' ', '\'', '"']).ends_with('=');
            if line.starts_with("special_") && is_set {
                package.refuse(format!("{}: {}", root.display(DOMJUDGE_FILE), escape(line)));
            }
        }
    }
    Ok(())
}

/// Contests that ran on DOMjudge kept the limit that they used in one of two files.
fn domjudge_time_limit(root: &Folder) -> Result<Option<u64>> {
    for (file, key) in [(".timelimit", ""), (DOMJUDGE_FILE, "timelimit")] {
        if !root.has(file) {
            continue;
        }
        let text = document::read(root, file)?;
        if let Some(value) = text.lines().find_map(|line| line.trim().strip_prefix(key)) {
            let seconds = document::number(value.trim_matches(['=', ' ', '\'', '"']));
            let seconds = seconds.with_context(|| {
                format!("{}: the time limit must be a number", root.display(file))
            })?;
            return Ok(Some(millis(seconds)));
        }
    }
    Ok(None)
}
