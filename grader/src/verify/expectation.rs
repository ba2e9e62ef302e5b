//! Holds a submission's results to one expectation, and words both.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use crate::base::text::escape;
use crate::judge::{Judged, scores};
use crate::model::{EARNED, Exit, Expectation, Score, Verdict};
use crate::workspace::matching;

/// Scores are rounded to this.
const SLACK: f64 = 1e-6;

pub struct Results<'a> {
    pub cases: &'a [Judged],
    pub score: Option<&'a scores::Score>,
}

/// How an expectation was missed.
pub struct Miss {
    /// `gets WA on 3`
    pub what: String,
    /// The place of the case that shows it.
    pub case: Option<usize>,
}

/// Whether the cases after the first failure can change nothing.
pub fn ends_at_first_failure(expected: &Expectation) -> bool {
    let Expectation { cases, allowed, required, score, .. } = expected;
    cases.is_empty()
        && score.is_none()
        && allowed.iter().all(|&verdict| verdict == Verdict::Ac)
        && (required.is_empty() || *required == EARNED[1..])
}

/// What follows "should".
pub fn in_words(expected: &Expectation) -> String {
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

impl Results<'_> {
    /// An error means that the expectation does not fit the problem.
    pub fn check(&self, expected: &Expectation) -> Result<Option<Miss>> {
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
    pub fn in_words(&self, expectations: &[Expectation]) -> String {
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
