//! Explains one case that is not AC, in a bounded number of lines.

use std::path::Path;

use anyhow::Result;

use super::excerpt::{self, fit, visible};
use super::terminal::{BAD, BOLD, DIM, DOUBTFUL, PLAIN, Page, width};
use super::{cause, headline, side_by_side};
use crate::base::text::{self, clip, display, escape};
use crate::inputs::FailingTest;
use crate::judge::{Basis, Evidence, Judged, Line};
use crate::model::Problem;

const LABEL: usize = 9;
const COLUMNS: usize = 64;
const STDERR_LINES: usize = 6;

/// How much is shown of each part.
pub struct Room<'a> {
    pub input: u64,
    /// The file to name if the input does not fit.
    pub input_file: Option<&'a Path>,
    pub stderr: usize,
    pub stderr_columns: usize,
}

/// Whether all of something found room.
#[derive(PartialEq)]
pub enum Listed {
    All,
    Part,
}

/// A failing test stands in for the whole input, and for the whole output too if it fits.
pub fn show(page: &mut Page, problem: &Problem, case: &Judged, test: Option<&FailingTest>) {
    let room =
        Room { input: 6, input_file: None, stderr: STDERR_LINES, stderr_columns: 2 * COLUMNS };
    explain(page, problem, case, test, &room, |page, evidence, of_test| match of_test {
        Some(Listed::All) => Ok(()),
        Some(Listed::Part) | None => outputs(page, problem, case, evidence),
    });
}

/// The verdict, the input or its failing test, whatever `middle` says of the output, a hint, and
/// the tail of stderr. `middle` is told how much of a failing test's output was shown.
pub fn explain(
    page: &mut Page,
    problem: &Problem,
    case: &Judged,
    test: Option<&FailingTest>,
    room: &Room,
    middle: impl FnOnce(&mut Page, &Evidence, Option<Listed>) -> Result<()>,
) {
    let subject = format!("{} {}", problem.id, case.name);
    headline(page, &subject, case.verdict(), case.judgement.reason());
    let Some(evidence) = &case.evidence else { return };
    let details = || {
        let of_test = input(page, evidence, test, room)?;
        middle(page, evidence, of_test)?;
        cause::near_miss(page, problem, evidence)
    };
    if let Err(error) = details() {
        page.pad(2).line(format!("{error:#}"));
    }
    stderr(page, case, room.stderr, room.stderr_columns);
}

pub fn short_stderr(page: &mut Page, case: &Judged) {
    stderr(page, case, STDERR_LINES, 2 * COLUMNS);
}

/// The last lines of a program's stderr.
pub fn stderr(page: &mut Page, case: &Judged, count: usize, columns: usize) -> Listed {
    let hint = "note: run with `RUST_BACKTRACE";
    let lines = case.stderr.lines().filter(|line| !line.is_empty() && !line.starts_with(hint));
    let lines: Vec<_> = lines.collect();
    for (index, line) in lines[lines.len().saturating_sub(count)..].iter().enumerate() {
        label(page, "stderr", index).pad(2).line(fit(line, columns));
    }
    // The text has lost the ends of its lines, so it may be somewhat shorter though it is whole.
    let has_start = case.stderr_length <= (case.stderr.len() + 2 * lines.len()) as u64;
    if has_start && lines.len() <= count { Listed::All } else { Listed::Part }
}

fn input(
    page: &mut Page,
    evidence: &Evidence,
    test: Option<&FailingTest>,
    room: &Room,
) -> Result<Option<Listed>> {
    let of_test = test.map(|test| cause::failing_test(page, test, room.input)).transpose()?;
    let listed = match test {
        Some(_) => Listed::Part,
        None => start_of(page, "input", &evidence.input.path, room.input)?,
    };
    if let (Listed::Part, Some(file)) = (listed, room.input_file) {
        page.plain("  the full input is in ").put(BOLD, display(file)).end();
    }
    Ok(of_test)
}

fn outputs(page: &mut Page, problem: &Problem, case: &Judged, evidence: &Evidence) -> Result<()> {
    match (&evidence.basis, &evidence.answer) {
        (Basis::Difference(at), Some(answer)) => {
            let (answer, output) = (text::open(&answer.path)?, text::open(&evidence.output)?);
            side_by_side::show(page, problem.rule, &answer, &output, *at)?;
        }
        (Basis::Dialogue(lines), _) => dialogue(page, &lines[lines.len().saturating_sub(10)..]),
        (Basis::Checker, _) => {
            let named = named_line(case);
            let first = named.map_or(1, |line| line.saturating_sub(2).max(1));
            numbered(page, &evidence.output, first, named.map_or(6, |_| 4), named)?;
        }
        _ if evidence.output.metadata()?.len() > 0 => numbered(page, &evidence.output, 1, 4, None)?,
        _ => {}
    }
    Ok(())
}

/// The N of a checker's message that starts with `line N:`, perhaps after testlib's own words.
pub fn named_line(case: &Judged) -> Option<u64> {
    let message = case.judgement.reason();
    let message = ["wrong answer ", "wrong output format "]
        .iter()
        .fold(message, |message, lead| message.strip_prefix(lead).unwrap_or(message));
    message.strip_prefix("line ")?.split_once(':')?.0.parse().ok()
}

/// Starts a line of a block. Only the first one bears the label.
fn label<'a>(page: &'a mut Page, name: &str, index: usize) -> &'a mut Page {
    page.pad(2).cell(DIM, if index == 0 { name } else { "" }, LABEL)
}

pub fn start_of(page: &mut Page, name: &str, path: &Path, count: u64) -> Result<Listed> {
    let (lines, goes_on) = excerpt::numbered(&text::open(path)?, 1, count)?;
    for (index, line) in lines.iter().enumerate() {
        label(page, name, index).pad(2).line(fit(&escape(&line.bytes), COLUMNS));
    }
    if lines.is_empty() || goes_on {
        label(page, name, lines.len()).pad(2).put(DIM, if goes_on { "…" } else { "(empty)" }).end();
    }
    let is_cut = goes_on || lines.iter().any(|line| width(&escape(&line.bytes)) > COLUMNS);
    Ok(if is_cut { Listed::Part } else { Listed::All })
}

/// Numbered lines of the output, with one of them marked.
pub fn numbered(
    page: &mut Page,
    path: &Path,
    first: u64,
    count: u64,
    mark: Option<u64>,
) -> Result<()> {
    let (lines, goes_on) = excerpt::numbered(&text::open(path)?, first, count)?;
    let last = lines.last().map_or(0, |line| line.number);
    let missing = mark.filter(|&mark| mark > last && !goes_on);
    let digits = missing.unwrap_or(last).to_string().len();
    let rows = lines.iter().map(|line| (line.number, fit(&visible(&line.bytes), COLUMNS)));
    let rows = rows.chain(missing.map(|number| (number, "(the output has ended)".into())));
    let mut shown = 0;
    for (number, text) in rows {
        let marked = Some(number) == mark;
        page.pad(2).cell(DIM, if shown == 0 { "output" } else { "" }, LABEL - 2);
        page.put(BAD, if marked { ">" } else { "" }).pad(if marked { 1 } else { 2 });
        page.put(DIM, format!("{number:>digits$}")).pad(1);
        page.put(if marked { BAD } else { PLAIN }, text).end();
        shown += 1;
    }
    if shown == 0 || goes_on && mark.is_none() {
        label(page, "output", shown).pad(2).put(DIM, if goes_on { "…" } else { "(empty)" }).end();
    }
    Ok(())
}

pub fn dialogue(page: &mut Page, lines: &[Line]) {
    if lines.is_empty() {
        label(page, "dialogue", 0).pad(2).put(DIM, "(neither side said anything)").end();
    }
    for (index, line) in lines.iter().enumerate() {
        let speaker = line.speaker.name();
        label(page, "dialogue", index).pad(2).cell(DIM, &format!("{speaker}:"), 12);
        page.line(fit(&escape(&line.text), COLUMNS));
    }
}

/// What the compiler said of the solution's own file.
pub fn warnings(page: &mut Page, warnings: &[String]) {
    const SHOWN: usize = 10;
    for warning in warnings.iter().take(SHOWN) {
        page.pad(2).put(DOUBTFUL, "warning: ").plain(clip(warning, 200)).end();
    }
    if warnings.len() > SHOWN {
        page.pad(2).put(DIM, format!("and {} more", warnings.len() - SHOWN)).end();
    }
}
