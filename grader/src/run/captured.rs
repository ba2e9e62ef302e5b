//! The two ends of a stream of any length.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use crate::base::text::{clip, readable};

const KEPT: usize = 4096;

/// The ends overlap where the stream is short.
#[derive(Default, Serialize, Deserialize)]
pub struct Captured {
    head: Vec<u8>,
    tail: Vec<u8>,
    /// Of the whole stream, in bytes.
    pub length: u64,
}

impl Captured {
    pub fn of_file(file: &File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        let kept = length.min(KEPT as u64);
        let (mut head, mut tail) = (vec![0; kept as usize], vec![0; kept as usize]);
        file.read_exact_at(&mut head, 0)?;
        file.read_exact_at(&mut tail, length - kept)?;
        Ok(Self { head, tail, length })
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        self.head.extend(bytes.iter().take(KEPT - self.head.len()));
        self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(KEPT)..]);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT));
    }

    pub fn head(&self) -> String {
        readable(&self.head)
    }

    pub fn tail(&self) -> String {
        readable(&self.tail)
    }

    pub fn contains(&self, words: &str) -> bool {
        self.head().contains(words) || self.tail().contains(words)
    }

    /// All of a short text. Of a long one, its first and last lines: the reason may be at either end.
    pub fn excerpt(&self) -> String {
        let (head, tail) = (self.head(), self.tail());
        if head.len() <= 1000 && head.lines().count() <= 20 && head == tail {
            return head.trim_start().to_owned();
        }
        let first_lines: Vec<_> = head.trim_start().lines().take(4).collect();
        let start = clip(&first_lines.join("\n"), 400);

        let tenth_last_line = tail.rmatch_indices('\n').nth(9).map_or(0, |(at, _)| at + 1);
        let last_characters = tail.char_indices().nth_back(600).map_or(0, |(at, _)| at);
        format!("{start}\n…\n{}", &tail[tenth_last_line.max(last_characters)..])
    }
}
