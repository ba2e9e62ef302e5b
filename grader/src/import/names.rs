//! The judges' schemes for naming test files.

use crate::problem::cases::Half;

fn half_called(word: &str) -> Option<Half> {
    match &*word.to_ascii_lowercase() {
        "input" | "inputs" => Some(Half::Input),
        "output" | "outputs" | "answer" | "answers" => Some(Half::Answer),
        word => Half::of_extension(word),
    }
}

/// Which half of which case a file is. `exists` says whether the download has some other path.
pub fn classify(path: &str, exists: impl Fn(&str) -> bool) -> Option<(Half, String)> {
    let mut parts: Vec<&str> = path.split('/').collect();
    let file = parts.pop()?;
    let telling_folder = parts.iter().rposition(|folder| half_called(folder).is_some());
    let by_folder = telling_folder.and_then(|at| half_called(parts.remove(at)));
    let stem = file.strip_suffix(".txt").or(file.strip_suffix(".TXT")).unwrap_or(file);

    let polygon = match file.strip_suffix(".a") {
        Some(input) if exists(&path[..path.len() - 2]) => Some((Half::Answer, input.into())),
        _ => exists(&format!("{path}.a")).then(|| (Half::Input, file.into())),
    };
    let (half, name) = polygon
        .or_else(|| by_word(stem))
        .or_else(|| by_prefix(stem))
        .or_else(|| by_folder.map(|half| (half, stem.into())))
        .or_else(|| file.bytes().all(|b| b.is_ascii_digit()).then(|| (Half::Input, file.into())))?;
    parts.push(&name);
    Some((half, parts.join("/")))
}

/// `1.in`, `rock.1.out`, `task.in.1a` and `I.1`.
fn by_word(stem: &str) -> Option<(Half, String)> {
    let mut words: Vec<&str> = stem.split('.').collect();
    let (at, half) = match words[..] {
        [.., last] if words.len() > 1 && Half::of_extension(last).is_some() => {
            (words.len() - 1, Half::of_extension(last)?)
        }
        [.., word, last] if last.starts_with(|c: char| c.is_ascii_digit()) => match word {
            "I" | "i" => (words.len() - 2, Half::Input),
            "O" | "o" => (words.len() - 2, Half::Answer),
            _ => (words.len() - 2, half_called(word)?),
        },
        _ => return None,
    };
    words.remove(at);
    Some((half, words.join(".")))
}

/// `input00` and `output_3`.
fn by_prefix(stem: &str) -> Option<(Half, String)> {
    let (word, number) = stem.split_at(stem.find(|c: char| c.is_ascii_digit())?);
    Some((half_called(word.trim_end_matches(['_', '-']))?, number.into()))
}

/// The folders that all the names start with, as a prefix; `None` if there are no names.
/// Kattis's `sample` and `secret` are no wrapping, even alone.
pub fn wrapping<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let folders = names.map(|name| {
        let folders = name.split_inclusive('/').filter(|part| part.ends_with('/'));
        folders.take_while(|folder| !["sample/", "secret/"].contains(folder)).collect::<Vec<_>>()
    });
    let shared = folders.reduce(|a, b| {
        a.into_iter().zip(b).take_while(|(a, b)| a == b).map(|(folder, _)| folder).collect()
    });
    shared.map(|folders| folders.concat())
}
