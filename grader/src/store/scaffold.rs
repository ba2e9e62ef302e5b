//! Makes whatever is missing of a problem's three folders.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Additions, manifest};
use crate::base::files::{is_clutter, is_file_name, is_taken};
use crate::base::text::{self, escape};
use crate::load::{Place, Workspace};
use crate::model::{Options, Role, Settings};

const USERS_TEMPLATE: &str = "template.rs";

/// Returns what was made. After an error nothing is left, since Cargo refuses a whole workspace
/// over one half-made folder.
pub fn make(
    workspace: &Workspace,
    id: &str,
    settings: &Settings,
    helpers: &[Role],
) -> Result<Vec<PathBuf>> {
    check_id(workspace, id)?;
    let folders = workspace.folders(id);
    let mut additions = Additions::default();

    let main = folders.rust_solution();
    if !is_taken(&main) {
        let is_interactive = helpers.contains(&Role::Interactor);
        additions.file(&main, solution(workspace, id, settings, is_interactive)?.as_bytes())?;
    }
    let cargo_toml = folders.solution.join("Cargo.toml");
    if !is_taken(&cargo_toml) {
        additions.file(&cargo_toml, manifest::new(workspace, id)?.as_bytes())?;
    }

    let problem_toml = folders.problem.join(Settings::FILE);
    additions.file_if_missing(&folders.problem.join("README.md"), &readme(id, settings))?;
    additions.file_if_missing(&problem_toml, &super::settings::text(settings)?)?;
    if !helpers.is_empty() {
        let problem = workspace.problem(id, &Options::default())?;
        for &role in helpers {
            if !problem.has(role)? {
                let file = folders.problem.join(format!("{}.rs", role.name()));
                additions.file(&file, template(role).as_bytes())?;
            }
        }
    }
    additions.folder(&folders.testdata)?;
    Ok(additions.keep())
}

/// A new ID must be plain enough for a shell and for every system. One that exists may be odd.
pub fn check_id(workspace: &Workspace, id: &str) -> Result<()> {
    let exists = Place::ALL.iter().any(|&place| workspace.folder(place, id).is_dir());
    let is_plain = !id.starts_with('-')
        && id.trim() == id
        && !id.contains(['*', '?', '[', ']', '<', '>', ':', '|', '"'])
        && escape(id) == id
        && id != USERS_TEMPLATE;
    ensure!(
        is_file_name(id) && !is_clutter(id) && (is_plain || exists),
        "{id:?} cannot be a problem's ID: it is a folder's name, such as cf1873a or two-sum"
    );
    Ok(())
}

fn template(role: Role) -> &'static str {
    match role {
        Role::Checker => include_str!("../../templates/checker.rs"),
        Role::Interactor => include_str!("../../templates/interactor.rs"),
        Role::Reference => include_str!("../../templates/reference.rs"),
        Role::Generator => include_str!("../../templates/generator.rs"),
        Role::Validator => include_str!("../../templates/validator.rs"),
    }
}

fn solution(
    workspace: &Workspace,
    id: &str,
    settings: &Settings,
    is_interactive: bool,
) -> Result<String> {
    let own = workspace.place(Place::Solutions).join(USERS_TEMPLATE);
    if is_taken(&own) {
        return text::read_to_string(&own);
    }
    let source = if is_interactive {
        include_str!("../../templates/interactive.rs").to_owned()
    } else {
        with_named_files(include_str!("../../templates/solution.rs"), settings)
    };
    let title = settings.title.as_deref().unwrap_or(id);
    let link = settings.url.as_ref().map(|url| format!(": {url}")).unwrap_or_default();
    Ok(source.replacen("{{title}}", escape(format!("{title}{link}")).trim(), 1))
}

/// Works from the bottom of the file up, so that no name is taken for a piece of the template.
fn with_named_files(template: &str, settings: &Settings) -> String {
    let mut source = template.to_owned();
    if let Some(name) = &settings.output_file {
        let file = format!("std::fs::File::create({name:?}).unwrap()");
        source = source.replacen("io::stdout().lock()", &file, 1);
    }
    if let Some(name) = &settings.input_file {
        let file = format!("std::fs::File::open({name:?}).unwrap()");
        source = source.replacen("io::stdin()", &file, 1);
    }
    source
}

fn readme(id: &str, settings: &Settings) -> String {
    let title = escape(settings.title.as_deref().unwrap_or(id));
    let link = settings.url.as_ref().map(|url| format!("{}\n\n", escape(url))).unwrap_or_default();
    format!("# {title}\n\n{link}## Statement\n\n## Idea\n\n## Cost\n")
}
