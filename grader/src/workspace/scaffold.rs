//! Makes whatever is missing of a problem's three folders.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::additions::Additions;
use super::templates::USERS_TEMPLATE;
use super::{Place, Workspace, manifest};
use crate::base::files::{is_clutter, is_file_name, is_taken};
use crate::base::text::escape;
use crate::build::rust;
use crate::model::{Options, Role, Settings};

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
    if folders.solution.is_dir() && !is_taken(&cargo_toml) {
        let main = folders.rust_solution();
        if !is_taken(&main) {
            let plan = Plan { language: Some(rust::NAME), ..*plan };
            add_solution(workspace, id, &plan, &mut additions)?;
        }
        additions.file(&cargo_toml, manifest::new(workspace, id)?.as_bytes())?;
    }

    let problem_toml = folders.problem.join(Settings::FILE);
    additions.file_if_missing(&folders.problem.join("README.md"), &readme(id, settings))?;
    additions.file_if_missing(&problem_toml, &crate::workspace::settings::text(settings)?)?;
    if !helpers.is_empty() {
        let problem = workspace.problem(id, &Options::default())?;
        for &role in helpers {
            if !problem.has(role)? {
                let file = folders.problem.join(format!("{}.rs", role.name()));
                additions.file(&file, rust::helper_template(role).as_bytes())?;
            }
        }
    }
    additions.folder(&folders.testdata)?;
    Ok(Scaffold { paths: additions.keep(), solution })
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
    let file = workspace.solution_file(&folders, language);
    if !is_taken(&file) {
        // A problem.toml that is there is kept, so its files are those that will be judged.
        let stored = workspace.settings(id).unwrap_or_default();
        let settings = if stored == Settings::default() { plan.settings } else { &stored };
        let is_interactive = plan.helpers.contains(&Role::Interactor);
        let source = workspace.new_solution(language, id, settings, is_interactive)?;
        additions.file(&file, source.as_bytes())?;
    }
    Ok(file)
}

/// A new ID must be plain enough for a shell and for every system. One that exists may be odd.
pub fn check_id(workspace: &Workspace, id: &str) -> Result<()> {
    let exists = Place::ALL.iter().any(|&place| workspace.folder(place, id).is_dir());
    let is_plain = !id.starts_with('-')
        && id.trim() == id
        && !id.contains(['*', '?', '[', ']', '<', '>', ':', '|', '"'])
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
