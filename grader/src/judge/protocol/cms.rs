//! CMS, which the IOI uses: `checker INPUT ANSWER OUTPUT` prints an outcome from 0 to 1.

use super::{CheckerVerdict, Conventions, Reply, number};
use crate::base::text::clip;
use crate::model::CheckerScore;

pub const CONVENTIONS: Conventions = Conventions {
    valid_input: 0,
    output_on_stdin: false,
    arguments: |files| [files.input, files.answer, files.output],
    read,
};

fn read(reply: &Reply) -> CheckerVerdict {
    if reply.code != 0 {
        return CheckerVerdict::UnknownCode(
            "; a CMS checker exits 0 even for a wrong output".into(),
        );
    }
    let outcome = reply.stdout.lines().next().unwrap_or_default().trim();
    let reason = match reply.stderr.excerpt().as_str() {
        "translate:wrong" => "the output is not correct".to_owned(),
        "translate:partial" => "the output is partly correct".to_owned(),
        message => message.to_owned(),
    };
    match number(outcome) {
        // This is the protocol's only way to reject an output.
        Some(0.0) => CheckerVerdict::Rejected(reason),
        Some(value) => CheckerVerdict::Score { value, unit: Some(CheckerScore::Fraction), reason },
        None => CheckerVerdict::Unclear(format!(
            "printed {:?}, where a CMS checker prints an outcome from 0 to 1",
            clip(outcome, 40)
        )),
    }
}
