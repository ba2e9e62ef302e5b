//! Makes the one file that a judge takes, and checks it as that judge would get it: alone.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use memchr::memmem;

use super::rust::NeededCrate;
use super::{Bundle, Bundler, Keep, Layout, SourceMap};
use crate::base::text::{self, display};
use crate::base::{disk, files, parallel};
use crate::build::{MAIN_CLASS, rust};
use crate::inputs::{self, Stressed};
use crate::judge::{Entry, Graded, Grader, Judged, grade, solution_of};
use crate::model::{Exit, Fault, Manifest, Problem, Role, Settings, Source, Verdict};

pub struct Request {
    /// Crates from a registry or git, or installed modules, to paste besides those of `grader.toml`.
    pub bundle: Vec<String>,
    pub minify: bool,
}

/// What would be pasted into a judge, and how it fared.
pub struct Paste {
    /// The solution's own file.
    pub file: PathBuf,
    pub bytes: Vec<u8>,
    /// How the library in it is printed, if there is one.
    pub library: Option<Layout>,
    pub check: Check,
    /// How it fared on the format's largest inputs, once it has passed the cases.
    pub largest: Option<Stressed>,
    pub warnings: Vec<Warning>,
}

pub enum Check {
    Graded(Box<Graded>),
    /// It compiles, but the interactor that could grade it is not written yet.
    Ungraded,
    Failed(Fault),
}

impl Check {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Graded(graded) => graded.exit(),
            Self::Ungraded => Exit::CannotJudge,
            Self::Failed(fault) => fault.verdict.exit(),
        }
    }
}

/// A bundle that compiles alone.
struct Draft {
    bundle: Bundle,
    layout: Layout,
    source: Source,
}

/// The error is for a problem with no solution to paste, even by force.
pub fn paste(grader: &Grader, problem: Problem, request: &Request) -> Result<Paste, Fault> {
    let solution = solution_of(&problem)?;
    let file = solution.file.clone();
    let written = text::read(&file)?;
    let dir = PasteDir::take(grader, &solution, problem.judges_files())?;

    let mut bytes = written.clone();
    let draft = match first_that_compiles(grader, &problem, &dir, request, &mut bytes) {
        Ok(draft) => draft,
        Err(fault) => {
            // A mistake of the user's is best told by the compiler, of the files as they are.
            let own = grader.builder.build(&solution).err();
            let fault = own.filter(|own| own.verdict == Verdict::Ce).unwrap_or(fault);
            let (check, warnings) = (Check::Failed(fault), size_warning(&bytes));
            return Ok(Paste { file, bytes, library: None, check, largest: None, warnings });
        }
    };

    let mut warnings = file_warnings(grader, &problem, &draft)?;
    let mut largest = Ok(None);
    let mut check = if has_untouched_interactor(&problem) {
        Check::Ungraded
    } else {
        let mut graded = grade_with(grader, problem, &draft.source, false);
        dir.name_own_files_in(&mut graded.cases, &draft.bundle.map);
        if let (Exit::Success, Ok(problem)) = (graded.exit(), graded.entry.problem()) {
            largest = inputs::try_largest(grader, problem, &draft.source);
        }
        warnings.extend(run_warnings(grader, &graded, &draft, &dir)?);
        Check::Graded(Box::new(graded))
    };
    let mut largest = largest.unwrap_or_else(|fault| {
        check = Check::Failed(fault);
        None
    });
    if let Some(Stressed { result: Err(failure), .. }) = &mut largest {
        dir.name_own_files_in(std::slice::from_mut(&mut failure.found.judged), &draft.bundle.map);
    }
    let library = (bytes != written).then_some(draft.layout);
    Ok(Paste { file, bytes, library, check, largest, warnings })
}

/// Pastes as little of the library as will compile. `bytes` is left with the last text tried.
fn first_that_compiles(
    grader: &Grader,
    problem: &Problem,
    dir: &PasteDir,
    request: &Request,
    bytes: &mut Vec<u8>,
) -> Result<Draft, Fault> {
    let bundled = [&grader.workspace.config.bundle[..], &request.bundle].concat();
    let mut bundler = Bundler::read(&grader.builder, dir.solution, &dir.judges, &bundled)?;
    request.bundle.iter().try_for_each(|name| bundler.expect_dependency(name))?;

    let mut failure: Option<Fault> = None;
    let mut obstacle = None;
    for keep in Keep::ALL {
        let (bundle, layout) = match (laid_out(&bundler, keep, request), &failure) {
            (Ok(laid_out), _) => laid_out,
            (Err(refusal), None) => return Err(refusal.into()),
            // What cannot be pasted came in only because more was kept.
            (Err(_), Some(_)) => break,
        };
        if failure.is_some() && bundle.text == *bytes {
            continue;
        }
        bytes.clone_from(&bundle.text);
        obstacle = obstacle.or(bundle.obstacle.clone());
        match dir.compile(&bundle) {
            Ok(source) => {
                let mut draft = Draft { bundle, layout, source };
                if let Bundler::Rust(bundler) = &mut bundler {
                    drop_spare_crates(&mut draft, bundler, keep, problem, dir)?;
                }
                bytes.clone_from(&draft.bundle.text);
                let refusal = lacking(problem, &draft.bundle).find_map(|it| it.refusal.clone());
                return refusal.map_or(Ok(draft), |refusal| Err(anyhow!(refusal).into()));
            }
            Err(fault) if fault.verdict == Verdict::Ce => failure = Some(fault),
            Err(fault) => return Err(fault),
        }
    }

    let failure = failure.context("no way to paste it was tried")?;
    // A solution that needs a `-D` of the user's fails on a judge however it is pasted.
    if !super::compiles_unpasted(&grader.builder, dir.solution)? {
        return Err(failure);
    }
    Err(anyhow!(obstacle.unwrap_or_else(|| unknown_obstacle(&failure.message))).into())
}

/// The refusal for code that compiles where it lies, and for no known reason not in one file.
fn unknown_obstacle(message: &str) -> String {
    let mut lines = message.lines().skip(1).skip_while(|line| !line.contains("error"));
    let Some(error) = lines.next() else { return message.to_owned() };
    // rustc gives the place on the next line, and a C compiler at the start of this one.
    let below = lines.next().and_then(|line| line.trim().strip_prefix("--> "));
    let (start, what) = error.split_once(": ").unwrap_or(("", error));
    let (place, what) = (below.unwrap_or(start), what.trim_start_matches("fatal "));
    format!(
        "{place} cannot be pasted, though it compiles where it lies; in one file, {}",
        what.trim_start_matches("error: ")
    )
}

/// The crates that a bundle uses, and that the problem's judge is not known to have.
fn lacking<'a>(problem: &Problem, bundle: &'a Bundle) -> impl Iterator<Item = &'a NeededCrate> {
    let judge = OnlineJudge::of(&problem.settings);
    bundle.needs.iter().filter(move |need| !judge.has_crate(&need.package))
}

/// A crate may be named only under a `cfg`, or by an import that was kept in case it is a trait's.
/// Only the compiler can tell, so each that the judge may lack is taken away in turn.
fn drop_spare_crates(
    draft: &mut Draft,
    bundler: &mut super::rust::Bundler,
    keep: Keep,
    problem: &Problem,
    dir: &PasteDir,
) -> Result<(), Fault> {
    let doubtful: Vec<_> = lacking(problem, &draft.bundle).map(|it| it.package.clone()).collect();
    if doubtful.is_empty() {
        return Ok(());
    }
    let mut spare = Vec::new();
    for name in doubtful {
        spare.push(name);
        bundler.do_without(&spare);
        let bundle = bundler.bundle(keep, draft.layout)?;
        match dir.compile(&bundle) {
            Ok(_) => draft.bundle = bundle,
            Err(_) => _ = spare.pop(),
        }
    }
    // The folder must hold the one that is chosen.
    draft.source = dir.compile(&draft.bundle)?;
    Ok(())
}

fn laid_out(bundler: &Bundler, keep: Keep, request: &Request) -> anyhow::Result<(Bundle, Layout)> {
    let readable = bundler.bundle(keep, Layout::Readable)?;
    if request.minify || readable.text.len() > USUAL_SIZE_LIMIT {
        let minified = bundler.bundle(keep, Layout::Minified)?;
        if minified.text != readable.text {
            return Ok((minified, Layout::Minified));
        }
    }
    Ok((readable, Layout::Readable))
}

fn grade_with(grader: &Grader, mut problem: Problem, source: &Source, fail_fast: bool) -> Graded {
    problem.solution = Ok(Some(source.clone()));
    grade::grade_one(grader, Entry::named(problem), fail_fast)
}

fn has_untouched_interactor(problem: &Problem) -> bool {
    let interactor = problem.helper(Role::Interactor).ok().flatten();
    interactor.is_some_and(|interactor| interactor.source.is_untouched)
}

/// The folder in which a pasted file is compiled, with nothing of the user's beside it. It is the
/// same folder each time, so the cache keeps the last few builds and not one a copy.
struct PasteDir<'a> {
    grader: &'a Grader<'a>,
    /// As the user has it.
    solution: &'a Source,
    /// The folder of the files that the judge supplies.
    judges: PathBuf,
    folder: PathBuf,
    file: PathBuf,
    /// Keeps another `copy` out until this one has graded its file.
    _turn: File,
}

impl<'a> PasteDir<'a> {
    fn take(grader: &'a Grader, solution: &'a Source, judges: &Path) -> Result<Self> {
        let folder = grader.workspace.cache().join("paste");
        let _turn =
            empty(&folder).with_context(|| format!("cannot write to {}", display(&folder)))?;
        let file = folder.join(solution.file.file_name().unwrap_or_default());
        Ok(Self { grader, solution, judges: judges.to_owned(), folder, file, _turn })
    }

    /// Builds a bundle, in the edition of a library if it does not compile in the solution's.
    fn compile(&self, bundle: &Bundle) -> Result<Source, Fault> {
        write(&self.file, &bundle.text)?;
        let mut source =
            Source { file: self.file.clone(), is_alone: true, ..self.solution.clone() };
        if let Some(manifest) = &bundle.manifest {
            write(&self.folder.join("Cargo.toml"), manifest.as_bytes())?;
            source.manifest = Manifest::In(self.folder.clone());
        }

        let builder = &self.grader.builder;
        let program = builder.build(&source).or_else(|fault| {
            let editions = bundle.other_editions.iter().cloned();
            let mut others = editions.map(|it| Source { edition: Some(it), ..source.clone() });
            others.find_map(|other| builder.build(&other).ok()).ok_or(fault)
        });
        let name = display(&self.solution.file);
        let program = program.map_err(|fault| {
            let mut message = self.name_own_files(&fault.message, &bundle.map);
            if fault.verdict == Verdict::Ce {
                message.insert_str(0, "as the one file that a judge gets, ");
            }
            Fault { message, ..fault }
        })?;

        let needed = program.built.includes.iter().filter(|file| !file.starts_with(&self.judges));
        let needed: Vec<_> = needed.map(|file| display(file)).collect();
        // Python's imports are all pasted or named by now.
        if !needed.is_empty() && source.language != "python" {
            let message = format!("a judge gets {name} alone, but it needs {}", needed.join(", "));
            return Err(Fault::new(Verdict::Ce, message));
        }
        Ok(program.source)
    }

    fn name_own_files_in(&self, cases: &mut [Judged], map: &SourceMap) {
        for case in cases {
            for text in case.judgement.reason.as_mut().into_iter().chain([&mut case.stderr]) {
                *text = self.name_own_files(text, map);
            }
        }
    }

    /// Puts the user's own file and line for each place in the pasted file that a message names.
    fn name_own_files(&self, message: &str, map: &SourceMap) -> String {
        let from_root = self.file.strip_prefix(&self.grader.workspace.root).unwrap_or(&self.file);
        let message = map.restore_modules(message, &from_root.to_string_lossy());
        let message = map.restore(&message, &self.file.to_string_lossy());
        map.restore(&message, &files::slashed(from_root))
    }
}

/// Waits for the folder, empties it, and returns the lock on it.
fn empty(folder: &Path) -> std::io::Result<File> {
    let lock = disk::lock(&folder.with_extension("lock"))?;
    fs::create_dir_all(folder)?;
    fs::remove_dir_all(folder)?;
    fs::create_dir(folder)?;
    Ok(lock)
}

fn write(file: &Path, text: &[u8]) -> Result<()> {
    fs::write(file, text).with_context(|| format!("cannot write {}", display(file)))
}

pub const USUAL_SIZE_LIMIT: usize = 64 << 10;
const EDITIONS: [&str; 3] = ["2018", "2021", "2024"];
/// To see what a file does where the first name is not defined, it is given the second.
const DEFINED: &[u8; 12] = b"ONLINE_JUDGE";
const UNDEFINED: &[u8; 12] = b"NOT_ON_JUDGE";
/// Cases here are mostly small, so this much on one of them is far more on the judge's largest.
const MUCH_DEBUG_OUTPUT: u64 = 16 << 10;

/// What can make a judge turn down a file that passes here.
pub enum Warning {
    /// The file uses these crates, and the judge is not known to have them.
    Crates(Vec<String>),
    /// It does not compile in this edition.
    Edition(&'static str),
    /// Its Java class has a name that the judge may not take.
    ClassName(String),
    /// One of [`Bundle::warnings`].
    Meaning(String),
    /// It has more bytes than [`USUAL_SIZE_LIMIT`].
    Size(usize),
    /// It gets this verdict where `ONLINE_JUDGE` is not defined.
    NeedsOnlineJudge(Verdict),
    DebugOutput {
        case: String,
        bytes: u64,
    },
}

fn size_warning(text: &[u8]) -> Vec<Warning> {
    if text.len() > USUAL_SIZE_LIMIT { vec![Warning::Size(text.len())] } else { Vec::new() }
}

/// What can be told without running the file.
fn file_warnings(grader: &Grader, problem: &Problem, draft: &Draft) -> Result<Vec<Warning>> {
    let mut warnings = size_warning(&draft.bundle.text);
    warnings.extend(draft.bundle.warnings.iter().cloned().map(Warning::Meaning));
    let crates: Vec<_> = lacking(problem, &draft.bundle).map(|it| it.package.clone()).collect();
    if !crates.is_empty() {
        warnings.push(Warning::Crates(crates));
    }
    if draft.source.language == "java" {
        let judge = OnlineJudge::of(&problem.settings);
        let class = grader.builder.build(&draft.source)?.built.class_name;
        warnings.extend(class.filter(|name| !judge.takes_class(name)).map(Warning::ClassName));
    }
    if draft.source.language == rust::NAME {
        let editions = other_editions_that_fail(grader, &draft.source)?;
        warnings.extend(editions.into_iter().map(Warning::Edition));
    }
    Ok(warnings)
}

fn other_editions_that_fail(grader: &Grader, source: &Source) -> Result<Vec<&'static str>> {
    let own = rust::Package::of(source, &grader.workspace.root)?.edition;
    let fails = |edition: &str| {
        let other = Source { edition: Some(edition.into()), ..source.clone() };
        let is_error = |fault: Fault| fault.verdict == Verdict::Ce;
        edition != own && rust::check(&grader.builder, &other).is_err_and(is_error)
    };
    let failing = parallel::map(EDITIONS, |edition| fails(edition).then_some(edition));
    Ok(failing.into_iter().flatten().collect())
}

/// What its runs tell, if they all passed.
fn run_warnings(
    grader: &Grader,
    graded: &Graded,
    draft: &Draft,
    dir: &PasteDir,
) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    if graded.exit() != Exit::Success {
        return Ok(warnings);
    }
    let loudest = graded.cases.iter().max_by_key(|case| case.stderr_length);
    if let Some(case) = loudest.filter(|case| case.stderr_length > MUCH_DEBUG_OUTPUT) {
        warnings.push(Warning::DebugOutput { case: case.name.clone(), bytes: case.stderr_length });
    }

    let problem = grader.problem(&graded.entry.id)?;
    let is_defined =
        OnlineJudge::of(&problem.settings).defines_online_judge(&draft.source.language);
    let mut text = draft.bundle.text.clone();
    let mentions: Vec<_> = memmem::find_iter(&text, DEFINED).collect();
    if !is_defined && !mentions.is_empty() {
        for at in mentions {
            text[at..at + DEFINED.len()].copy_from_slice(UNDEFINED);
        }
        write(&dir.file, &text)?;
        let graded = grade_with(grader, problem, &draft.source, true);
        if graded.exit() == Exit::SolutionFailed {
            warnings.push(Warning::NeedsOnlineJudge(graded.verdict()));
        }
    }
    Ok(warnings)
}

/// The crates that AtCoder has offered since its language update of October 2025.
const ATCODER_CRATES: &str = "\
    ac-library-rs alga amplify amplify_derive amplify_num argio ascii az bitset-fixed bitvec bstr \
    btreemultimap counter easy-ext either fixedbitset getrandom glidesort hashbag im-rc indexing \
    indexmap itertools itertools-num lazy_static libm maplit memoise multimap multiversion \
    nalgebra ndarray num num-bigint num-complex num-derive num-integer num-iter num-rational \
    num-traits omniswap once_cell ordered-float pathfinding permutohedron petgraph primal \
    proconio rand rand_chacha rand_core rand_distr rand_hc rand_pcg rand_xorshift rand_xoshiro \
    recur-fn regex rpds rustc-hash smallvec static_assertions statrs superslice tap text_io \
    thiserror varisat";

/// The judge that a problem's link names.
#[derive(Clone, Copy, PartialEq)]
enum OnlineJudge {
    AtCoder,
    Codeforces,
    Other,
}

impl OnlineJudge {
    fn of(settings: &Settings) -> Self {
        let url = settings.submit_url.as_deref().or(settings.url.as_deref()).unwrap_or_default();
        let host = url.split('/').nth(2).unwrap_or_default().to_lowercase();
        let is = |domain: &str| host == domain || host.ends_with(&format!(".{domain}"));
        if is("atcoder.jp") {
            Self::AtCoder
        } else if is("codeforces.com") {
            Self::Codeforces
        } else {
            Self::Other
        }
    }

    fn has_crate(self, name: &str) -> bool {
        self == Self::AtCoder && ATCODER_CRATES.split(' ').any(|offered| offered == name)
    }

    fn takes_class(self, name: &str) -> bool {
        name == MAIN_CLASS || self == Self::Codeforces && !name.contains('.')
    }

    fn defines_online_judge(self, language: &str) -> bool {
        match self {
            Self::Codeforces => true,
            Self::AtCoder => language != rust::NAME,
            Self::Other => false,
        }
    }
}
