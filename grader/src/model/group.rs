//! Groups of cases, and the points that they are worth.

use std::collections::HashSet;

use serde::Serialize;

/// A `[[group]]` of `problem.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Group {
    pub name: String,
    pub points: f64,
    /// Patterns over case names. By default, all cases under the folder of the group's name.
    pub cases: Option<Vec<String>>,
    pub rule: GroupRule,
    /// It scores 0 unless all cases of these groups are AC.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// In place of the problem's.
    pub checker_args: Option<Vec<String>>,
    pub validator_args: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GroupRule {
    /// The points times the least credit.
    #[default]
    Min,
    /// The points times the mean credit.
    Sum,
}

impl GroupRule {
    pub const NAMED: [(&str, Self); 2] = [("min", Self::Min), ("sum", Self::Sum)];
}

/// How to read a number from the checker.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckerScore {
    Fraction,
    Percent,
    Points,
}

impl CheckerScore {
    pub const NAMED: [(&str, Self); 3] =
        [("fraction", Self::Fraction), ("percent", Self::Percent), ("points", Self::Points)];
}

/// A group, with the names of the cases that are in it. It has at least one.
#[derive(Clone, Debug)]
pub struct GroupCases {
    pub group: Group,
    pub cases: HashSet<String>,
}

impl GroupCases {
    /// The points that one case must get for full credit.
    pub fn full_marks(&self) -> f64 {
        match self.group.rule {
            GroupRule::Min => self.group.points,
            GroupRule::Sum => self.group.points / self.cases.len() as f64,
        }
    }
}
