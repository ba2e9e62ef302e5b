//! The judges' schemes for naming test files.

use std::collections::HashSet;

use crate::workspace::Half;

fn half_called(word: &str) -> Option<Half> {
    match &*word.to_ascii_lowercase() {
        "input" | "inputs" => Some(Half::Input),
        "output" | "outputs" | "answer" | "answers" => Some(Half::Answer),
        word => Half::of_extension(word),
    }
}

/// The half that one of a path's folders names, the path's other folders, and its file.
fn split(path: &str) -> (Option<Half>, Vec<&str>, &str) {
    let mut folders: Vec<&str> = path.split('/').collect();
    let file = folders.pop().unwrap_or_default();
    let telling = folders.iter().rposition(|folder| half_called(folder).is_some());
    (telling.and_then(|at| half_called(folders.remove(at))), folders, file)
}

/// All the paths of a download. What one file is can depend on the others.
pub struct Names<'a> {
    paths: HashSet<&'a str>,
    by_folder: HashSet<(Option<Half>, Vec<&'a str>, &'a str)>,
}

impl<'a> Names<'a> {
    pub fn new(paths: HashSet<&'a str>) -> Self {
        Self { by_folder: paths.iter().map(|path| split(path)).collect(), paths }
    }

    /// Which half of which case a file is.
    pub fn classify(&self, path: &str) -> Option<(Half, String)> {
        let (by_folder, mut parts, file) = split(path);
        let stem = file.strip_suffix(".txt").or(file.strip_suffix(".TXT")).unwrap_or(file);
        // With `in/in01.txt` beside `out/in01.txt`, only the folders tell them apart.
        let is_under = |half| self.by_folder.contains(&(Some(half), parts.clone(), file));
        let twin = by_folder.filter(|_| is_under(Half::Input) && is_under(Half::Answer));
        let polygon = || match file.strip_suffix(".a") {
            Some(input) if self.paths.contains(&path[..path.len() - 2]) => {
                Some((Half::Answer, input.into()))
            }
            _ => self.paths.contains(&*format!("{path}.a")).then(|| (Half::Input, file.into())),
        };
        let is_number = file.bytes().all(|byte| byte.is_ascii_digit());
        let (half, name) = twin
            .map(|half| (half, by_word(stem).map_or(stem.into(), |(_, name)| name)))
            .or_else(polygon)
            .or_else(|| by_word(stem))
            .or_else(|| by_prefix(stem))
            .or_else(|| by_folder.map(|half| (half, stem.into())))
            .or_else(|| is_number.then(|| (Half::Input, file.into())))?;
        parts.push(&name);
        Some((half, parts.join("/")))
    }
}

/// Kattis's folders of cases.
pub const KATTIS: [&str; 2] = ["sample/", "secret/"];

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
        folders.take_while(|folder| !KATTIS.contains(folder)).collect::<Vec<_>>()
    });
    let shared = folders.reduce(|a, b| {
        a.into_iter().zip(b).take_while(|(a, b)| a == b).map(|(folder, _)| folder).collect()
    });
    shared.map(|folders| folders.concat())
}
