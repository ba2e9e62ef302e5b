//! Plain data: what a problem is, and what judging it gives. Nothing here touches a file.

mod config;
mod expectation;
mod fault;
mod group;
mod limits;
mod problem;
mod rule;
mod settings;
mod source;
mod verdict;

pub use config::{Config, CustomLanguage, Flags};
pub use expectation::{CRASHES, EARNED, Expectation, Score, Submission, verdict_called};
pub use fault::{Advice, Fault};
pub use group::{CheckerScore, Group, GroupCases, GroupRule};
pub use limits::{Bytes, Limits, MEASURABLE_MIB, SIZE_LIMITS_MIB, TIME_LIMITS_MS};
pub use problem::{Case, Folders, Helper, Problem, Role};
pub use rule::{Compare, Rule, Tolerance};
pub use settings::{Protocol, Settings};
pub use source::{Manifest, Options, Source, Symbols};
pub use verdict::{Exit, Judgement, Verdict};
