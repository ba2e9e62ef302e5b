//! Adds the cases' credits up to the groups' points.

use super::Judged;
use crate::model::{GroupCases, GroupRule, Judgement, Problem, Verdict};

pub struct Score {
    pub points: f64,
    pub max_points: f64,
    pub groups: Vec<GroupScore>,
}

pub struct GroupScore {
    pub name: String,
    /// That of its first case that is not AC. SKIP if there is none, but some were not run.
    pub verdict: Verdict,
    pub points: f64,
    pub max_points: f64,
    pub passed: usize,
    pub size: usize,
    /// The case's name, and its judgement in this group.
    pub first_failure: Option<(String, Judgement)>,
    /// A group that it needs, and that is not all AC.
    pub unmet_need: Option<String>,
}

/// `None` for a problem without groups. A case that was not run earns nothing.
pub fn score(problem: &Problem, cases: &[Judged]) -> Option<Score> {
    let subtasks = problem.groups().ok().filter(|subtasks| !subtasks.is_empty())?;
    let scored = subtasks.iter().enumerate();
    let mut groups: Vec<_> = scored.map(|(at, subtask)| group_score(at, subtask, cases)).collect();

    for (at, subtask) in subtasks.iter().enumerate() {
        let is_met = |need: &&String| {
            groups.iter().any(|group| group.name == **need && group.verdict == Verdict::Ac)
        };
        if let Some(need) = subtask.group.needs.iter().find(|need| !is_met(need)) {
            groups[at].unmet_need = Some(need.clone());
            groups[at].points = 0.0;
        }
    }
    let points = rounded(groups.iter().map(|group| group.points).sum());
    let max_points = rounded(groups.iter().map(|group| group.max_points).sum());
    groups.iter_mut().for_each(|group| group.points = rounded(group.points));
    Some(Score { points, max_points, groups })
}

fn group_score(
    at: usize,
    GroupCases { group, cases: members }: &GroupCases,
    cases: &[Judged],
) -> GroupScore {
    let own = cases.iter().filter(|case| members.contains(&case.name));
    let own: Vec<_> = own.map(|case| (&case.name, case.judgement_in(at))).collect();
    let is_whole = own.len() == members.len();

    let credits = own.iter().map(|(_, judgement)| judgement.credit);
    let credit = match group.rule {
        GroupRule::Min if is_whole => credits.fold(1.0, f64::min),
        GroupRule::Min => 0.0,
        GroupRule::Sum => credits.fold(0.0, |sum, credit| sum + credit) / members.len() as f64,
    };
    let first_failure = own.iter().find(|(_, judgement)| !judgement.is_accepted());
    let verdict = match first_failure {
        Some((_, judgement)) => judgement.verdict,
        None if is_whole => Verdict::Ac,
        None => Verdict::Skip,
    };
    GroupScore {
        name: group.name.clone(),
        verdict,
        points: group.points * credit,
        max_points: group.points,
        passed: own.iter().filter(|(_, judgement)| judgement.is_accepted()).count(),
        size: members.len(),
        first_failure: first_failure.map(|&(name, judgement)| (name.clone(), judgement.clone())),
        unmet_need: None,
    }
}

/// So that three thirds of 100 are 100.
fn rounded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6
}
