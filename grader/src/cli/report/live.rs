//! A dialogue, shown while it goes on.

use anyhow::Result;

use crate::base::text::escape;
use crate::cli::terminal::{DIM, Page};
use crate::judge::Side;

#[derive(Default)]
pub struct LiveDialogue {
    /// The side that is in the middle of a line.
    speaking: Option<Side>,
    /// The dialogue goes on even if it cannot be shown.
    error: Option<anyhow::Error>,
}

impl LiveDialogue {
    pub fn show(&mut self, speaker: Side, words: &[u8]) {
        let mut page = Page::default();
        for piece in words.split_inclusive(|&byte| byte == b'\n') {
            if self.speaking != Some(speaker) {
                if self.speaking.is_some() {
                    page.end();
                }
                page.cell(DIM, &format!("{}:", speaker.name()), 12);
            }
            let line = piece.strip_suffix(b"\n");
            page.plain(escape(line.unwrap_or(piece)));
            self.speaking = Some(speaker);
            if line.is_some() {
                page.end();
                self.speaking = None;
            }
        }
        if let Err(error) = page.print() {
            self.error = Some(error);
        }
    }

    pub fn finish(self) -> Result<()> {
        if self.speaking.is_some() {
            Page::default().end().print()?;
        }
        self.error.map_or(Ok(()), Err)
    }
}
