//! A generator's command in `generators.yaml`, filled in as BAPCtools does it.

use anyhow::Result;
use sha2::{Digest, Sha512};

use crate::package::Generated;
use crate::package::yaml::Node;

const MAX_COUNTS: usize = 100;

/// `count: 3`, `count: [5, 7]` or `count: -1..=1`.
pub fn counts(count: &Node) -> Result<Vec<i64>> {
    let range = |text: &str| {
        let (first, last) = text.split_once("..=").unwrap_or(("1", text));
        Some((first.parse().ok()?..=last.parse().ok()?).take(MAX_COUNTS + 1).collect())
    };
    let counts: Option<Vec<i64>> = match count.text() {
        Ok(text) => range(text),
        Err(_) => count.words()?.iter().map(|word| word.parse().ok()).collect(),
    };
    let counts = counts.filter(|counts| (1..=MAX_COUNTS).contains(&counts.len()));
    counts.ok_or_else(|| count.must_be("a number, a list or a range, for 1 to 100 cases"))
}

pub fn read(command: &str, count: i64, salt: &str) -> Option<Generated> {
    let command = command.replace("{count}", &count.to_string());
    let seed = seed(&command, count, salt).to_string();
    let mut words = shlex::split(&command)?.into_iter();
    let generator = words.next()?;
    let fill = |word: String| {
        let word = word.replace("{name}", "testcase");
        let around_seed = word.split_once("{seed").and_then(|(before, rest)| {
            rest.split_once('}').map(|(_, after)| format!("{before}{seed}{after}"))
        });
        around_seed.unwrap_or(word)
    };
    let (args, file) = (words.map(fill).collect(), Some("testcase.in".into()));
    Some(Generated { generator, args, file, solution: None })
}

/// The last 31 bits of a hash of the command.
fn seed(command: &str, count: i64, salt: &str) -> u32 {
    let repeat = if count == 1 { String::new() } else { format!(":{}", count.saturating_sub(1)) };
    let hash = Sha512::digest(format!("{salt}{repeat}{}", command.trim()));
    u32::from_be_bytes([hash[60], hash[61], hash[62], hash[63]]) & 0x7fff_ffff
}
