//! Each file under `submissions/` must get the verdict that its folder names.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Finding;
use crate::base::files::entries;
use crate::base::text::shown;
use crate::judge::batch::Trial;
use crate::judge::{Entrant, Judge, Judged};
use crate::model::{Case, Exit, Fault, Problem, Source, Verdict};
use crate::workflow::Grader;

const FOLDERS: [Verdict; 5] = [Verdict::Ac, Verdict::Wa, Verdict::Tle, Verdict::Mle, Verdict::Re];

struct Submission {
    name: String,
    source: Source,
    expected: Verdict,
}

pub fn findings(grader: &Grader, judge: &Judge, cases: &[Case]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let submissions = match list(grader, judge.problem, &mut findings) {
        Ok(found) if found.is_empty() => {
            findings.push(Finding::not_checked(
                "that the cases catch mistakes: there are no submissions",
            ));
            return findings;
        }
        Ok(found) => found,
        Err(error) => return vec![error.into()],
    };
    let build = |submission: &Submission| {
        Entrant::build(judge.problem, &submission.source, &grader.builder)
    };
    let built: Vec<_> = submissions.par_iter().map(build).collect();
    let trials =
        built.iter().flatten().map(|entrant| Trial { judge, entrant, cases, fail_fast: true });
    let mut results = grader.run_trials(&trials.collect::<Vec<_>>()).into_iter();
    for (submission, built) in submissions.iter().zip(built) {
        findings.push(compare(submission, built.map(|_| results.next().unwrap_or_default())));
    }
    findings
}

fn list(
    grader: &Grader,
    problem: &Problem,
    findings: &mut Vec<Finding>,
) -> Result<Vec<Submission>> {
    let mut submissions = Vec::new();
    for (folder, path) in entries(&problem.folders.problem.join("submissions"))? {
        if path.is_file() && grader.workspace.languages.of_file(&path).is_err() {
            continue;
        }
        let expected = FOLDERS.into_iter().find(|v| v.to_string().eq_ignore_ascii_case(&folder));
        let expected = expected.with_context(|| {
            format!("{} names no verdict; submissions go in ac, wa, tle, mle or re", shown(&path))
        })?;
        for (name, file) in entries(&path)? {
            match grader.workspace.entrant(&problem.folders, &file, &grader.options) {
                Ok(source) => submissions.push(Submission {
                    name: format!("{folder}/{name}"),
                    source,
                    expected,
                }),
                Err(error) => findings.push(Finding::not_checked(error.to_string())),
            }
        }
    }
    Ok(submissions)
}

fn compare(
    Submission { name, expected, .. }: &Submission,
    result: Result<Vec<Judged>, Fault>,
) -> Finding {
    let (verdict, detail, case) = match result {
        Err(fault) => (fault.verdict, format!(": {}", fault.message), None),
        Ok(cases) => match cases.into_iter().find(|case| case.verdict() != Verdict::Ac) {
            Some(case) => (case.verdict(), format!(" on {}", case.name), Some(case)),
            None => (Verdict::Ac, " on every case".into(), None),
        },
    };
    if verdict == *expected {
        return Finding::proved(format!("{name} gets {verdict}{detail}"));
    }
    let text = format!("{name} should get {expected}, but gets {verdict}{detail}");
    Finding::failed(verdict.exit().max(Exit::SolutionFailed), text, case)
}
