//! Makes whatever is missing of a problem's three folders, such that Cargo accepts the workspace.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Additions, Place, USERS_TEMPLATE, Workspace, programs};
use crate::base::disk::TempDir;
use crate::base::files::{is_clutter, is_file_name, is_taken, suits_windows};
use crate::base::text::{display, escape, slug, unused};
use crate::build::{Language, Package, package_name, rust, shared_crates_in};
use crate::model::{Options, Problem, Role, Settings};

pub const EXAMPLE_FORMAT: &str = include_str!("../../templates/input.format");

/// What a problem is to have.
pub struct Plan<'a> {
    pub settings: &'a Settings,
    pub helpers: &'a [Role],
    /// `None` leaves a problem with the solution that it has, or gives it the workspace's language.
    pub language: Option<&'a str>,
}

pub struct Scaffold {
    /// What was made.
    pub paths: Vec<PathBuf>,
    /// It may have been there before.
    pub solution: PathBuf,
}

/// After an error nothing is left, since Cargo refuses a whole workspace over one half-made folder.
pub fn make(workspace: &Workspace, id: &str, plan: &Plan) -> Result<Scaffold> {
    check_id(workspace, id)?;
    let Plan { settings, helpers, .. } = *plan;
    let folders = workspace.folders(id);
    let mut additions = Additions::default();

    let solution = add_solution(workspace, id, plan, &mut additions)?;
    let cargo_toml = folders.solution.join("Cargo.toml");
    let is_crate = folders.solution.is_dir() && !programs::is_library(&folders.solution);
    if is_crate && !is_taken(&cargo_toml) {
        let main = folders.rust_solution();
        if !is_taken(&main) {
            let plan = Plan { language: Some(rust::NAME), ..*plan };
            add_solution(workspace, id, &plan, &mut additions)?;
        }
        additions.file(&cargo_toml, new_manifest(workspace, id)?.as_bytes())?;
    }

    let problem_toml = folders.problem.join(Settings::FILE);
    additions.file_if_missing(&folders.problem.join("README.md"), &readme(id, settings))?;
    additions.file_if_missing(&problem_toml, &super::settings::text(settings)?)?;
    if !helpers.is_empty() {
        let problem = workspace.problem(id, &Options::default())?;
        let (extension, templates) = helper_templates(workspace, &solution)?;
        for &role in helpers {
            if !problem.has(role)? {
                let file = folders.problem.join(format!("{}.{extension}", role.name()));
                additions.file(&file, templates[role as usize].as_bytes())?;
            }
        }
    }
    additions.folder(&folders.testdata)?;
    Ok(Scaffold { paths: additions.keep(), solution })
}

/// Writes an example to edit, unless the problem has a format. Returns what was made.
pub fn add_format(workspace: &Workspace, id: &str) -> Result<Vec<PathBuf>> {
    let mut additions = Additions::default();
    let file = workspace.folder(Place::Problems, id).join(Problem::FORMAT);
    additions.file_if_missing(&file, EXAMPLE_FORMAT)?;
    Ok(additions.keep())
}

/// New helpers are in the solution's language if that has any. C gets C++, and the others Rust.
fn helper_templates<'a>(
    workspace: &'a Workspace,
    solution: &Path,
) -> Result<(&'a str, [&'static str; 5])> {
    let languages = &workspace.languages;
    let mut language = languages.of_file(solution)?;
    let cpp = languages.named("cpp")?.as_ref();
    if language.name() == "c" && cpp.is_set_up(&workspace.builder()) {
        language = cpp;
    }
    let with_templates = |it: &'a dyn Language| Some((it.extensions()[0], it.helper_templates()?));
    let fallback = languages.named(rust::NAME)?.as_ref();
    with_templates(language).or(with_templates(fallback)).context("there are no templates")
}

/// Returns the solution's path, whether it is new or not.
fn add_solution(
    workspace: &Workspace,
    id: &str,
    plan: &Plan,
    additions: &mut Additions,
) -> Result<PathBuf> {
    let folders = workspace.folders(id);
    if plan.language.is_none()
        && let Some(file) = workspace.solution_files(&folders).into_iter().next()
    {
        // Which of several is graded is known only if the problem can be read.
        let problem = workspace.problem(id, &Options::default()).ok();
        let graded = problem.and_then(|problem| problem.solution.ok().flatten());
        return Ok(graded.map_or(file, |source| source.file));
    }
    let name = plan.language.or(workspace.config.language.as_deref()).unwrap_or(rust::NAME);
    let language = workspace.languages.named(name)?.as_ref();
    ensure!(
        id != USERS_TEMPLATE || name == rust::NAME,
        "{id:?} cannot be a problem's ID in {name}"
    );
    let file = programs::solution_file(&folders, language);
    if !is_taken(&file) {
        // A problem.toml that is there is kept, so its files are those that will be judged.
        let stored = workspace.settings(id).unwrap_or_default();
        let settings = if stored == Settings::default() { plan.settings } else { &stored };
        let is_interactive = plan.helpers.contains(&Role::Interactor);
        let source = programs::template(workspace, language, id, settings, is_interactive)?;
        additions.file(&file, source.as_bytes())?;
    }
    Ok(file)
}

/// A new ID must be plain enough for a shell and for every system. One that exists may be odd.
pub fn check_id(workspace: &Workspace, id: &str) -> Result<()> {
    let exists = Place::ALL.iter().any(|&place| workspace.folder(place, id).is_dir());
    let is_plain = !id.starts_with('-')
        && id.trim() == id
        && !id.contains(['[', ']'])
        && suits_windows(id)
        && escape(id) == id
        && id.split_once('.').is_none_or(|(stem, _)| stem != USERS_TEMPLATE);
    ensure!(
        is_file_name(id) && !is_clutter(id) && (is_plain || exists),
        "{id:?} cannot be a problem's ID: it is a folder's name, such as cf1873a or two-sum"
    );
    Ok(())
}

fn readme(id: &str, settings: &Settings) -> String {
    let title = escape(settings.title.as_deref().unwrap_or(id));
    let link = settings.url.as_ref().map(|url| format!("{}\n\n", escape(url))).unwrap_or_default();
    format!("# {title}\n\n{link}## Statement\n\n## Idea\n\n## Cost\n")
}

/// The manifest for a solution whose file exists. It inherits the workspace's crates that the
/// file uses. The package's name has a prefix because Cargo refuses `1000` and `build`.
fn new_manifest(workspace: &Workspace, id: &str) -> Result<String> {
    let taken: Vec<_> = other_packages(workspace, id)?.iter().map(|name| slug(name)).collect();
    let name = unused(&slug(&format!("solution {id}")), |name| taken.iter().any(|t| t == name));
    let crates = shared_crates_in(&workspace.builder(), &workspace.folders(id).rust_solution())?;
    let package = format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\npublish = false\n"
    );
    Ok(if crates.is_empty() { package } else { inheriting(&package, &crates) })
}

/// Adds the workspace's crates that the solution has come to use. Returns those that were added.
pub fn add_crates(workspace: &Workspace, id: &str) -> Result<Vec<String>> {
    let folders = workspace.folders(id);
    let file = folders.solution.join("Cargo.toml");
    // One that cannot be read is reported by `check_manifest`.
    let (true, Ok(package)) = (file.exists(), Package::read(&folders.solution, &workspace.root))
    else {
        return Ok(Vec::new());
    };
    let mut crates = shared_crates_in(&workspace.builder(), &folders.rust_solution())?;
    crates.retain(|name| !package.crates.contains(name));
    if !crates.is_empty() {
        let new = inheriting(&fs::read_to_string(&file)?, &crates);
        let (name, lines) = (display(&file), inheriting("", &crates));
        ensure!(new.parse::<toml::Table>().is_ok(), "add this to {name}:{lines}");
        // A manifest is the only file of the user's that is ever changed.
        let file = dunce::canonicalize(file)?;
        TempDir::place(&file, |draft| {
            fs::write(draft, new)?;
            fs::set_permissions(draft, file.metadata()?.permissions())
        })?;
    }
    Ok(crates)
}

/// The manifest with a line `NAME.workspace = true` for each crate. Every other line stays.
fn inheriting(manifest: &str, crates: &[String]) -> String {
    const HEADING: &str = "[dependencies]";

    let added: String = crates.iter().map(|name| format!("{name}.workspace = true\n")).collect();
    let mut lines: Vec<_> = manifest.split_inclusive('\n').collect();
    match lines.iter().position(|line| line.starts_with(HEADING) && line.ends_with('\n')) {
        Some(heading) => lines.insert(heading + 1, &added),
        None => lines.extend(["\n", HEADING, "\n", &added]),
    }
    lines.concat()
}

/// Fails if a manifest that the user wrote or copied has a name that Cargo refuses.
pub fn check_manifest(workspace: &Workspace, id: &str) -> Result<()> {
    let folder = workspace.folder(Place::Solutions, id);
    if !folder.is_dir() || programs::is_library(&folder) {
        return Ok(());
    }
    let cause = match package_name(&folder) {
        None => "it is not TOML, or names no package".into(),
        Some(name) if other_packages(workspace, id)?.contains(&name) => {
            format!("another solution's package is also called {name}")
        }
        Some(name)
            if name.starts_with(|c: char| c.is_ascii_digit())
                || ["build", "deps", "examples", "incremental"].contains(&&*name) =>
        {
            format!("a package cannot be called {name}")
        }
        Some(_) => return Ok(()),
    };
    let file = display(&folder.join("Cargo.toml"));
    bail!("Cargo refuses {file}: {cause}; mend it, or delete it and run this again")
}

/// The names of the other solutions' packages.
fn other_packages(workspace: &Workspace, id: &str) -> Result<Vec<String>> {
    let others = workspace.ids_in(Place::Solutions)?.into_iter().filter(|other| other != id);
    let folders = others.map(|other| workspace.folder(Place::Solutions, &other));
    Ok(folders.filter_map(|folder| package_name(&folder)).collect())
}
