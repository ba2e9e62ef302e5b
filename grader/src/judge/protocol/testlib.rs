//! testlib, which Polygon and Codeforces use: `checker INPUT OUTPUT ANSWER`.

use super::{CheckerVerdict, Conventions, Reply, kattis, number};
use crate::base::text::clip;
use crate::model::CheckerScore;

pub const CONVENTIONS: Conventions = Conventions {
    valid_input: 0,
    output_on_stdin: false,
    arguments: |files| [files.input, files.output, files.answer],
    read,
};

const POINTS_CODE: i32 = 7;
const PARTIAL: &str = "partially correct (";
/// How testlib's message starts when it does not accept.
const NOT_ACCEPTED: [&str; 5] =
    ["wrong answer", "wrong output format", "unexpected eof", "FAIL ", "points "];
/// The first words of checkers that print their verdict, and exit 0 whatever it is.
const PRINTED_REJECTIONS: [&str; 12] = [
    "wa",
    "pe",
    "pc",
    "no",
    "wrong",
    "incorrect",
    "invalid",
    "false",
    "fail",
    "failed",
    "rejected",
    "partial",
];

fn read(reply: &Reply) -> CheckerVerdict {
    if let Some(partial) = partial_credit(reply) {
        return partial;
    }
    match reply.code {
        0 => contradiction(reply).map_or(CheckerVerdict::Accepted, CheckerVerdict::Unclear),
        1 | 2 => CheckerVerdict::Rejected(reply.stderr.excerpt()),
        // Only where testlib is built to tell this from a wrong format.
        8 if line_after(reply, "unexpected eof").is_some() => {
            CheckerVerdict::Rejected(reply.stderr.excerpt())
        }
        POINTS_CODE => points(reply).unwrap_or_else(|| {
            CheckerVerdict::UnknownCode(
                ", which means a score, but did not say `points NUMBER`".into(),
            )
        }),
        kattis::YES | kattis::NO => {
            let hint = "; if it is from Kattis, set protocol = \"kattis\" in problem.toml";
            CheckerVerdict::UnknownCode(hint.into())
        }
        _ => CheckerVerdict::UnknownCode(String::new()),
    }
}

/// The rest of the last line of stderr that starts so. A checker may log other lines first.
fn line_after(reply: &Reply, start: &str) -> Option<String> {
    [reply.stderr.tail(), reply.stderr.head()].iter().find_map(|text| {
        text.lines().rev().find_map(|line| line.strip_prefix(start)).map(str::to_owned)
    })
}

/// `_pc(n)` exits with n, or with 50 + n, so its code alone would read as another verdict.
fn partial_credit(reply: &Reply) -> Option<CheckerVerdict> {
    let line = line_after(reply, PARTIAL)?;
    let (percent, reason) = line.split_once(')')?;
    let percent: u16 = percent.parse().ok()?;
    let is_its_code = [0, 50].iter().any(|base| (base + i32::from(percent)) % 256 == reply.code);
    let (unit, reason) = (Some(CheckerScore::Percent), reason.trim().to_owned());
    is_its_code.then_some(CheckerVerdict::Score { value: percent.into(), unit, reason })
}

fn points(reply: &Reply) -> Option<CheckerVerdict> {
    let line = line_after(reply, "points ")?;
    let (value, reason) = line.split_once(' ').unwrap_or((&line, ""));
    Some(CheckerVerdict::Score { value: number(value)?, unit: None, reason: reason.to_owned() })
}

/// What a checker that exited 0 said against that.
fn contradiction(reply: &Reply) -> Option<String> {
    let says_no = NOT_ACCEPTED.iter().any(|start| line_after(reply, start).is_some());
    let otherwise = "exited with code 0, which means AC, but its message says otherwise";
    if says_no || reply.stderr.contains(PARTIAL) {
        return Some(otherwise.into());
    }
    let all = [reply.stdout, &reply.stderr.head(), &reply.stderr.tail()].join("\n");
    // After testlib's own word for AC, the message may quote anything.
    let rejects = !reply.stderr.head().starts_with("ok") && all.lines().any(is_rejection);
    printed_verdict(reply).or_else(|| rejects.then(|| otherwise.into()))
}

/// For any line, so it must not take a remark such as `no solution, as expected` for a verdict.
fn is_rejection(line: &str) -> bool {
    let line = line.to_lowercase();
    let words: Vec<_> = line.split(|c: char| !c.is_alphanumeric()).collect();
    let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
    match words[..] {
        ["ok", ..] => false,
        ["wa", ..] | ["wrong" | "incorrect" | "rejected" | "fail" | "failed"] => true,
        _ => words.windows(2).any(|two| two == ["wrong", "answer"]),
    }
}

/// The first word on stdout, if it is a verdict or a score.
fn printed_verdict(reply: &Reply) -> Option<String> {
    let word = reply.stdout.split_whitespace().next()?;
    let printed = format!("exited with code 0 and printed {}", clip(word, 40));
    let bare_word = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    if number(word).is_some() {
        Some(format!("{printed}; if it is from CMS, set protocol = \"cms\" in problem.toml"))
    } else if PRINTED_REJECTIONS.contains(&bare_word.as_str()) {
        Some(format!("{printed}; to reject an output it must exit 1, with the reason on stderr"))
    } else {
        None
    }
}
