//! Each submission must get what its folder, or `expected.toml`, says.

use rayon::prelude::*;

use super::Finding;
use super::expectation::{self, Results};
use crate::judge::{Grader, Judge, Judged, Runnable, Trial, scores};
use crate::model::{Case, Exit, Fault, Problem, Submission, Verdict};

/// Whether a problem has any to be checked by, in place of a solution.
pub fn exist(grader: &Grader, problem: &Problem) -> bool {
    grader.workspace.submissions(problem).is_ok_and(|all| !all.is_empty())
}

pub fn findings(grader: &Grader, judge: &Judge, cases: &[Case]) -> Vec<Finding> {
    let problem = judge.problem;
    let submissions = match grader.workspace.submissions(problem) {
        Ok(found) if found.is_empty() => {
            let open = "that the cases catch mistakes: there are no submissions";
            return vec![Finding::not_checked(open)];
        }
        Ok(found) => found,
        Err(error) => return vec![error.into()],
    };
    let progress = grader.observer.progress("building", submissions.len() as u64);
    let built = submissions.par_iter().with_max_len(1).map(|one| build(grader, problem, one));
    let built: Vec<_> = built.inspect(|_| progress.step()).collect();
    drop(progress);

    let mut trials = Vec::new();
    for (submission, built) in submissions.iter().zip(&built) {
        let Ok(runnable) = built else { continue };
        let fail_fast = problem.settings.groups.is_empty()
            && submission.expectations.iter().all(expectation::ends_at_first_failure);
        trials.push(Trial { judge, runnable, cases, fail_fast });
    }
    let mut results = grader.run_trials(&trials).into_iter();
    let finding = |(submission, built): (&Submission, Result<_, _>)| match built {
        Ok(_) => compare(problem, submission, results.next().unwrap_or_default()),
        Err(fault) => unbuilt(submission, fault),
    };
    submissions.iter().zip(built).map(finding).collect()
}

/// The fault is SKIP if it cannot be run on this machine.
fn build(grader: &Grader, problem: &Problem, submission: &Submission) -> Result<Runnable, Fault> {
    let why = match grader.workspace.submission(problem, submission, &grader.options)? {
        Ok(source) if grader.builder.is_set_up(&source) => {
            return Runnable::build(problem, &source, &grader.builder);
        }
        Ok(_) => Submission::NOT_SET_UP.into(),
        Err(why) => why,
    };
    Err(Fault::new(Verdict::Skip, format!("{}: {why}", submission.name)))
}

fn unbuilt(submission: &Submission, fault: Fault) -> Finding {
    let Fault { verdict, message, .. } = &fault;
    if *verdict == Verdict::Skip {
        return fault.into();
    }
    let wanted = submission.expectations.first().map(expectation::in_words).unwrap_or_default();
    let text = format!("{} should {wanted}, but gets {verdict}: {message}", submission.name);
    Finding::failed(verdict.exit(), text, None)
}

fn compare(problem: &Problem, submission: &Submission, mut cases: Vec<Judged>) -> Finding {
    let name = &submission.name;
    let score = scores::score(problem, &cases);
    let results = Results { cases: &cases, score: score.as_ref() };
    for expected in &submission.expectations {
        let miss = match results.check(expected) {
            Ok(None) => continue,
            Ok(Some(miss)) => miss,
            Err(error) => return error.context(name.clone()).into(),
        };
        let text = format!("{name} should {}, but {}", expectation::in_words(expected), miss.what);
        let witness = miss.case.map(|index| cases.swap_remove(index));
        let exit = witness.as_ref().map(|case| case.verdict().exit()).unwrap_or_default();
        return Finding::failed(exit.max(Exit::SolutionFailed), text, witness);
    }
    Finding::proved(format!("{name} {}", results.in_words(&submission.expectations)))
}
