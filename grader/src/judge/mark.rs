//! What an output gets from its checker, and the credit that this is worth in a group.

use crate::model::{GroupCases, Judgement, Verdict};

/// Credit this near to full is full: sums of floating-point numbers are not exact.
const ROUNDING: f64 = 1e-9;

#[derive(Clone)]
pub enum Mark {
    Judged(Judgement),
    /// What these are worth depends on the case's group.
    Points {
        points: f64,
        reason: String,
    },
    /// The solution is to run again.
    NextPass,
}

impl Mark {
    pub fn credit(credit: f64, reason: &str) -> Self {
        Self::Judged(with_credit(credit, reason))
    }

    pub fn is_full(&self) -> bool {
        matches!(self, Self::Judged(judgement) if judgement.is_accepted())
    }

    /// Whether the output was taken, for whatever credit.
    pub fn is_taken(&self) -> bool {
        match self {
            Self::Judged(judgement) => matches!(judgement.verdict, Verdict::Ac | Verdict::Pc),
            Self::Points { .. } | Self::NextPass => true,
        }
    }

    pub fn judgement_in(&self, subtask: Option<&GroupCases>) -> Judgement {
        match self {
            Self::Judged(judgement) => judgement.clone(),
            Self::Points { points, reason } => match subtask.map(GroupCases::full_marks) {
                Some(full_marks) if is_rounded(*points, full_marks) => Judgement::ACCEPTED,
                Some(full_marks) if full_marks > 0.0 => with_credit(points / full_marks, reason),
                // Nothing is at stake here, so there are no full marks to fall short of.
                _ => Judgement::ACCEPTED,
            },
            Self::NextPass => Judgement::failed(
                Verdict::Fail,
                "the checker asks for one more run of the solution than is allowed; \
                 for a problem of several passes, raise passes in problem.toml",
            ),
        }
    }
}

/// Whether a number is what a checker prints for another, as it prints 33.3333 for a third of 100.
fn is_rounded(printed: f64, exact: f64) -> bool {
    let to_places = |places: usize| format!("{exact:.places$}").parse() == Ok(printed);
    (printed - exact).abs() < exact * 1e-4 && (0..=9).any(to_places)
}

fn with_credit(credit: f64, reason: &str) -> Judgement {
    let percent = (credit * 1e9).round() / 1e7;
    if (credit - 1.0).abs() <= ROUNDING {
        return Judgement::ACCEPTED;
    }
    if credit > 1.0 {
        let reason = format!(
            "the checker gives {percent}% of the marks, which is more than all; \
             check checker_score and the group's points in problem.toml"
        );
        return Judgement::failed(Verdict::Fail, reason);
    }
    let reason = match reason {
        "" => format!("the checker gives {percent}% of the marks"),
        _ => format!("{reason} ({percent}% of the marks)"),
    };
    Judgement { verdict: Verdict::Pc, credit, reason: Some(reason) }
}
