//! Cuts a format into lines of tokens, and tells its layout from its rules and its promises.

use super::Mistake;
use super::ranges::LARGEST;
use crate::base::text::escape;

/// It bounds how deep an expression nests.
const MAX_TOKENS: usize = 400;
pub const MAX_DECIMALS: u32 = 18;

/// How each sign may be written. One that starts with another comes before that.
const SIGNS: [(&str, &str); 28] = [
    ("<=", "<="),
    (">=", ">="),
    ("==", "=="),
    ("!=", "!="),
    ("**", "^"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("=", "=="),
    ("<", "<"),
    (">", ">"),
    ("+", "+"),
    ("-", "-"),
    ("−", "-"),
    ("*", "*"),
    ("×", "*"),
    ("·", "*"),
    ("/", "/"),
    ("%", "%"),
    ("^", "^"),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    ("{", "{"),
    ("}", "}"),
    (",", ","),
    (":", ":"),
];
pub const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// `0.25` is 25 with 2 decimals.
    Number {
        units: i128,
        decimals: u32,
    },
    Quoted(&'a str),
    Sign(&'static str),
}

pub struct SourceLine<'a> {
    pub number: usize,
    pub indent: usize,
    pub tokens: Vec<Token<'a>>,
}

#[derive(Default)]
pub struct Lines<'a> {
    pub layout: Vec<SourceLine<'a>>,
    pub rules: Vec<SourceLine<'a>>,
    pub promises: Vec<String>,
}

pub fn lines(source: &str) -> Result<Lines<'_>, Mistake> {
    let mut lines = Lines::default();
    for (number, text) in (1..).zip(source.lines()) {
        let words = text.trim_start();
        if let Some(promise) = words.strip_prefix('?') {
            lines.promises.push(promise.trim().to_owned());
            continue;
        }
        let tokens = tokens(words).map_err(|message| Mistake { line: number, message })?;
        let margin = &text[..text.len() - words.len()];
        let indent = margin.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let line = SourceLine { number, indent, tokens };
        if is_rule(&line.tokens) {
            lines.rules.push(line);
        } else if !line.tokens.is_empty() {
            lines.layout.push(line);
        }
    }
    Ok(lines)
}

fn is_rule(tokens: &[Token]) -> bool {
    let compares = |token: &Token| match token {
        Token::Sign(sign) => COMPARISONS.contains(sign),
        _ => *token == Token::Name("in"),
    };
    match tokens {
        [Token::Name("repeat"), ..] => false,
        [Token::Name(_), Token::Sign("("), ..] => true,
        _ => tokens.iter().any(compares),
    }
}

fn tokens(mut rest: &str) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
        let (token, after) = if let Some(inside) = rest.strip_prefix(['"', '“']) {
            let (text, after) = inside.split_once(['"', '”']).ok_or("a quote is not closed")?;
            (Token::Quoted(text), after)
        } else if first.is_ascii_digit() {
            number(rest)?
        } else if first.is_alphabetic() || first == '_' {
            let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            (Token::Name(&rest[..rest.len() - after.len()]), after)
        } else {
            let sign = SIGNS.iter().find(|(written, _)| rest.starts_with(written));
            let (written, sign) = sign.ok_or_else(|| unknown_sign(first))?;
            (Token::Sign(sign), &rest[written.len()..])
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    if tokens.len() > MAX_TOKENS {
        return Err(format!("it has over {MAX_TOKENS} names, numbers and signs; split it"));
    }
    Ok(tokens)
}

fn unknown_sign(sign: char) -> String {
    let advice = match sign {
        '|' => "write len(s) or abs(x)",
        '\'' => "put a word in double quotes",
        '.' | '…' => "write a list as a[n], and a range as 1 <= x <= 9",
        '&' | ';' => "put each rule on a line of its own",
        _ => "a comment starts with #, and a promise with ?",
    };
    format!("{} has no meaning here; {advice}", escape(sign.to_string()))
}

/// `200000`, `200_000`, `2e5`, `0.5` or `1e-9`.
fn number(text: &str) -> Result<(Token<'_>, &str), String> {
    fn digits(text: &str) -> (&str, &str) {
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '_').unwrap_or(text.len()))
    }
    let (whole, rest) = digits(text);
    let (fraction, mut rest) = match rest.strip_prefix('.').map(digits) {
        Some((fraction, after)) if !fraction.is_empty() => (fraction.replace('_', ""), after),
        _ => (String::new(), rest),
    };
    let mut exponent = -(fraction.len() as i64);
    if let Some(after) = rest.strip_prefix(['e', 'E']) {
        let (size, after_size) = digits(after.strip_prefix(['-', '+']).unwrap_or(after));
        if let Ok(size) = size.parse::<u16>() {
            exponent += i64::from(size) * if after.starts_with('-') { -1 } else { 1 };
            rest = after_size;
        }
    }
    if rest.starts_with(char::is_alphabetic) {
        return Err("a number runs into a name; write a product as 2*n".into());
    }
    let factor = 10i128.saturating_pow(exponent.max(0) as u32);
    let units = format!("{whole}{fraction}").replace('_', "").parse().unwrap_or(i128::MAX);
    let (units, decimals) = (units.saturating_mul(factor), (-exponent).max(0) as u32);
    if units > LARGEST {
        return Err(TOO_LARGE.into());
    }
    if decimals > MAX_DECIMALS {
        return Err(format!("a number may have at most {MAX_DECIMALS} decimals"));
    }
    Ok((Token::Number { units, decimals }, rest))
}

pub const TOO_LARGE: &str =
    "numbers go up to 10^36; make a longer one a word, with s in \"0-9\" and len(s) <= 100";
