//! Tells whose cases are whose, where a folder holds several sources.
//!
//! | Source | Is |
//! |---|---|
//! | `a.cpp`, `b.py`, `c.py` | a solution: each may have cases that are named after it |
//! | `a_fast.cpp`, `main.cpp` | a solution too, but to no further problem |
//! | `brute.py`, and `dsu.py` if the source imports it | no solution |
//!
//! So `a1.in` is for `a.cpp`, and `c_input0.txt` is for `c.py`. `1.in` is named after none. It is
//! not for `c.py`, which has its own, but `a.cpp` and `b.py` are rivals for it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};

use crate::base::files::entries;
use crate::base::text::escape;
use crate::build::Languages;
use crate::package::pairs;
use crate::package::sources::stem;

/// A source with one of these words in its name serves a solution, and is none.
const HELPER_WORDS: &str = "bf brute bruteforce check checker chk debug example gen generate \
    generator init interactor judge lib naive rand random ref reference run sample slow spj \
    stress stupid temp tempcoderunnerfile template test tester tmp util utils validator";
/// A name of only these words says nothing of its problem.
const PLAIN_WORDS: &str =
    "ac ans answer code copy correct fast main my new old sol solution solve std tle v wa wrong";

/// A name here is that of a file, less its extension and in lower case.
pub struct Owners {
    /// The name of the source that is graded.
    own: String,
    /// The names that a case may be named after.
    names: HashSet<String>,
    /// The sources that might each own a case that is named after none; empty unless there are two.
    pub rivals: Vec<String>,
}

impl Owners {
    pub fn beside(source: &Path, languages: &Languages) -> Result<Self> {
        let folder = source.parent().unwrap_or(source);
        let own = name_of(&source.to_string_lossy());
        let text = std::fs::read(source).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let modules: Vec<_> = text.lines().filter_map(module_named).collect();

        let (mut solutions, mut inputs) = (Vec::new(), Vec::new());
        for (file, path) in entries(folder)? {
            let serves_another = is_helper(&name_of(&file)) || modules.contains(&stem(&file));
            if languages.of_file(&path).is_ok() && (name_of(&file) == own || !serves_another) {
                solutions.push(file);
            } else if file.ends_with(".in") || file.contains("_input") {
                inputs.push(file);
            }
        }
        let mut owners = Self { own, names: names_for_cases(&solutions), rivals: Vec::new() };
        // In `a/`, all that lies beside `a.cpp` is about that problem.
        if !folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&owners.own)) {
            owners.rivals = owners.rivals_among(solutions, &inputs);
        }
        Ok(owners)
    }

    /// One solution for each problem, but for the other problems that have inputs of their own.
    fn rivals_among(&self, mut solutions: Vec<String>, inputs: &[String]) -> Vec<String> {
        let all: HashSet<String> = solutions.iter().map(|file| name_of(file)).collect();
        let with_inputs: HashSet<&str> = inputs.iter().filter_map(|it| self.owner(it)).collect();
        solutions.retain(|file| {
            let name = name_of(file);
            let is_variant = named_after(&name).any(|other| other != name && all.contains(other));
            let has_its_own = name != self.own && with_inputs.contains(name.as_str());
            !is_variant && !has_its_own && !is_helper(&name) && !is_plain(&name)
        });
        solutions.dedup_by_key(|file| name_of(file));
        if solutions.len() < 2 { Vec::new() } else { solutions }
    }

    /// The files that are named after the source, and those that are named after none.
    pub fn split(&self, paths: Vec<String>) -> Result<(Vec<String>, Vec<String>)> {
        self.check_numbers(&paths)?;
        let (mut own, mut unowned) = (Vec::new(), Vec::new());
        for path in paths {
            match self.owner(&path) {
                Some(name) if name == self.own => own.push(path),
                Some(_) => {}
                None => unowned.push(path),
            }
        }
        Ok((own, unowned))
    }

    /// The longest of the names that a file, or a folder above it, is named after.
    fn owner(&self, path: &str) -> Option<&str> {
        let path = path.to_lowercase();
        let owners = path.split('/').flat_map(named_after).filter_map(|it| self.names.get(it));
        owners.max_by_key(|name| name.len()).map(String::as_str)
    }

    /// Beside `a1.in`, `a2.in` may be the second case of `a.cpp` or the only one of `a2.cpp`.
    fn check_numbers(&self, paths: &[String]) -> Result<()> {
        let inputs = paths.iter().filter(|path| path.to_lowercase().ends_with(".in"));
        let (like_a2, like_a1): (Vec<_>, Vec<_>) =
            inputs.partition(|path| self.names.contains(&name_of(path)));
        let with_series: HashSet<_> = like_a1.iter().map(|path| without_number(path)).collect();
        for path in like_a2 {
            let (long, short) = (name_of(path), without_number(path));
            let has_two_owners = self.names.contains(&short) && short != long;
            let is_ours = self.own == long || self.own == short;
            if has_two_owners && is_ours && with_series.contains(&short) {
                let (path, long, short) = (escape(path), escape(long), escape(short));
                bail!("it is not clear whether {path} is for {short} or for {long}; rename one");
            }
        }
        Ok(())
    }
}

fn name_of(path: &str) -> String {
    stem(path).to_lowercase()
}

/// `a` for `A_2.in`.
fn without_number(path: &str) -> String {
    name_of(path).trim_end_matches(is_digit).trim_end_matches(['_', '-', '.']).to_owned()
}

/// `ans1.txt` is not named after `ans.cpp`, nor `1.in` after a `1.cpp` that has no `2.cpp` beside it.
fn names_for_cases(solutions: &[String]) -> HashSet<String> {
    let mut names: HashSet<String> = solutions.iter().map(|file| name_of(file)).collect();
    names.retain(|name| pairs::half_called(name).is_none());
    let is_number = |name: &str| name.parse::<u8>().is_ok();
    if names.iter().filter(|name| is_number(name)).count() == 1 {
        names.retain(|name| !is_number(name));
    }
    names
}

/// The names that this one may be made from. For `ab12_big` they are `ab`, `ab12` and itself.
fn named_after(name: &str) -> impl Iterator<Item = &str> {
    let cuts = name.char_indices().skip(1).map(|(at, _)| name.split_at(at));
    let starts = cuts.filter(|(start, rest)| {
        // A number may follow, unless it goes on with one: `ab12` is not named after `ab1`.
        let rest = if start.ends_with(is_digit) { rest } else { rest.trim_start_matches(is_digit) };
        !rest.starts_with(char::is_alphanumeric)
    });
    starts.map(|(start, _)| start).chain([name])
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_helper(name: &str) -> bool {
    words(name).any(|word| HELPER_WORDS.split(' ').any(|known| known == word))
}

fn is_plain(name: &str) -> bool {
    let is_known = |word| PLAIN_WORDS.split(' ').any(|known| known == word);
    words(name).next().is_some() && words(name).all(is_known)
}

/// What a line of source imports or includes, less any extension.
fn module_named(line: &str) -> Option<&str> {
    let mut words = line.split([' ', ';', ',', '"']).filter(|word| !word.is_empty());
    let imports = ["import", "from", "mod", "#include"].contains(&words.next()?);
    words.next().filter(|_| imports).map(stem)
}
