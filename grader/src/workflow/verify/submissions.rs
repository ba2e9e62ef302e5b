//! Each file under `submissions/` must get the verdict that its folder names.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Finding;
use crate::base::text::shown;
use crate::judge::batch::{self, Trial};
use crate::judge::{Entrant, Judge, Judged};
use crate::lang::{Builder, Language};
use crate::load::problem::Case;
use crate::load::workspace::entries;
use crate::model::verdict::{Exit, Fault, Verdict};

const FOLDERS: [Verdict; 5] = [Verdict::Ac, Verdict::Wa, Verdict::Tle, Verdict::Mle, Verdict::Re];

struct Submission {
    name: String,
    file: PathBuf,
    expected: Verdict,
}

pub fn findings(judge: &Judge, builder: &Builder, cases: &[Case]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let submissions = match list(judge, &mut findings) {
        Ok(found) if found.is_empty() => {
            findings.push(Finding::Open(
                "that the cases catch mistakes: there are no submissions".into(),
            ));
            return findings;
        }
        Ok(found) => found,
        Err(error) => return vec![error.into()],
    };
    let build = |submission: &Submission| Entrant::build(judge.problem, &submission.file, builder);
    let built: Vec<_> = submissions.par_iter().map(build).collect();
    let trials =
        built.iter().flatten().map(|entrant| Trial { judge, entrant, cases, fail_fast: true });
    let mut results = batch::run(&trials.collect::<Vec<_>>()).into_iter();
    for (submission, built) in submissions.iter().zip(built) {
        findings.push(compare(submission, built.map(|_| results.next().unwrap_or_default())));
    }
    findings
}

fn list(judge: &Judge, findings: &mut Vec<Finding>) -> Result<Vec<Submission>> {
    let mut submissions = Vec::new();
    for (folder, path) in entries(&judge.problem.folder.join("submissions"))? {
        if path.is_file() && Language::of(&path).is_err() {
            continue;
        }
        let expected = FOLDERS.into_iter().find(|v| v.to_string().eq_ignore_ascii_case(&folder));
        let expected = expected.with_context(|| {
            format!("{} names no verdict; submissions go in ac, wa, tle, mle or re", shown(&path))
        })?;
        for (name, file) in entries(&path)? {
            match Language::of(&file) {
                Ok(_) => submissions.push(Submission {
                    name: format!("{folder}/{name}"),
                    file,
                    expected,
                }),
                Err(error) => findings.push(Finding::Open(error.to_string())),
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
        Ok(cases) => match cases.into_iter().find(|case| case.verdict != Verdict::Ac) {
            Some(case) => (case.verdict, format!(" on {}", case.name), Some(case)),
            None => (Verdict::Ac, " on every case".into(), None),
        },
    };
    if verdict == *expected {
        return Finding::Proved(format!("{name} gets {verdict}{detail}"));
    }
    let text = format!("{name} should get {expected}, but gets {verdict}{detail}");
    Finding::Failed(verdict.exit().max(Exit::SolutionFailed), text, case)
}
