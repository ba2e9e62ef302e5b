//! Kattis and DOMjudge: `checker INPUT ANSWER FEEDBACK/ < OUTPUT`.

use std::fs::File;

use super::{CheckerVerdict, Conventions, Reply, number};
use crate::base::files::is_taken;
use crate::base::text::clip;
use crate::model::CheckerScore;
use crate::run::Captured;

pub const YES: i32 = 42;
pub const NO: i32 = 43;
pub const NEXT_PASS: &str = "nextpass.in";

pub const CONVENTIONS: Conventions = Conventions {
    valid_input: YES,
    output_on_stdin: true,
    arguments: |files| [files.input, files.answer, files.feedback],
    read,
};

fn read(reply: &Reply) -> CheckerVerdict {
    let wants_another_pass = is_taken(&reply.feedback.join(NEXT_PASS));
    match reply.code {
        YES if wants_another_pass => CheckerVerdict::NextPass,
        YES => score(reply),
        NO if wants_another_pass => {
            CheckerVerdict::Unclear(format!("rejects the output, but also wrote {NEXT_PASS}"))
        }
        // A score that is written on rejection counts for nothing.
        NO => CheckerVerdict::Rejected(reason(reply)),
        code => {
            let hint = if code == 0 { "; the Kattis protocol wants 42 or 43" } else { "" };
            let mut words = vec![hint.to_owned()];
            words.extend(messages(reply, &["judgemessage.txt", "judgeerror.txt"]));
            CheckerVerdict::UnknownCode(words.join("\n"))
        }
    }
}

fn score(reply: &Reply) -> CheckerVerdict {
    let files = [("score.txt", None), ("score_multiplier.txt", Some(CheckerScore::Fraction))];
    let mut written = files.into_iter().filter(|(name, _)| is_taken(&reply.feedback.join(name)));
    let Some((name, unit)) = written.next() else { return CheckerVerdict::Accepted };
    if let Some((other, _)) = written.next() {
        return CheckerVerdict::Unclear(format!("wrote both {name} and {other}"));
    }
    let text = text_of(reply, name).unwrap_or_default();
    match number(&text) {
        Some(value) => CheckerVerdict::Score { value, unit, reason: reason(reply) },
        None => CheckerVerdict::Unclear(format!(
            "wrote {:?} to {name}, which is no number",
            clip(&text, 40)
        )),
    }
}

fn reason(reply: &Reply) -> String {
    let mut messages = messages(reply, &["judgemessage.txt", "teammessage.txt"]);
    messages.dedup();
    if messages.is_empty() { reply.stderr.excerpt() } else { messages.join("\n") }
}

fn messages(reply: &Reply, names: &[&str]) -> Vec<String> {
    let texts = names.iter().filter_map(|name| text_of(reply, name));
    texts.filter(|text| !text.is_empty()).collect()
}

fn text_of(reply: &Reply, name: &str) -> Option<String> {
    let path = reply.feedback.join(name);
    // Opening a named pipe would wait for ever.
    let file = if path.is_file() { File::open(path).ok()? } else { return None };
    Some(Captured::of_file(&file).ok()?.excerpt())
}
