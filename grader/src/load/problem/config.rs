//! `problem.toml`.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use toml::de::{DeTable, DeValue};

use crate::base::text::{self, clip, shown};
use crate::check::{Compare, Rule, Tolerance};
use crate::cli::suggest;
use crate::process::{Bytes, Limits};

pub const FILE: &str = "problem.toml";
pub const TIME_LIMITS_MS: RangeInclusive<u64> = 1..=86_400_000;
pub const SIZE_LIMITS_MIB: RangeInclusive<u64> = 1..=1 << 20;

/// How a checker, a validator and an interactor are called.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
}

#[derive(Default)]
pub struct Config {
    pub title: Option<String>,
    pub url: Option<String>,
    pub submit_url: Option<String>,
    pub limits: Limits,
    pub rule: Rule,
    pub raw_input: bool,
    pub protocol: Protocol,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub input_count: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { cpu: Duration::from_secs(2), memory: Bytes::mib(256), output: Bytes::mib(64) }
    }
}

/// Stores a key's value, or says which values are allowed.
type Setter = fn(&mut Config, &DeValue) -> Result<()>;

const KEYS: [(&str, Setter); 15] = [
    ("title", |c, v| string(v).map(|v| c.title = Some(v))),
    ("url", |c, v| string(v).map(|v| c.url = Some(v))),
    ("submit_url", |c, v| string(v).map(|v| c.submit_url = Some(v))),
    ("time_limit_ms", |c, v| {
        whole(v, TIME_LIMITS_MS).map(|v| c.limits.cpu = Duration::from_millis(v))
    }),
    ("memory_limit_mib", |c, v| whole(v, SIZE_LIMITS_MIB).map(|v| c.limits.memory = Bytes::mib(v))),
    ("output_limit_mib", |c, v| whole(v, SIZE_LIMITS_MIB).map(|v| c.limits.output = Bytes::mib(v))),
    ("compare", |c, v| {
        let kinds =
            [("exact", Compare::Exact), ("lines", Compare::Lines), ("tokens", Compare::Tokens)];
        one_of(v, &kinds).map(|v| c.rule.compare = v)
    }),
    ("abs_tolerance", |c, v| fraction(v).map(|v| c.tolerance().absolute = v)),
    ("rel_tolerance", |c, v| fraction(v).map(|v| c.tolerance().relative = v)),
    ("ignore_case", |c, v| boolean(v).map(|v| c.rule.ignore_case = v)),
    ("raw_input", |c, v| boolean(v).map(|v| c.raw_input = v)),
    ("protocol", |c, v| {
        let protocols = [("testlib", Protocol::Testlib), ("kattis", Protocol::Kattis)];
        one_of(v, &protocols).map(|v| c.protocol = v)
    }),
    ("input_file", |c, v| file_name(v).map(|v| c.input_file = Some(v))),
    ("output_file", |c, v| file_name(v).map(|v| c.output_file = Some(v))),
    ("input_count", |c, v| whole(v, 1..=u32::MAX.into()).map(|v| c.input_count = Some(v))),
];

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read_to_string(path)?;
        let table = DeTable::parse(&text).map_err(|error| syntax_error(path, &text, &error))?;
        let mut entries: Vec<_> = table.get_ref().iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut config = Self::default();
        for &(key, value) in &entries {
            let place = place(path, &text, key.span().start);
            let Some((name, set)) = KEYS.iter().find(|(name, _)| name == key.get_ref()) else {
                let names = KEYS.map(|(name, _)| name);
                let advice = suggest::nearest(key.get_ref(), names)
                    .unwrap_or_else(|| format!("; the keys are {}", names.join(", ")));
                bail!("{place}: unknown key {}{advice}", text::escape(&**key.get_ref()));
            };
            set(&mut config, value.get_ref()).map_err(|allowed| {
                let found = clip(&text::escape(&text[value.span()]), 40);
                anyhow!("{place}: {name} must be {allowed}, not {found}")
            })?;
        }
        if config.rule.tolerance.is_some() {
            let compare = entries.iter().find(|(key, _)| key.get_ref() == "compare");
            if let Some((key, _)) = compare.filter(|_| config.rule.compare != Compare::Tokens) {
                let place = place(path, &text, key.span().start);
                bail!("{place}: with a tolerance, compare must be \"tokens\" or be left out");
            }
            config.rule.compare = Compare::Tokens;
        }
        Ok(config)
    }

    fn tolerance(&mut self) -> &mut Tolerance {
        self.rule.tolerance.get_or_insert_default()
    }

    /// The limits of a helper program, which may be a brute force.
    pub fn helper_limits(&self) -> Limits {
        Limits {
            cpu: (self.limits.cpu * 10).max(Duration::from_secs(10)),
            memory: Bytes(self.limits.memory.0 * 2).max(Bytes::mib(2048)),
            output: self.limits.output.max(Bytes::mib(1024)),
        }
    }
}

pub fn syntax_error(path: &Path, text: &str, error: &toml::de::Error) -> anyhow::Error {
    let start = error.span().map_or(0, |span| span.start);
    // Escaped, the line shows what an editor hides, such as a no-break space from a web page.
    let line = text.lines().nth(line_of(text, start) - 1).unwrap_or_default();
    anyhow!("{}: {}\n{}", place(path, text, start), error.message(), clip(&text::escape(line), 80))
}

fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

fn place(path: &Path, text: &str, offset: usize) -> String {
    format!("{} line {}", shown(path), line_of(text, offset))
}

fn string(value: &DeValue) -> Result<String> {
    value.as_str().map(str::to_owned).context("text in quotes")
}

fn boolean(value: &DeValue) -> Result<bool> {
    value.as_bool().context("true or false")
}

fn whole(value: &DeValue, allowed: RangeInclusive<u64>) -> Result<u64> {
    let number = value.as_integer().and_then(|n| u64::from_str_radix(n.as_str(), n.radix()).ok());
    number
        .filter(|number| allowed.contains(number))
        .with_context(|| format!("a whole number from {} to {}", allowed.start(), allowed.end()))
}

fn fraction(value: &DeValue) -> Result<f64> {
    let digits = value.as_float().map(|n| n.as_str()).or(value.as_integer().map(|n| n.as_str()));
    let number = digits.and_then(|digits| digits.parse::<f64>().ok());
    number.filter(|n| n.is_finite() && *n >= 0.0).context("a number of 0 or more, such as 1e-6")
}

fn one_of<T: Copy>(value: &DeValue, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices.iter().find(|(name, _)| value.as_str() == Some(name));
    chosen.map(|&(_, choice)| choice).with_context(|| {
        choices.iter().map(|(name, _)| format!("{name:?}")).collect::<Vec<_>>().join(" or ")
    })
}

/// Whether a name stands for a file in a folder, and for nothing outside it.
pub fn is_file_name(name: &str) -> bool {
    let steers = |c: char| c == '/' || c == '\\' || c.is_control();
    !matches!(name, "" | "." | "..") && name.len() <= 200 && !name.contains(steers)
}

fn file_name(value: &DeValue) -> Result<String> {
    string(value).ok().filter(|name| is_file_name(name)).context("a file's name, with no folder")
}
