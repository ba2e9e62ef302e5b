//! The report of `diff`: all that is wrong with one output.

use std::fs;

use anstyle::Style;
use anyhow::Result;

use super::align::{Row, align};
use super::excerpt::{visible, without_line_end};
use super::failure::{self, Room};
use crate::base::text::{clip, escape};
use crate::cli::suggest;
use crate::cli::terminal::{BAD, DIM, GOOD, PLAIN, Page};
use crate::judge::{Basis, Evidence, Judged};
use crate::model::{Fault, Problem, Rule, Verdict};

/// Equal lines or tokens shown on each side of a difference.
const CONTEXT: usize = 3;
/// Longer lines are compared token by token, in place of being printed.
const LONG_LINE: usize = 200;
/// Lines shown of what is not itself the difference.
const GLIMPSE: u64 = 40;

pub fn show(page: &mut Page, problem: &Problem, case: &Judged) {
    let room = Room { input: GLIMPSE, stderr: GLIMPSE as usize };
    failure::explain(page, problem, case, &room, |page, evidence| {
        whole(page, problem.rule, case, evidence)
    });
}

/// Why nothing ran, with all of the compiler's message that was kept.
pub fn show_fault(page: &mut Page, id: &str, fault: &Fault) {
    let message = suggest::message_of(fault);
    let (first, rest) = message.split_once('\n').unwrap_or((&message, ""));
    super::headline(page, id, fault.verdict, first);
    rest.lines().for_each(|line| _ = page.pad(2).line(line));
}

fn whole(page: &mut Page, rule: Rule, case: &Judged, evidence: &Evidence) -> Result<()> {
    match (&evidence.basis, &evidence.answer) {
        (Basis::Difference(_), Some(answer)) => {
            lines(page, rule, &fs::read(&answer.path)?, &fs::read(&evidence.output)?);
        }
        (Basis::Dialogue(lines), _) => failure::dialogue(page, lines),
        (Basis::Checker, answer) => {
            let named = failure::named_line(case);
            let first = named.map_or(1, |line| line.saturating_sub(GLIMPSE).max(1));
            failure::numbered(page, &evidence.output, first, 2 * GLIMPSE + 1, named)?;
            if let Some(answer) = answer.as_ref().filter(|_| case.verdict() == Verdict::Wa) {
                page.pad(2).put(DIM, "one accepted answer:").end();
                failure::start_of(page, "", &answer.path, GLIMPSE)?;
            }
        }
        _ => failure::numbered(page, &evidence.output, 1, GLIMPSE, None)?,
    }
    Ok(())
}

fn split_lines(rule: Rule, text: &[u8]) -> Vec<&[u8]> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let mut lines: Vec<_> = lines.map(without_line_end).collect();
    while lines.last().is_some_and(|line| rule.ignores_trailing_line(line)) {
        lines.pop();
    }
    lines
}

/// The runs of rows that differ, each with its context.
fn hunks(rows: &[Row]) -> Vec<&[Row]> {
    let mut ranges: Vec<std::ops::Range<usize>> = Vec::new();
    for (at, _) in rows.iter().enumerate().filter(|(_, row)| !row.same) {
        let range = at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1);
        match ranges.last_mut() {
            Some(last) if last.end >= range.start => last.end = range.end,
            _ => ranges.push(range),
        }
    }
    ranges.into_iter().map(|range| &rows[range]).collect()
}

/// One side of the comparison, and how its lines are marked.
struct Side<'a> {
    items: Vec<&'a [u8]>,
    index: fn(&Row) -> Option<usize>,
    sign: &'static str,
    style: Style,
}

fn sides<'a>(expected: Vec<&'a [u8]>, actual: Vec<&'a [u8]>) -> [Side<'a>; 2] {
    [
        Side { items: expected, index: |row| row.expected, sign: "-", style: GOOD },
        Side { items: actual, index: |row| row.actual, sign: "+", style: BAD },
    ]
}

fn lines(page: &mut Page, rule: Rule, answer: &[u8], output: &[u8]) {
    let sides = sides(split_lines(rule, answer), split_lines(rule, output));
    let [expected, actual] = &sides;
    let digits = expected.items.len().max(actual.items.len()).to_string().len();
    let number = |index: usize| format!(" {:>digits$} │ ", index + 1);
    page.pad(2).put(GOOD, "- expected").pad(2).put(BAD, "+ actual").end();
    let token_count = |text| rule.words(text).len();
    if rule.ignores_line_breaks()
        && expected.items.len() != actual.items.len()
        && token_count(answer) == token_count(output)
    {
        // The lines are broken in other places, which does not count.
        return tokens(page, rule, [" ".into(), " ".into()], answer, output);
    }
    for (index, hunk) in hunks(&align(rule, &expected.items, &actual.items)).iter().enumerate() {
        if index > 0 {
            page.pad(digits + 3).put(DIM, "⋮").end();
        }
        for row in *hunk {
            let pair = row.expected.zip(row.actual);
            match pair.map(|(a, b)| ([a, b], [expected.items[a], actual.items[b]])) {
                Some(([_, at], [_, line])) if row.same => {
                    let line = clip(&escape(&line[..line.len().min(1024)]), LONG_LINE);
                    page.pad(3).put(DIM, number(at)).line(line);
                }
                Some((at, [a, b])) if a.len().max(b.len()) > LONG_LINE => {
                    tokens(page, rule, at.map(number), a, b);
                }
                _ => {
                    for (side, at) in sides.iter().filter_map(|s| Some((s, (s.index)(row)?))) {
                        page.pad(2).put(side.style, side.sign).put(DIM, number(at));
                        page.put(side.style, visible(side.items[at])).end();
                    }
                }
            }
        }
    }
}

/// The places where two long lines differ.
fn tokens(page: &mut Page, rule: Rule, numbers: [String; 2], a: &[u8], b: &[u8]) {
    let sides = sides(rule.words(a), rule.words(b));
    for hunk in hunks(&align(rule.for_words(), &sides[0].items, &sides[1].items)) {
        for piece in hunk.chunks(4 * CONTEXT) {
            for (side, number) in sides.iter().zip(&numbers) {
                let Some(first) = piece.iter().find_map(side.index) else { continue };
                page.pad(2).put(side.style, side.sign);
                page.put(DIM, format!("{number}from token {}:", first + 1));
                for (row, at) in piece.iter().filter_map(|row| Some((row, (side.index)(row)?))) {
                    let token = escape(side.items[at]);
                    match row.same {
                        true => page.pad(1).put(PLAIN, token),
                        false => page.pad(1).put(side.style, format!("[{token}]")),
                    };
                }
                page.end();
            }
        }
    }
}
