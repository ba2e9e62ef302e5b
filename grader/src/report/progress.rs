//! Shows work in progress: a bar on a terminal, and nothing elsewhere.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle, TermLike};

use super::terminal;
use crate::base::cleanup::{self, Cleanup};
use crate::base::text::escape;
use crate::base::{Observer, Progress};

pub struct OnTerminal;

impl Observer for OnTerminal {
    fn progress(&self, doing: &str, total: u64) -> Box<dyn Progress> {
        if is_lively() { Box::new(Bar::new(doing, total)) } else { Box::new(Unseen) }
    }

    fn warn(&self, message: &str) {
        terminal::warn(message);
    }
}

/// Whether the screen may be redrawn: both streams are a terminal, and colour is welcome.
fn is_lively() -> bool {
    io::stdout().is_terminal()
        && io::stderr().is_terminal()
        && AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

/// Wipes the bar that another process may be drawing, so that a line can be printed in its place.
pub fn make_room() {
    if is_lively() {
        let _ = Term::stderr().clear_line();
    }
}

/// It leaves no trace.
struct Bar {
    bar: ProgressBar,
    _cleanup: Cleanup,
}

impl Bar {
    fn new(doing: &str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:30.cyan} {percent}% {elapsed}");
        let target =
            ProgressDrawTarget::term_like_with_hz(Box::new(Narrower(Term::buffered_stderr())), 20);
        let bar = ProgressBar::with_draw_target(Some(total), target).with_message(escape(doing));
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.tick();
        bar.enable_steady_tick(Duration::from_millis(100));
        let drawn = bar.clone();
        let _cleanup = cleanup::register(move || {
            drawn.finish_and_clear();
            drawn.set_draw_target(ProgressDrawTarget::hidden());
        });
        Self { bar, _cleanup }
    }
}

impl Progress for Bar {
    fn step(&self) {
        self.bar.inc(1);
    }

    fn set(&self, done: u64) {
        self.bar.set_position(done);
    }
}

struct Unseen;

impl Progress for Unseen {
    fn step(&self) {}

    fn set(&self, _done: u64) {}
}

/// The terminal, less a margin. A bar is padded to the full width, so the `^C` that the terminal
/// echoes would start a new line, and that line would be cleared in place of the bar's.
#[derive(Debug)]
struct Narrower(Term);

impl TermLike for Narrower {
    fn width(&self) -> u16 {
        self.0.size().1.saturating_sub(4).max(1)
    }

    fn move_cursor_up(&self, lines: usize) -> io::Result<()> {
        self.0.move_cursor_up(lines)
    }

    fn move_cursor_down(&self, lines: usize) -> io::Result<()> {
        self.0.move_cursor_down(lines)
    }

    fn move_cursor_right(&self, columns: usize) -> io::Result<()> {
        self.0.move_cursor_right(columns)
    }

    fn move_cursor_left(&self, columns: usize) -> io::Result<()> {
        self.0.move_cursor_left(columns)
    }

    fn write_line(&self, line: &str) -> io::Result<()> {
        self.0.write_line(line)
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.0.write_str(text)
    }

    fn clear_line(&self) -> io::Result<()> {
        self.0.clear_line()
    }

    fn flush(&self) -> io::Result<()> {
        self.0.flush()
    }
}
