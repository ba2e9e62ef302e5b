//! A Kattis package's submissions.

use anyhow::Result;

use super::expectations::Rules;
use super::problem::Problem;
use super::programs;
use crate::model::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};
use crate::model::{Expectation, Submission};
use crate::package::Package;
use crate::package::files::Folder;
use crate::package::sources::stem;

pub fn read(root: &Folder, problem: &Problem, package: &mut Package) -> Result<()> {
    let all = root.join("submissions");
    let rules = Rules::read(&all, problem, package)?;
    for folder_name in all.children().into_iter().filter(|name| !all.has(name)) {
        let folder = all.join(folder_name);
        for name in programs::list(&folder) {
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
            let path = programs::take(&folder, name, &to, &mut package.programs)?;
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
            if must_pass && !problem.is_interactive && !problem.is_multi_pass {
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
