//! Carries one side's words to the other side, and never blocks.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};

use rustix::event::{PollFd, PollFlags};
use rustix::io::{ioctl_fionbio, ioctl_fionread};

pub struct Lane {
    /// `None` once the speaker's output has ended.
    from: Option<PipeReader>,
    /// `None` once the listener has been shown that end.
    to: Option<PipeWriter>,
    /// Read, but not yet written.
    pending: Vec<u8>,
    may_pass_end: bool,
    /// How many bytes the speaker has said.
    pub total: u64,
}

impl Lane {
    pub fn new(from: PipeReader, to: PipeWriter) -> io::Result<Self> {
        ioctl_fionbio(&from, true)?;
        ioctl_fionbio(&to, true)?;
        let (from, to) = (Some(from), Some(to));
        Ok(Self { from, to, pending: Vec::new(), may_pass_end: false, total: 0 })
    }

    /// What it waits for. It reads no more until the listener has taken the last words.
    pub fn interest(&self) -> Option<PollFd<'_>> {
        if self.pending.is_empty() {
            self.from.as_ref().map(|from| PollFd::new(from, PollFlags::IN))
        } else {
            self.to.as_ref().map(|to| PollFd::new(to, PollFlags::OUT))
        }
    }

    pub fn is_ready_for_more(&self) -> bool {
        self.pending.is_empty()
    }

    /// Takes what the speaker has said since the last time, which may be nothing.
    pub fn hear<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let Some(from) = &mut self.from else { return Ok(&[]) };
        let length = match from.read(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(&[]),
            result => result?,
        };
        if length == 0 {
            self.from = None;
        }
        self.total += length as u64;
        self.pending.extend_from_slice(&buffer[..length]);
        Ok(&buffer[..length])
    }

    /// Gives the listener as much as it has room for.
    pub fn deliver(&mut self) {
        if let Some(to) = &mut self.to
            && !self.pending.is_empty()
        {
            let taken = match to.write(&self.pending) {
                Ok(length) => length,
                Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
                // The listener is gone. The words are dropped, so the speaker meets no broken pipe.
                Err(_) => self.pending.len(),
            };
            self.pending.drain(..taken);
        }
        if self.may_pass_end && self.from.is_none() && self.pending.is_empty() {
            self.to = None;
        }
    }

    /// From now on the listener may see the end, once it has had all the words.
    pub fn pass_end(&mut self) {
        self.may_pass_end = true;
        self.deliver();
    }

    /// Stops listening to a speaker that has ended, even if a stray process still has its output.
    pub fn hang_up(&mut self) {
        self.from = None;
    }

    pub fn holds_the_end(&self) -> bool {
        self.from.is_none() && !self.may_pass_end
    }

    /// Whether the listener has read every word so far.
    pub fn is_all_read(&self) -> bool {
        let unread = self.to.as_ref().and_then(|to| ioctl_fionread(to).ok());
        self.pending.is_empty() && unread.unwrap_or(0) == 0
    }
}
