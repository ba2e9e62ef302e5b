//! The last lines of a dialogue.

use std::collections::VecDeque;

use super::Side;

const LINES_KEPT: usize = 200;
const LINE_LENGTH: usize = 200;

pub struct Line {
    pub speaker: Side,
    pub text: Vec<u8>,
    is_ended: bool,
}

#[derive(Default)]
pub struct Transcript(VecDeque<Line>);

impl Transcript {
    pub fn record(&mut self, speaker: Side, bytes: &[u8]) {
        let pieces = bytes.split_inclusive(|&byte| byte == b'\n');
        let last_pieces: Vec<_> = pieces.rev().take(LINES_KEPT + 1).collect();
        for piece in last_pieces.into_iter().rev() {
            let mut text = self.take_unended(speaker);
            let words = piece.strip_suffix(b"\n").unwrap_or(piece);
            text.extend(words.iter().take(LINE_LENGTH - text.len()));
            self.0.push_back(Line { speaker, text, is_ended: piece.ends_with(b"\n") });
        }
        self.0.drain(..self.0.len().saturating_sub(LINES_KEPT));
    }

    /// The start of the line that the speaker is in the middle of, if any.
    fn take_unended(&mut self, speaker: Side) -> Vec<u8> {
        match self.0.back() {
            Some(line) if line.speaker == speaker && !line.is_ended => {
                self.0.pop_back().map(|line| line.text).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    pub fn into_lines(self) -> Vec<Line> {
        self.0.into()
    }
}
