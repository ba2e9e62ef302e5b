//! testlib, which Polygon and Codeforces use: `checker INPUT OUTPUT ANSWER`.

use super::{Conventions, Reply, Said, kattis};

pub const CONVENTIONS: Conventions = Conventions {
    valid_input: 0,
    output_on_stdin: false,
    arguments: |files| [files.input, files.output, files.answer],
    read,
};

fn read(reply: &Reply) -> Said {
    match reply.code {
        0 => Said::Accepted,
        1 | 2 => Said::Rejected(reply.stderr.excerpt()),
        kattis::YES | kattis::NO => {
            let hint = "; if it is from Kattis, set protocol = \"kattis\" in problem.toml";
            Said::Unexpected(hint.into())
        }
        _ => Said::Unexpected(String::new()),
    }
}
