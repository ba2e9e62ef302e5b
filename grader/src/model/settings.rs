//! `problem.toml`, as it is read and as it is written. A key that is left out is `None` or empty.

use std::time::Duration;

use serde::Serialize;

use super::{Bytes, CheckerScore, Compare, Group, Limits, Rule, Tolerance};

/// How a checker, a validator and an interactor are called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
    Cms,
}

impl Protocol {
    pub const NAMED: [(&str, Self); 3] =
        [("testlib", Self::Testlib), ("kattis", Self::Kattis), ("cms", Self::Cms)];
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Settings {
    pub title: Option<String>,
    pub url: Option<String>,
    pub submit_url: Option<String>,
    pub time_limit_ms: Option<u64>,
    pub memory_limit_mib: Option<u64>,
    pub output_limit_mib: Option<u64>,
    pub helper_time_limit_ms: Option<u64>,
    pub compare: Option<Compare>,
    pub abs_tolerance: Option<f64>,
    pub rel_tolerance: Option<f64>,
    pub ignore_case: Option<bool>,
    pub raw_input: Option<bool>,
    pub protocol: Option<Protocol>,
    /// Whether an answer may be a note for the checker, and no right output.
    pub answers_are_hints: Option<bool>,
    /// Whether an interactor's verdict is final though it writes a result, which no checker reads.
    pub interactor_decides: Option<bool>,
    pub checker_score: Option<CheckerScore>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checker_args: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub validator_args: Vec<String>,
    /// The most times that a Kattis validator may have the solution run on one case.
    pub passes: Option<u64>,
    /// Files in the problem's folder that are built with a solution in their language.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extra_sources: Vec<String>,
    /// Files in the problem's folder that a solution finds in its working folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extra_files: Vec<String>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub input_count: Option<u64>,
    /// What an import left out. While it is set, no case is judged.
    pub missing: Option<String>,
    #[serde(rename = "group", skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
}

impl Settings {
    pub const FILE: &str = "problem.toml";
    pub const USUAL_TIME_LIMIT_MS: u64 = 2000;
    pub const USUAL_MEMORY_LIMIT_MIB: u64 = 256;
    const USUAL_OUTPUT_LIMIT_MIB: u64 = 64;

    /// A solution's limits.
    pub fn limits(&self) -> Limits {
        let memory = Bytes::mib(self.memory_limit_mib.unwrap_or(Self::USUAL_MEMORY_LIMIT_MIB));
        Limits {
            cpu: Duration::from_millis(self.time_limit_ms.unwrap_or(Self::USUAL_TIME_LIMIT_MS)),
            memory,
            stack: memory,
            output: Bytes::mib(self.output_limit_mib.unwrap_or(Self::USUAL_OUTPUT_LIMIT_MIB)),
        }
    }

    pub fn rule(&self) -> Rule {
        let tolerance = self.abs_tolerance.or(self.rel_tolerance).map(|_| Tolerance {
            absolute: self.abs_tolerance.unwrap_or(0.0),
            relative: self.rel_tolerance.unwrap_or(0.0),
        });
        let implied = if tolerance.is_some() { Compare::Tokens } else { Compare::default() };
        Rule {
            compare: self.compare.unwrap_or(implied),
            ignore_case: self.ignore_case == Some(true),
            tolerance,
        }
    }
}
