//! The answer beside the output, around their first difference.

use std::fs::File;
use std::io::Result;

use anstyle::Style;

use super::align::{Row, align};
use super::excerpt::{self, Line, fit, visible};
use super::terminal::{BAD, DIM, GOOD, PLAIN, Page, width};
use crate::base::text::escape;
use crate::compare::{Difference, Spot, seek, token_end, without_line_end};
use crate::model::Rule;

const COLUMNS: usize = 32;
const BEFORE: u64 = 2;
const AFTER: usize = 3;
/// Lines read after the difference, so that a missing or an extra one can be recognised.
const LOOKAHEAD: u64 = 20;

struct Side {
    lines: Vec<Line>,
    goes_on: bool,
    /// The number of the line with the difference, and its index: past the lines if there is none.
    line: u64,
    focus: usize,
    /// That line around the difference: what leads up to it, the token, and the rest.
    parts: [String; 3],
    style: Style,
}

impl Side {
    /// `line` is the spot's own, unless the file has ended and the other goes on to that line.
    fn read(file: &File, spot: Spot, line: u64, style: Style) -> Result<Self> {
        let (lines, goes_on) = match line == spot.line {
            true => excerpt::around(file, spot, BEFORE, LOOKAHEAD)?,
            false => {
                (excerpt::numbered(file, line.saturating_sub(BEFORE).max(1), BEFORE + 1)?.0, false)
            }
        };
        let focus = lines.iter().take_while(|shown| shown.number < line).count();
        if line != spot.line {
            return Ok(Self { lines, goes_on, line, focus, parts: Default::default(), style });
        }

        let column = spot.offset - spot.line_start;
        let back = if column > COLUMNS as u64 * 5 / 8 { COLUMNS as u64 * 3 / 8 } else { column };
        let bytes = seek::bytes(file, spot.offset - back, back + 8 * COLUMNS as u64)?;
        let (lead, rest) = bytes.split_at(bytes.len().min(back as usize));
        let torn = lead.iter().take_while(|&&byte| back < column && byte & 0xc0 == 0x80).count();
        let lead = format!("{}{}", if back < column { "…" } else { "" }, escape(&lead[torn..]));
        let lead = fit(&lead, COLUMNS - 8);
        let rest = without_line_end(rest.split_inclusive(|&b| b == b'\n').next().unwrap_or(b""));
        let (token, rest) = rest.split_at(token_end(rest).max(1).min(rest.len()));
        let token = fit(&visible(token), COLUMNS - 1 - width(&lead));
        let room = COLUMNS - width(&lead) - width(&token);
        let rest = if token.ends_with('…') { String::new() } else { fit(&visible(rest), room) };
        Ok(Self { lines, goes_on, line, focus, parts: [lead, token, rest], style })
    }

    fn before_focus(&self, back: usize) -> Option<usize> {
        self.lines.iter().position(|line| line.number + back as u64 == self.line)
    }

    fn after_focus(&self) -> Vec<&[u8]> {
        self.lines[self.focus..].iter().map(|line| &line.bytes[..]).collect()
    }

    /// A line's number, and its text in three parts of which the middle one is marked.
    fn cell(&self, index: Option<usize>, same: bool) -> (String, [String; 3]) {
        let Some(line) = index.and_then(|index| self.lines.get(index)) else {
            return Default::default();
        };
        let text = fit(&visible(&line.bytes), COLUMNS);
        let parts = match same {
            true => [text, String::new(), String::new()],
            false if index == Some(self.focus) => self.parts.clone(),
            false => [String::new(), text, String::new()],
        };
        (line.number.to_string(), parts)
    }
}

pub fn show(
    page: &mut Page,
    rule: Rule,
    answer: &File,
    output: &File,
    at: Difference,
) -> Result<()> {
    let line = |file: &File, own: Spot, other: Spot| -> Result<u64> {
        let ended = own.offset == file.metadata()?.len() && !rule.ignores_line_breaks();
        Ok(if ended { other.line } else { own.line })
    };
    let sides = [
        Side::read(answer, at.expected, line(answer, at.expected, at.actual)?, GOOD)?,
        Side::read(output, at.actual, line(output, at.actual, at.expected)?, BAD)?,
    ];
    let [expected, actual] = &sides;
    let before = (expected.line.max(actual.line) - 1).min(BEFORE) as usize;
    let context = (1..=before).rev().map(|back| Row {
        expected: expected.before_focus(back),
        actual: actual.before_focus(back),
        same: true,
    });
    let mut aligned = align(rule, &expected.after_focus(), &actual.after_focus())?;
    if aligned.first().is_some_and(|row| row.same) {
        // The difference is further into the line than was read, or in the line's end.
        aligned[0].same = false;
    }
    let goes_on = aligned.len() > 1 + AFTER || expected.goes_on || actual.goes_on;
    let rows = context.chain(aligned.iter().take(1 + AFTER).map(|row| Row {
        expected: row.expected.map(|index| index + expected.focus),
        actual: row.actual.map(|index| index + actual.focus),
        same: row.same,
    }));
    let cells =
        |row: Row| [expected.cell(row.expected, row.same), actual.cell(row.actual, row.same)];
    let rows: Vec<_> = rows.map(|row| (row.same, cells(row))).collect();

    let digits =
        rows.iter().flat_map(|(_, cells)| cells).map(|cell| cell.0.len()).max().unwrap_or(1);
    let left = rows.iter().map(|(_, cells)| width(&cells[0].1.concat())).max().unwrap_or(0);
    let left = left.max("expected".len()) + 3;
    let gutter = digits + 3;
    page.pad(4 + gutter).cell(DIM, "expected", left + gutter).put(DIM, "actual").end();
    for (index, (same, cells)) in rows.iter().enumerate() {
        page.put(
            BAD,
            if index == before {
                "  >"
            } else if *same {
                ""
            } else {
                "  !"
            },
        );
        page.pad(if *same { 4 } else { 1 });
        for ((number, [lead, marked, rest]), side) in cells.iter().zip(&sides) {
            page.put(DIM, format!("{number:>digits$} │"))
                .pad(1)
                .plain(lead)
                .put(side.style, marked);
            page.cell(PLAIN, rest, left.saturating_sub(width(lead) + width(marked)));
        }
        page.end();
        if index == before {
            page.pad(4);
            for ((number, [lead, marked, _]), side) in cells.iter().zip(&sides) {
                let carets = "^".repeat(if number.is_empty() { 0 } else { width(marked).max(1) });
                page.pad(gutter + width(lead));
                page.cell(side.style, &carets, left.saturating_sub(width(lead)));
            }
            page.end();
        }
    }
    if goes_on {
        page.pad(4 + gutter).put(DIM, "…").end();
    }
    Ok(())
}
