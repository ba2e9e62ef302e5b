//! Plain data: what a problem is, and what judging it gives. Nothing here touches a file.

mod config;
pub mod expectation;
mod fault;
mod group;
mod limits;
mod problem;
mod rule;
mod settings;
mod source;
mod verdict;

pub use config::{Config, CustomLanguage, Flags};
pub use fault::{Advice, Advised, Doubt, Fault, Found};
pub use group::{CheckerScore, Group, GroupRule, Subtask};
pub use limits::{Bytes, Limits, MEASURABLE_MIB, SIZE_LIMITS_MIB, TIME_LIMITS_MS};
pub use problem::{Case, Folders, Helper, Problem, Role};
pub use rule::{Compare, Rule, Tolerance};
pub use settings::{Protocol, Settings};
pub use source::{Manifest, Options, Source, Symbols};
pub use verdict::{Exit, Judgement, Verdict};
