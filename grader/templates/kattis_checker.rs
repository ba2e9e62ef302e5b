//! Kattis's default output validator: `checker INPUT ANSWER FEEDBACK/ [FLAGS] < output`.
//! The flags are the `checker_args` of `problem.toml`.

use std::io::Read;
use std::process::exit;

#[derive(Default)]
struct Flags {
    case_sensitive: bool,
    space_change_sensitive: bool,
    absolute: Option<f64>,
    relative: Option<f64>,
}

fn flags(words: &[String]) -> Flags {
    let mut flags = Flags::default();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let mut number = || Some(words.next().unwrap().parse::<f64>().unwrap());
        match word.as_str() {
            "case_sensitive" => flags.case_sensitive = true,
            "space_change_sensitive" => flags.space_change_sensitive = true,
            "float_absolute_tolerance" => flags.absolute = number(),
            "float_relative_tolerance" => flags.relative = number(),
            "float_tolerance" => {
                flags.absolute = number();
                flags.relative = flags.absolute;
            }
            _ => panic!("unknown flag {word}"),
        }
    }
    flags
}

/// The tokens, and the runs of whitespace between them if those count.
fn pieces<'a>(text: &'a [u8], flags: &Flags) -> Vec<&'a [u8]> {
    let is_space = |byte: &u8| b" \t\n\x0b\x0c\r".contains(byte);
    let runs = text.chunk_by(|a, b| is_space(a) == is_space(b));
    runs.filter(|run| flags.space_change_sensitive || !is_space(&run[0])).collect()
}

fn number(token: &[u8]) -> Option<f64> {
    std::str::from_utf8(token).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

fn agree(expected: &[u8], got: &[u8], flags: &Flags) -> bool {
    match number(expected) {
        Some(expected) if flags.absolute.or(flags.relative).is_some() => {
            let relative = flags.relative.unwrap_or(0.0) * expected.abs();
            let tolerance = relative.max(flags.absolute.unwrap_or(0.0));
            number(got).is_some_and(|got| (got - expected).abs() <= tolerance)
        }
        _ if flags.case_sensitive => expected == got,
        _ => expected.eq_ignore_ascii_case(got),
    }
}

fn shown(piece: Option<&&[u8]>) -> String {
    piece.map_or("the end".into(), |piece| format!("\"{}\"", piece.escape_ascii()))
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let flags = flags(&args[4..]);
    let (answer, mut output) = (std::fs::read(&args[2]).unwrap(), Vec::new());
    std::io::stdin().read_to_end(&mut output).unwrap();
    let (expected, got) = (pieces(&answer, &flags), pieces(&output, &flags));
    let agreed = expected.iter().zip(&got).take_while(|(a, b)| agree(a, b, &flags)).count();
    if agreed == expected.len().max(got.len()) {
        exit(42);
    }
    let message =
        format!("expected {}, got {}", shown(expected.get(agreed)), shown(got.get(agreed)));
    std::fs::write(format!("{}judgemessage.txt", args[3]), message).unwrap();
    exit(43);
}
