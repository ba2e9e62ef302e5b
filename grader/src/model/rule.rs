//! When an output counts as the answer. `check` applies it.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Compare {
    Exact,
    #[default]
    Lines,
    Tokens,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rule {
    pub compare: Compare,
    pub ignore_case: bool,
    /// Only with [`Compare::Tokens`].
    pub tolerance: Option<Tolerance>,
}

impl Compare {
    pub const NAMED: [(&str, Self); 3] =
        [("exact", Self::Exact), ("lines", Self::Lines), ("tokens", Self::Tokens)];
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{:?}", self.compare).to_lowercase())?;
        let Tolerance { absolute, relative } = self.tolerance.unwrap_or_default();
        for (name, value) in [("abs", absolute), ("rel", relative)] {
            if value > 0.0 {
                write!(f, ", {name} {value:e}")?;
            }
        }
        f.write_str(if self.ignore_case { ", any case" } else { "" })
    }
}
