//! Kattis and DOMjudge: `checker INPUT ANSWER FEEDBACK/ < OUTPUT`.

use std::fs::File;

use super::{Conventions, Reply, Said};
use crate::process::Captured;

pub const YES: i32 = 42;
pub const NO: i32 = 43;

pub const CONVENTIONS: Conventions = Conventions {
    valid_input: YES,
    output_on_stdin: true,
    arguments: |files| [files.input, files.answer, files.feedback],
    read,
};

fn read(reply: &Reply) -> Said {
    let message = judge_message(reply);
    match reply.code {
        YES => Said::Accepted,
        NO => Said::Rejected(message.unwrap_or_else(|| reply.stderr.head())),
        code => {
            let hint = if code == 0 { "; the Kattis protocol wants 42 or 43" } else { "" };
            let message = message.map(|message| format!("\n{message}")).unwrap_or_default();
            Said::Unexpected(format!("{hint}{message}"))
        }
    }
}

fn judge_message(reply: &Reply) -> Option<String> {
    let file = File::open(reply.feedback.join("judgemessage.txt")).ok()?;
    let message = Captured::of_file(&file).ok()?.excerpt();
    (!message.is_empty()).then_some(message)
}
