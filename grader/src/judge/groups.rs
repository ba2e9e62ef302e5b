//! A case's judgement in each of the groups that it is in.

use anyhow::Result;

use super::Judge;
use super::judged::InGroup;
use super::mark::Mark;
use crate::model::{Case, Judgement};

impl<'a> Judge<'a> {
    /// The places of the groups that a case is in; one `None` if it is in no group.
    pub(super) fn groups_of(&self, case: &Case) -> Vec<Option<usize>> {
        let places = 0..self.groups.len();
        let own = places.filter(|&at| self.groups[at].cases.contains(&case.name));
        let own: Vec<_> = own.map(Some).collect();
        if own.is_empty() { vec![None] } else { own }
    }

    /// `mark_with` is called once for each different set of the checker's arguments.
    pub(super) fn in_each_group(
        &self,
        case: &Case,
        mut mark_with: impl FnMut(&'a [String]) -> Result<Mark>,
    ) -> Result<Vec<InGroup>> {
        let mut marks: Vec<(&[String], Mark)> = Vec::new();
        let mut by_group = Vec::new();
        for group in self.groups_of(case) {
            let subtask = group.map(|at| &self.groups[at]);
            let own = subtask.and_then(|subtask| subtask.group.checker_args.as_ref());
            let arguments = own.unwrap_or(&self.problem.settings.checker_args);
            let mark = match marks.iter().find(|(used, _)| used == arguments) {
                Some((_, known)) => known.clone(),
                None => {
                    let mark = mark_with(arguments)?;
                    marks.push((arguments, mark.clone()));
                    mark
                }
            };
            let lacks_full_marks = subtask.is_none() && matches!(mark, Mark::Points { .. });
            let judgement = mark.judgement_in(subtask);
            by_group.push(InGroup { group, judgement, lacks_full_marks });
        }
        Ok(by_group)
    }
}

/// What cannot be judged comes first, then the least credit, and a failure before a credit of 0.
pub(super) fn worst(by_group: &[InGroup]) -> Judgement {
    let badness = |judgement: &Judgement| {
        let (lost_credit, is_failure) = (1.0 - judgement.credit, !judgement.is_partial());
        (judgement.verdict.exit(), lost_credit, is_failure)
    };
    let mut worst = &Judgement::ACCEPTED;
    for InGroup { judgement, .. } in by_group {
        if badness(judgement) > badness(worst) {
            worst = judgement;
        }
    }
    worst.clone()
}
