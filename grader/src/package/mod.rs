//! Reads a judge's download, and makes a problem of it.
//!
//! `files` lists the download. A format's reader turns those files into a [`Package`], which is
//! the same for every format, and runs nothing. `import` then writes the problem. `beside` uses the
//! same readers for a source that is graded where it lies.

mod beside;
mod document;
mod files;
mod groups;
mod hydro;
mod import;
mod kattis;
mod library_checker;
mod luogu;
mod making;
mod pairs;
mod polygon;
mod sources;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

pub use beside::{Needs, local_cases, places_of_cases};
pub use import::{Imported, Taken, import};
pub use making::Made;

use crate::base::files::is_clutter;
use crate::base::order;
use crate::base::text::{escape, natural_order};
use crate::model::{self, Role, Settings, Submission};
use crate::workspace::helpers::seems_to_decide_verdicts;
use document::Node;
use files::{Folder, PackageFiles};
use pairs::{Pairs, Unpaired};
use sources::ProgramFiles;

struct PackageFormat {
    name: &'static str,
    /// Whether a folder is the root of such a package.
    is_root: fn(&Folder) -> bool,
    /// Takes the cases as early as it can: they are all that an existing problem needs, and they
    /// are kept if a later step fails.
    read: fn(&Folder, &mut Package) -> Result<()>,
}

/// Where two formats use one file name, the first has the narrower test.
const FORMATS: [PackageFormat; 9] = [
    tools::CPH,
    tools::CARGO_COMPETE,
    polygon::FORMAT,
    library_checker::FORMAT,
    luogu::FORMAT,
    hydro::FORMAT,
    kattis::FORMAT,
    CMS,
    TPS,
];

struct PackageRoot<'a> {
    format: &'static PackageFormat,
    root: Folder<'a>,
}

/// The packages of a download. One inside another is a part of it.
fn find(download: &PackageFiles) -> Vec<PackageRoot<'_>> {
    let mut found = Vec::new();
    let mut roots = HashSet::new();
    let paths = download.root().paths().map(Path::new);
    // As paths sort, each folder comes before those that it holds.
    let mut folders = HashSet::from([Path::new("")]);
    folders.extend(paths.flat_map(|path| path.ancestors().skip(1)));
    for folder in order::distinct(folders) {
        if folder.ancestors().any(|above| roots.contains(above)) {
            continue;
        }
        let root = download.root().join(&folder.to_string_lossy());
        if let Some(format) = FORMATS.iter().find(|format| (format.is_root)(&root)) {
            roots.insert(folder);
            found.push(PackageRoot { format, root });
        }
    }
    found
}

impl PackageRoot<'_> {
    /// What cannot be read is among the package's refusals.
    fn read(&self) -> Package {
        let mut package = Package { format: Some(self.format.name), ..Package::default() };
        if let Err(error) = (self.format.read)(&self.root, &mut package) {
            package.refuse(format!("{error:#}"));
        }
        order::sort_by(&mut package.cases, |a, b| natural_order(&a.name, &b.name));
        package.refuse_helpers_names();
        groups::finish(&mut package);
        package
    }
}

/// Of the cases that a package may ask to be generated.
const MAX_CASES: usize = 100_000;

const NO_ANSWER: &str = "an input without an answer, and there is no checker";

/// What every format's reader fills in.
#[derive(Default)]
pub struct Package {
    /// `None` for a download that is only cases.
    pub format: Option<&'static str>,
    /// A reader names each of a group's cases in full; they become patterns afterwards.
    pub settings: Settings,
    pub cases: Vec<PackageCase>,
    /// The helpers, submissions and headers, by their paths in `problems/ID/`.
    pub programs: ProgramFiles,
    /// These only make inputs, and are not kept.
    pub generators: ProgramFiles,
    pub submissions: Vec<Submission>,
    /// The submissions that may make a missing answer, the package's own choice first.
    pub answer_makers: Vec<String>,
    /// The SHA-256 that the package states for `NAME.in` or `NAME.out`.
    pub checksums: HashMap<String, String>,
    /// How to find the time limit, if the package states none.
    pub timing: Option<Timing>,
    /// What decides verdicts and cannot be honoured. Any of these refuses a new problem.
    pub refusals: Vec<String>,
    /// The one of those that a checker of the user's own would answer.
    pub refused_checker: Option<String>,
    /// Files that might have been cases, and are none.
    pub no_cases: Vec<Skipped>,
    /// What else is left out, and decides no verdict.
    pub skipped: Vec<Skipped>,
    /// What the user must know or do.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct PackageCase {
    pub name: String,
    pub input: Input,
    pub answer: Option<PathBuf>,
    pub is_linked: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Input {
    Stored(PathBuf),
    Generated(Generated),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Generated {
    /// Its path among the package's generators.
    pub generator: String,
    pub args: Vec<String>,
    /// A file that it may write in place of printing, with the answer beside it as `.ans`.
    pub file: Option<String>,
    /// The generator that makes the answer, in place of the package's solution.
    pub solution: Option<String>,
}

/// The limit is the slowest run times the multiplier, rounded up to a whole number of steps.
#[derive(Clone)]
pub struct Timing {
    /// The submissions whose runs count.
    pub solutions: Vec<Timed>,
    pub multiplier: f64,
    pub step: Duration,
}

#[derive(Clone)]
pub struct Timed {
    pub name: String,
    pub cases: Vec<String>,
    /// If so, a run that fails here says nothing of its time on the judge.
    pub must_pass: bool,
}

/// Something that was not taken.
#[derive(Clone)]
pub struct Skipped {
    pub what: String,
    pub why: String,
}

impl Skipped {
    pub fn new(what: impl Into<String>, why: impl ToString) -> Self {
        Self { what: what.into(), why: why.to_string() }
    }
}

impl From<model::Case> for PackageCase {
    fn from(model::Case { name, input, answer }: model::Case) -> Self {
        Self { name, input: Input::Stored(input), answer, is_linked: false }
    }
}

impl PackageCase {
    /// Of a file in the folder.
    fn stored(name: String, folder: &Folder, input: &str, answer: Option<PathBuf>) -> Result<Self> {
        let is_linked = folder.is_linked(input);
        Ok(Self { name, input: Input::Stored(folder.file(input)?), answer, is_linked })
    }

    /// Whether its answer is stored, or has a maker of its own.
    pub fn brings_answer(&self) -> bool {
        self.answer.is_some()
            || matches!(&self.input, Input::Generated(made) if made.solution.is_some())
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.input, Input::Generated(_))
    }
}

impl Package {
    fn of_loose_cases(folder: &Folder) -> Self {
        let Pairs { cases, unpaired } = pairs::find(folder);
        let cases = cases.into_iter().map(PackageCase::from).collect();
        let mut package = Self { cases, ..Self::default() };
        for (path, why) in unpaired {
            package.no_cases.push(Skipped::new(path, why));
            if seems_to_decide_verdicts(path) && !path.split('/').any(is_clutter) {
                let path = folder.display(path);
                package.refuse(format!(
                    "{path}, which seems to decide verdicts, and is in no package that is read"
                ));
            }
        }
        package
    }

    /// The inputs and answers that it holds.
    fn stored_files(&self) -> impl Iterator<Item = &Path> {
        self.cases.iter().flat_map(|case| {
            let input = if let Input::Stored(input) = &case.input { Some(input) } else { None };
            input.into_iter().chain(&case.answer).map(PathBuf::as_path)
        })
    }

    fn has_helper(&self, role: Role) -> bool {
        self.programs.files.keys().any(|path| sources::is_part_of(role, path))
    }

    fn helper_mentions(&self, role: Role, word: &str) -> bool {
        let mut paths = self.programs.files.keys().filter(|path| sources::is_part_of(role, path));
        paths.any(|path| self.programs.mentions(path, word))
    }

    /// For judges that have a `testlib.h` of their own, so that their packages seldom bring one.
    fn take_testlib_helper(&mut self, from: &Folder, file: &str, role: Role) -> Result<()> {
        let path = self.programs.take(from, file, role.name(), std::slice::from_ref(from))?;
        if self.programs.mentions(&path, "testlib.h") && !from.has("testlib.h") {
            self.note(format!(
                "{path} includes testlib.h, which the package lacks: put it beside {path}, \
                 from https://github.com/MikeMirzayanov/testlib"
            ));
        }
        Ok(())
    }

    /// A problem has one limit of each kind, so all its cases must agree.
    fn common_limit(&mut self, limits: &[u64], kind: &str) -> Option<u64> {
        if limits.iter().min() != limits.iter().max() {
            self.refuse(format!("cases with different {kind} limits"));
        }
        limits.first().copied()
    }

    /// For formats that are known by little: refuses what looks like a checker or a judge's settings,
    /// and was not taken. `own` are the format's own settings.
    fn refuse_unused_helpers(&mut self, folder: &Folder, own: &[&str]) -> Result<()> {
        let cases: HashSet<PathBuf> = self.stored_files().map(Path::to_owned).collect();
        for path in folder.files()? {
            let file = folder.file(path)?;
            let is_taken = cases.contains(&file) || self.programs.has_read(&file);
            if !is_taken && !own.contains(&path) && seems_to_decide_verdicts(path) {
                let what = folder.display(path);
                self.refuse(format!("{what}, which seems to decide verdicts, and is not used"));
            }
        }
        Ok(())
    }

    /// A file for the solution lies beside the helpers, and must not pass for one.
    fn refuse_helpers_names(&mut self) {
        let names = [self.settings.extra_sources.clone(), self.settings.extra_files.clone()];
        for name in names.concat() {
            if Role::ALL.iter().any(|&role| sources::is_part_of(role, &name.to_lowercase())) {
                let name = escape(name);
                self.refuse(format!("{name}: a file for the solution that has a helper's name"));
            }
        }
    }

    fn refuse(&mut self, what: impl Into<String>) {
        let what = what.into();
        // A feature of every case would be named once for each.
        if self.refusals.len() < 20 && !self.refusals.contains(&what) {
            self.refusals.push(what);
        }
    }

    fn refuse_checker(&mut self, what: String) {
        self.refuse(what.clone());
        self.refused_checker = Some(what);
    }

    /// Refuses each key of a map that is not among these.
    fn refuse_other_keys(&mut self, map: &Node, known: &[&str]) -> Result<()> {
        for entry in map.entries()? {
            if !known.contains(&&*entry.key) {
                self.refuse(entry.unknown());
            }
        }
        Ok(())
    }

    fn leave(&mut self, what: impl Into<String>, why: impl ToString) {
        self.skipped.push(Skipped::new(what, why));
    }

    fn note(&mut self, words: impl Into<String>) {
        self.notes.push(words.into());
    }

    /// Reads the cases, all or none: a problem that exists takes them even if the rest fails.
    fn read_cases<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        read(self).inspect_err(|_| self.cases.clear())
    }

    /// Leaves an input without an answer, unless none has one.
    fn take_answered(&mut self, cases: Vec<model::Case>) {
        let has_answers = cases.iter().any(|case| case.answer.is_some());
        for case in cases {
            if has_answers && case.answer.is_none() {
                self.no_cases.push(Skipped::new(case.name, "an input without an answer"));
            } else {
                self.cases.push(case.into());
            }
        }
    }

    /// For formats that leave it to the names which files are a case, and pass over half a case.
    /// One that is in doubt would be a hole in the tests, so it refuses the package.
    fn pair_cases(&mut self, folder: &Folder) -> Result<()> {
        folder.files()?;
        let Pairs { cases, unpaired } = pairs::find(folder);
        self.take_answered(cases);
        for (path, why) in unpaired {
            if why.loses_a_case() {
                self.refuse(format!("{}: {why}", folder.display(path)));
            } else if matches!(why, Unpaired::NoInput) {
                self.no_cases.push(Skipped::new(path, why));
            }
        }
        Ok(())
    }
}

/// A time limit in whole milliseconds.
fn millis(seconds: f64) -> u64 {
    (seconds * 1000.0).round() as u64
}

/// Of CMS and TPS tasks, only the cases are read.
const CMS: PackageFormat =
    PackageFormat { name: "CMS", is_root: |root| root.has("task.yaml"), read: cms };

const TPS: PackageFormat = PackageFormat {
    name: "TPS",
    is_root: |root| root.has("problem.json") && root.has("subtasks.json"),
    read: tps,
};

fn cms(root: &Folder, package: &mut Package) -> Result<()> {
    package.refuse("the CMS format: its limits, subtasks, checker and graders are not read");
    package.read_cases(|package| {
        let inputs = root.join("input");
        for path in inputs.files()? {
            let number = path.strip_prefix("input").and_then(|rest| rest.strip_suffix(".txt"));
            let Some(number) = number else { continue };
            let answer = root.optional(&format!("output/output{number}.txt"))?;
            package.cases.push(PackageCase::stored(number.to_owned(), &inputs, path, answer)?);
        }
        Ok(())
    })
}

fn tps(root: &Folder, package: &mut Package) -> Result<()> {
    package.refuse("the TPS format: its limits, subtasks, checker and graders are not read");
    package.pair_cases(&root.join("tests"))
}
