//! Tells whose cases are whose, where a folder holds several sources.
//!
//! Beside `a.cpp`, `a_fast.cpp`, `b.py`, `brute.py` and `gen.py` there are two problems, `a` and `b`.
//! So `a1.in` is for `a.cpp` and `b_input0.txt` is for `b.py`, but `1.in` might be for either.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};

use crate::base::files::entries;
use crate::base::text::escape;
use crate::build::Languages;
use crate::package::pairs;
use crate::package::sources::{file_name, stem};

/// A source with one of these words in its name serves a solution, and is none.
const HELPER_WORDS: &str = "bf brute bruteforce check checker chk debug example gen generate \
    generator init interactor judge lib naive rand random ref reference run sample slow spj \
    stress stupid temp tempcoderunnerfile template test tester tmp util utils validator";
/// A name of only these words says nothing of its problem.
const PLAIN_WORDS: &str =
    "ac ans answer code copy correct fast main my new old sol solution solve std tle v wa wrong";

pub struct Owners {
    /// The source's name, less its extension. All names here are in lower case.
    own: String,
    /// Those that a case may be named after.
    stems: HashSet<String>,
    /// One source for each problem that has no files of its own.
    problems: Vec<String>,
}

impl Owners {
    pub fn beside(source: &Path, languages: &Languages) -> Result<Self> {
        let folder = source.parent().unwrap_or(source);
        let own = source.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let text = std::fs::read(source).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let modules: Vec<_> = text.lines().filter_map(module_named).collect();
        let (mut sources, mut inputs) = (Vec::new(), Vec::new());
        for (name, path) in entries(folder)? {
            let serves = is_helper(&key(&name)) || modules.contains(&stem(&name));
            if languages.of_file(&path).is_ok() && (key(&name) == own || !serves) {
                sources.push(name);
            } else if name.ends_with(".in") || name.contains("_input") {
                inputs.push(name);
            }
        }

        let all: HashSet<String> = sources.iter().map(|name| key(name)).collect();
        // `ans1.txt` is not named after `ans.cpp`, nor `1.in` after a lone `1.cpp`.
        let is_number = |stem: &str| stem.parse::<u8>().is_ok();
        let has_one_number = all.iter().filter(|stem| is_number(stem)).count() == 1;
        let mut stems = all.clone();
        stems.retain(|it| pairs::half_called(it).is_none() && !(has_one_number && is_number(it)));

        let provided: HashSet<_> = inputs.iter().filter_map(|name| owner(name, &stems)).collect();
        let mut problems = sources;
        problems.retain(|name| {
            let stem = key(name);
            let is_variant = origins(&stem).any(|origin| origin != stem && all.contains(origin));
            let has_files = stem != own && provided.contains(stem.as_str());
            !is_variant && !has_files && !is_helper(&stem) && !is_plain(&stem)
        });
        problems.dedup_by_key(|name| key(name));
        // In `a/`, all that lies beside `a.cpp` is about that problem.
        if folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&own)) {
            problems.clear();
        }
        Ok(Self { own, stems, problems })
    }

    /// The sources that might each own a case that is named after none; empty unless there are two.
    pub fn rivals(&self) -> Vec<&str> {
        if self.problems.len() < 2 {
            return Vec::new();
        }
        self.problems.iter().map(String::as_str).collect()
    }

    /// The files that are named after the source, and those that are named after none.
    pub fn split(&self, paths: Vec<String>) -> Result<(Vec<String>, Vec<String>)> {
        self.check_numbers(&paths)?;
        let (mut own, mut unowned) = (Vec::new(), Vec::new());
        for path in paths {
            match owner(&path, &self.stems) {
                Some(stem) if stem == self.own => own.push(path),
                Some(_) => {}
                None => unowned.push(path),
            }
        }
        Ok((own, unowned))
    }

    /// Beside `a1.in`, `a2.in` may be the second case of `a.cpp` or the only one of `a2.cpp`.
    fn check_numbers(&self, paths: &[String]) -> Result<()> {
        let inputs = paths.iter().filter(|path| path.to_lowercase().ends_with(".in"));
        let inputs: Vec<_> = inputs.map(|path| (key(file_name(path)), path)).collect();
        for (name, path) in inputs.iter().filter(|(name, _)| self.stems.contains(name)) {
            let shorter = without_number(name);
            let is_in_series = |(other, _): &(String, _)| {
                other != shorter && without_number(other) == shorter && !self.stems.contains(other)
            };
            let is_ours = self.own == *name || self.own == shorter;
            let has_two_owners = shorter != name && self.stems.contains(shorter);
            if is_ours && has_two_owners && inputs.iter().any(is_in_series) {
                let (path, name, shorter) = (escape(path), escape(name), escape(shorter));
                bail!("it is not clear whether {path} is for {shorter} or for {name}; rename one");
            }
        }
        Ok(())
    }
}

fn key(file: &str) -> String {
    stem(file).to_lowercase()
}

fn without_number(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(['_', '-', '.'])
}

/// The longest of the stems that a file, or a folder above it, is named after.
fn owner<'a>(path: &str, stems: &'a HashSet<String>) -> Option<&'a str> {
    let path = path.to_lowercase();
    let fitting = path.split('/').flat_map(origins).filter_map(|origin| stems.get(origin));
    fitting.max_by_key(|stem| stem.len()).map(String::as_str)
}

/// The names that this one may be made from. For `ab12_big` they are `ab`, `ab12` and itself.
fn origins(name: &str) -> impl Iterator<Item = &str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let starts = name.char_indices().skip(1).map(|(at, _)| name.split_at(at));
    let starts = starts.filter(move |(start, rest)| {
        let rest = if start.ends_with(is_digit) { rest } else { rest.trim_start_matches(is_digit) };
        !rest.starts_with(char::is_alphanumeric)
    });
    starts.map(|(start, _)| start).chain([name])
}

fn words(stem: &str) -> impl Iterator<Item = &str> {
    stem.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_helper(stem: &str) -> bool {
    words(stem).any(|word| HELPER_WORDS.split(' ').any(|known| known == word))
}

fn is_plain(stem: &str) -> bool {
    let is_known = |word| PLAIN_WORDS.split(' ').any(|known| known == word);
    words(stem).next().is_some() && words(stem).all(is_known)
}

/// What a line of source imports or includes, less any extension.
fn module_named(line: &str) -> Option<&str> {
    let mut words = line.split([' ', ';', ',', '"']).filter(|word| !word.is_empty());
    let imports = ["import", "from", "mod", "#include"].contains(&words.next()?);
    words.next().filter(|_| imports).map(stem)
}
