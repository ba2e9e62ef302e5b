//! Each submission must get what its folder, or `expected.toml`, says.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::Finding;
use crate::base::text::escape;
use crate::judge::{Grader, Judge, Judged, Runnable, Trial, scores};
use crate::model::{Case, EARNED, Exit, Expectation, Fault, Problem, Score, Submission, Verdict};
use crate::workspace::matching;

/// Scores are rounded to this.
const SLACK: f64 = 1e-6;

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
            && submission.expectations.iter().all(ends_at_first_failure);
        trials.push(Trial { judge, runnable, cases, fail_fast });
    }
    let mut results = grader.run_trials(&trials).into_iter().map(super::keep_deciding);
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
    let wanted = submission.expectations.first().map(in_words).unwrap_or_default();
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
        let text = format!("{name} should {}, but {}", in_words(expected), miss.what);
        let witness = miss.case.map(|index| cases.swap_remove(index));
        let exit = witness.as_ref().map(|case| case.verdict().exit()).unwrap_or_default();
        return Finding::failed(exit.max(Exit::SolutionFailed), text, witness);
    }
    Finding::proved(format!("{name} {}", results.in_words(&submission.expectations)))
}

/// Whether the cases after the first failure can change nothing.
fn ends_at_first_failure(expected: &Expectation) -> bool {
    let Expectation { cases, allowed, required, score, .. } = expected;
    cases.is_empty()
        && score.is_none()
        && allowed.iter().all(|&verdict| verdict == Verdict::Ac)
        && (required.is_empty() || *required == EARNED[1..])
}

/// What follows "should".
fn in_words(expected: &Expectation) -> String {
    let any = |verdicts: &[Verdict]| {
        verdicts.iter().map(Verdict::to_string).collect::<Vec<_>>().join(" or ")
    };
    let mut parts = Vec::new();
    if !expected.verdict.is_empty() {
        parts.push(format!("get {}", any(&expected.verdict)));
    }
    match &expected.required[..] {
        [] => {}
        failures if *failures == EARNED[1..] => parts.push("fail some case".into()),
        required => parts.push(format!("get {} on some case", any(required))),
    }
    if !expected.allowed.is_empty() {
        parts.push(format!("get only {}", any(&expected.allowed)));
    }
    parts.extend(expected.score.map(|score| match score {
        Score::Between(least, most) if least == most => format!("score {least}"),
        Score::Between(least, most) => format!("score {least} to {most}"),
        Score::Partial => "score more than nothing and less than all".into(),
    }));
    let mut words = parts.join(" and ");
    if let Some(group) = &expected.group {
        words += &format!(" in the group {group}");
    } else if !expected.cases.is_empty() {
        words += &format!(" among {}", expected.cases.join(" "));
    }
    words
}

/// What a submission got.
struct Results<'a> {
    cases: &'a [Judged],
    score: Option<&'a scores::Score>,
}

/// How an expectation was missed.
struct Miss {
    /// `gets WA on 3`
    what: String,
    /// The place of the case that shows it.
    case: Option<usize>,
}

impl Results<'_> {
    /// An error means that the expectation does not fit the problem.
    fn check(&self, expected: &Expectation) -> Result<Option<Miss>> {
        let verdict_of = |index: usize| self.cases[index].verdict();
        let unjudged = (0..self.cases.len()).find(|&at| verdict_of(at).exit() == Exit::CannotJudge);
        if unjudged.is_some() {
            return Ok(Some(self.miss(unjudged)));
        }
        let meant = self.meant(&expected.cases)?;
        let first = |is_it: &dyn Fn(Verdict) -> bool| {
            meant.iter().copied().find(|&at| is_it(verdict_of(at)))
        };
        let Expectation { verdict, allowed, required, .. } = expected;

        let first_not_accepted = first(&|got| got != Verdict::Ac);
        let forbidden = first(&|got| !allowed.is_empty() && !allowed.contains(&got));
        if forbidden.is_some() {
            return Ok(Some(self.miss(forbidden)));
        }
        let overall = first_not_accepted.map_or(Verdict::Ac, verdict_of);
        let lacks_required =
            !required.is_empty() && first(&|got| required.contains(&got)).is_none();
        if lacks_required || !verdict.is_empty() && !verdict.contains(&overall) {
            return Ok(Some(self.miss(first_not_accepted)));
        }
        let Some(wanted) = expected.score else { return Ok(None) };
        let (points, most) = self.points(wanted, expected.group.as_deref())?;
        let is_met = match wanted {
            Score::Between(least, most) => (least - SLACK..=most + SLACK).contains(&points),
            Score::Partial => 0.0 < points && points < most,
        };
        let what = format!("scores {points} of {most}");
        Ok((!is_met).then_some(Miss { what, case: first_not_accepted }))
    }

    /// The places of the cases that the patterns match; all if there is no pattern.
    fn meant(&self, patterns: &[String]) -> Result<Vec<usize>> {
        let names: HashSet<&str> = self.cases.iter().map(|case| case.name.as_str()).collect();
        let mut matched = HashSet::new();
        for pattern in patterns {
            let found = matching(&names, pattern)?;
            ensure!(!found.is_empty(), "no case matches {}", escape(pattern));
            matched.extend(found);
        }
        let is_meant = |&at: &usize| patterns.is_empty() || matched.contains(&*self.cases[at].name);
        Ok((0..self.cases.len()).filter(is_meant).collect())
    }

    /// With the most that there are.
    fn points(&self, wanted: Score, group: Option<&str>) -> Result<(f64, f64)> {
        if let Some(name) = group {
            let mut groups = self.score.iter().flat_map(|score| &score.groups);
            let group = groups.find(|group| group.name == name);
            let group = group.with_context(|| format!("there is no group {}", escape(name)))?;
            return Ok((group.points, group.max_points));
        }
        match (self.score, wanted) {
            (Some(score), _) => Ok((score.points, score.max_points)),
            // With no groups, each case is worth one.
            (None, Score::Partial) => {
                let credit = self.cases.iter().fold(0.0, |sum, case| sum + case.judgement.credit);
                Ok((credit, self.cases.len() as f64))
            }
            (None, Score::Between(..)) => {
                anyhow::bail!("it is held to a score, but the problem has no groups to give one")
            }
        }
    }

    fn miss(&self, case: Option<usize>) -> Miss {
        Miss { what: gets(case.map(|at| &self.cases[at])), case }
    }

    /// For a submission that got what it must: its score, and the case that shows its verdict.
    fn in_words(&self, expectations: &[Expectation]) -> String {
        let mut failures = self.cases.iter().filter(|case| case.verdict() != Verdict::Ac);
        let is_required =
            |case: &&Judged| expectations.iter().any(|one| one.required.contains(&case.verdict()));
        let gets = gets(failures.clone().find(is_required).or_else(|| failures.next()));
        match self.score {
            Some(score) if score.max_points > 0.0 => {
                format!("scores {} of {}, and {gets}", score.points, score.max_points)
            }
            _ => gets,
        }
    }
}

fn gets(failure: Option<&Judged>) -> String {
    match failure {
        Some(case) => format!("gets {} on {}", case.verdict(), case.name),
        None => "gets AC on every case".into(),
    }
}
