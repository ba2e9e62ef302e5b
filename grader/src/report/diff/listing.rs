//! Lists the differences between an answer and an output of any size, on a page of bounded length.

use std::fs::File;
use std::io::Result;

use anstyle::Style;

use super::hunks::{CONTEXT, Hunks, Pair};
use crate::base::text::{clip, escape};
use crate::compare::{Item, Items, seek};
use crate::model::Rule;
use crate::report::excerpt::visible;
use crate::report::failure::Listed;
use crate::report::terminal::{BAD, DIM, GOOD, PLAIN, Page};

/// The listing stops after about this many lines.
const PAGE_LINES: usize = 300;
/// Longer lines are compared token by token, in place of being printed.
const LONG_LINE: usize = 200;
/// Of a longer token, only this much around the difference is shown.
const LONG_TOKEN: u64 = 60;
/// So that one long line leaves room for the others.
const LINES_PER_LONG_LINE: usize = 40;

/// How the answer's side and the output's are marked.
const MARKS: [(&str, Style); 2] = [("-", GOOD), ("+", BAD)];

struct Listing<'a> {
    page: &'a mut Page,
    rule: Rule,
    /// How many more lines fit.
    room: usize,
    listed: Listed,
}

pub fn show(page: &mut Page, rule: Rule, answer: &File, output: &File) -> Result<Listed> {
    page.pad(2).put(GOOD, "- expected").pad(2).put(BAD, "+ actual").end();
    let mut listing = Listing { page, rule, room: PAGE_LINES, listed: Listed::All };
    let lines = [Items::lines(rule, answer)?, Items::lines(rule, output)?];
    let all_words = |file| Items::words(rule, file, 0..file.metadata()?.len());
    let words = [all_words(answer)?, all_words(output)?];

    let by_tokens = rule.ignores_line_breaks();
    let line_counts = [lines[0].count()?, lines[1].count()?];
    let is_broken_elsewhere =
        by_tokens && line_counts[0] != line_counts[1] && words[0].count()? == words[1].count()?;
    if !is_broken_elsewhere {
        let digits = (line_counts[0].max(line_counts[1]) + 1).to_string().len();
        listing.lines(lines, digits)?;
    }
    if by_tokens && listing.room == PAGE_LINES {
        listing.tokens(words, &[" ".into(), " ".into()], PAGE_LINES)?;
    }
    Ok(listing.listed)
}

impl Listing<'_> {
    fn lines(&mut self, sides: [Items; 2], digits: usize) -> Result<()> {
        let mut hunks = Hunks::new(sides);
        while let Some(hunk) = hunks.next()? {
            if hunk.follows_gap && self.room < PAGE_LINES {
                self.page.pad(digits + 3).put(DIM, "⋮");
                self.end_line();
            }
            for (index, pair) in hunk.pairs.iter().enumerate() {
                if self.room == 0
                    && let Some(next) = hunk.pairs[index..].iter().find(|pair| !pair.same)
                {
                    self.stop(digits + 3, "line", next);
                    return Ok(());
                }
                self.line(pair, digits)?;
            }
        }
        Ok(())
    }

    fn line(&mut self, pair: &Pair, digits: usize) -> Result<()> {
        let gutter = |line: &Item| format!(" {:>digits$} │ ", line.number);
        match &pair.items {
            [_, Some(line)] if pair.same => {
                self.page.pad(3).put(DIM, gutter(line));
                self.page.plain(clip(&escape(&line.start), LONG_LINE));
                self.end_line();
            }
            [Some(a), Some(b)] if a.length().max(b.length()) > LONG_LINE as u64 => {
                let words = |line| words_of(self.rule, line);
                self.tokens([words(a)?, words(b)?], &[gutter(a), gutter(b)], LINES_PER_LONG_LINE)?;
            }
            lines => {
                for (line, (sign, style)) in lines.iter().zip(MARKS) {
                    let Some(line) = line else { continue };
                    self.page.pad(2).put(style, sign).put(DIM, gutter(line));
                    self.page.put(style, clip(&visible(&line.start), LONG_LINE));
                    self.end_line();
                }
            }
        }
        Ok(())
    }

    /// The places where two long lines differ, in about `most` lines.
    fn tokens(&mut self, sides: [Items; 2], gutters: &[String; 2], most: usize) -> Result<()> {
        let rule = sides[0].rule;
        let mut hunks = Hunks::new(sides);
        let mut used = 0;
        while let Some(hunk) = hunks.next()? {
            for piece in hunk.pairs.chunks(4 * CONTEXT) {
                if used >= most
                    && let Some(next) = piece.iter().find(|pair| !pair.same)
                {
                    self.stop(gutters[0].chars().count() + 3, "token", next);
                    return Ok(());
                }
                for (side, gutter) in gutters.iter().enumerate() {
                    self.run_of_tokens(rule, piece, side, gutter)?;
                }
                used += 2;
            }
        }
        Ok(())
    }

    fn run_of_tokens(&mut self, rule: Rule, run: &[Pair], side: usize, gutter: &str) -> Result<()> {
        let Some(first) = run.iter().find_map(|pair| pair.items[side].as_ref()) else {
            return Ok(());
        };
        let (sign, style) = MARKS[side];
        self.page.pad(2).put(style, sign).put(DIM, format!("{gutter}from token {}:", first.number));
        for pair in run {
            let Some(token) = &pair.items[side] else { continue };
            let parting = match &pair.items[1 - side] {
                Some(other) if !pair.same => token.parts_from(other, rule)?,
                _ => None,
            };
            let text = quoted(token, parting.unwrap_or(0))?;
            match pair.same {
                true => self.page.pad(1).put(PLAIN, text),
                false => self.page.pad(1).put(style, format!("[{text}]")),
            };
        }
        self.end_line();
        Ok(())
    }

    /// Says where the first difference is that found no room.
    fn stop(&mut self, indent: usize, unit: &str, next: &Pair) {
        let place = match &next.items {
            [_, Some(item)] => format!("{unit} {} of the output", item.number),
            [Some(item), None] => format!("{unit} {} of the answer", item.number),
            [None, None] => return,
        };
        self.page.pad(indent).put(DIM, format!("… more differences, from {place}"));
        self.end_line();
        self.listed = Listed::Part;
    }

    fn end_line(&mut self) {
        self.page.end();
        self.room = self.room.saturating_sub(1);
    }
}

fn words_of<'a>(rule: Rule, line: &Item<'a>) -> Result<Items<'a>> {
    Items::words(rule, line.file, line.bytes.clone())
}

/// A token, or the part of a long one around an offset in it.
fn quoted(token: &Item, around: u64) -> Result<String> {
    if token.length() <= LONG_TOKEN {
        return Ok(escape(&token.start));
    }
    let start = around.saturating_sub(LONG_TOKEN / 2);
    let end = token.length().min(start + LONG_TOKEN);
    let bytes = seek::bytes(token.file, token.bytes.start + start, end - start)?;
    let before = if start > 0 { format!("({start} bytes)…") } else { String::new() };
    let after = if end < token.length() { "…" } else { "" };
    Ok(format!("{before}{}{after}", escape(bytes)))
}
