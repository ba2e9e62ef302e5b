//! Reads a problem's statement: its samples, its limits, and the format of its input.
//!
//! Every source is first brought to one *plain form*. In it a formula stands in `⟦ ⟧`, with
//! subscripts as `_{i}`, powers as `^(5)` and signs such as `≤`, and what is set as code in `‹ ›`.
//!
//! | File | Its job |
//! |---|---|
//! | `plain.rs` | the plain form of Markdown or HTML, and of a browser's copy |
//! | `page.rs` | sections, sentences and samples |
//! | `picture.rs`, `prose.rs` | the input's lines, drawn or told, into the `Layout` of `layout.rs` |
//! | `promises.rs` | a sentence's rules, from `formula.rs` and the tables of `phrases.rs` |
//! | `draft.rs` | the format, with a `?` line for whatever is in doubt |

mod draft;
mod formula;
mod layout;
mod page;
mod phrases;
mod picture;
mod plain;
mod promises;
mod prose;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use regex_lite::{Captures, Regex};

use crate::base::order;
use crate::base::text::escape;
use crate::model::{SIZE_LIMITS_MIB, Settings, TIME_LIMITS_MS};
use crate::workspace::Sample;
use draft::Draft;
use page::Page;

/// A saved page has the site's scripts and styles in it.
pub const MAX_SIZE: u64 = 2 << 20;
/// Lines of the plain form, around text whose lines are to stay as they are.
const BLOCK_START: &str = "\u{1}";
const BLOCK_END: &str = "\u{2}";

pub struct Statement {
    pub samples: Vec<Sample>,
    /// The limits, and how answers are compared.
    pub settings: Settings,
    pub has_several_answers: bool,
    /// The text of `input.format`. It accepts every sample.
    pub format: Result<String, Lost>,
    /// What was read in one of two ways.
    pub remarks: Vec<String>,
}

/// Why there is no format, and as much of one as was written.
#[derive(Debug)]
pub struct Lost {
    pub cause: String,
    pub draft: String,
}

/// Fails if the text is no statement of one problem, with samples that a format could describe.
pub fn read(text: &str) -> Result<Statement> {
    let page = Page::read(text)?;
    ensure!(!page.is_interactive, "the problem is interactive, so its input has no format to read");
    ensure!(!page.samples.is_empty(), "it has no sample; copy the page down to its examples");

    let mut remarks = Vec::new();
    let format = Draft::new(&page).and_then(|mut draft| {
        let text = draft.finish()?;
        remarks = draft.remarks;
        let choices = choices(&page, &text);
        remarks.extend(choices.clone());
        Ok(choices.map(|it| format!("# Check that {it}.\n")).unwrap_or_default() + &text)
    });
    let output = page.output.join(" ");
    let has_several_answers = re!(phrases::SEVERAL_ANSWERS).is_match(&output);
    let settings = settings(&page, &output);
    Ok(Statement { samples: page.samples, settings, has_several_answers, format, remarks })
}

/// The numbers of a flat copy that went into the format, and could have meant something else.
fn choices(page: &Page, format: &str) -> Option<String> {
    let is_used = |read: &str| format.contains(read) || format.contains(&read.replace("10^", "e"));
    let used = page.choices.iter().filter(|(_, read)| is_used(read));
    let all = order::distinct(used.map(|(flat, read)| format!("{flat} means {read}")));
    (!all.is_empty()).then(|| format!("{}: the copy does not show powers", all.join(", ")))
}

fn settings(page: &Page, output: &str) -> Settings {
    let error = re!(
        r"(?i)\b(?:absolute|relative)\b[^.]*?\b(?:error|difference|precision)[^.]*?⟦[^⟧]*?(?:10\^?\(?-|1e-)(\d\d?)"
    );
    let error = error.captures(output);
    let tolerance = |kind| {
        let error = error.as_ref().filter(|it| it[0].to_lowercase().contains(kind))?;
        format!("1e-{}", &error[1]).parse().ok()
    };
    Settings {
        time_limit_ms: page.time_limit_ms.filter(|it| TIME_LIMITS_MS.contains(it)),
        memory_limit_mib: page.memory_limit_mib.filter(|it| SIZE_LIMITS_MIB.contains(it)),
        abs_tolerance: tolerance("absolute"),
        rel_tolerance: tolerance("relative"),
        ignore_case: re!(phrases::ANY_CASE).is_match(output).then_some(true),
        ..Settings::default()
    }
}

/// A sentence of the plain form, as one line for a person.
fn displayed(sentence: &str) -> String {
    let text = re!(r"_\{(\w)\}").replace_all(sentence, "_$1");
    let text = re!(r"\^\((\w+)\)").replace_all(&text, "^$1");
    escape(text.replace(['⟦', '⟧'], "").replace(['‹', '›'], "`"))
}

/// After each replacement of a table, in its order.
fn replaced(text: &str, table: &[(Regex, &str)]) -> String {
    let mut text = text.to_owned();
    for (pattern, new) in table {
        text = pattern.replace_all(&text, *new).into_owned();
    }
    text
}

/// What a group has matched, or nothing if it took no part.
fn group<'a>(found: &Captures<'a>, number: usize) -> &'a str {
    found.get(number).map_or("", |it| it.as_str())
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are the program's own")
}

fn regexes<'a>(table: &[(&str, &'a str)]) -> Vec<(Regex, &'a str)> {
    table.iter().map(|&(pattern, meaning)| (regex(pattern), meaning)).collect()
}

/// A pattern that is compiled once, when it is first used.
macro_rules! re {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| $crate::statement::regex($pattern));
        &*REGEX
    }};
}
use re;

/// The same for a table whose rows start with a pattern.
macro_rules! compiled {
    ($table:expr) => {{
        static ALL: std::sync::LazyLock<Vec<(regex_lite::Regex, &str)>> =
            std::sync::LazyLock::new(|| $crate::statement::regexes($table));
        &ALL[..]
    }};
}
use compiled;
