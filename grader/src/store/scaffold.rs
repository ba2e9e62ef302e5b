//! Makes whatever is missing of a problem's three folders.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Additions, is_taken};
use crate::build::package_name;
use crate::problem::config::{self, is_file_name};
use crate::problem::{Problem, Role};
use crate::process::Limits;
use crate::text::{self, escape};
use crate::workspace::{Place, Workspace, is_clutter};

const USERS_TEMPLATE: &str = "template.rs";

#[derive(Default)]
pub struct Plan {
    pub title: Option<String>,
    pub url: Option<String>,
    pub time_limit_ms: Option<u64>,
    pub memory_limit_mib: Option<u64>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub helpers: Vec<Role>,
}

/// Returns what was made. After an error nothing is left, since Cargo refuses a whole workspace
/// over one half-made folder.
pub fn make(workspace: &Workspace, id: &str, plan: &Plan) -> Result<Vec<PathBuf>> {
    let [package, folder, testdata] = Place::ALL.map(|place| workspace.folder(place, id));
    let exists = package.is_dir() || folder.is_dir() || testdata.is_dir();
    let odd = |c: char| "*?[]<>:|\"".contains(c) || escape(c.to_string()).chars().count() > 1;
    let plain =
        !id.starts_with('-') && id.trim() == id && !id.contains(odd) && id != USERS_TEMPLATE;
    ensure!(
        is_file_name(id) && !is_clutter(id) && (plain || exists),
        "{id:?} cannot be a problem's ID: it is a folder's name, such as cf1873a or two-sum"
    );
    let mut additions = Additions::default();
    let main = package.join("src/main.rs");
    if !is_taken(&main) {
        additions.file(&main, solution(workspace, id, plan)?.as_bytes())?;
    }
    if !is_taken(&package.join("Cargo.toml")) {
        additions.file(&package.join("Cargo.toml"), manifest(workspace, id)?.as_bytes())?;
    }
    additions.file_if_missing(&folder.join("README.md"), &readme(id, plan))?;
    additions.file_if_missing(&folder.join(config::FILE), &settings(plan))?;
    for &role in &plan.helpers {
        if Problem::load(workspace, id)?.helper(role)?.is_none() {
            additions
                .file(&folder.join(format!("{}.rs", role.name())), template(role).as_bytes())?;
        }
    }
    additions.folder(&testdata)?;
    Ok(additions.keep())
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

fn solution(workspace: &Workspace, id: &str, plan: &Plan) -> Result<String> {
    let own = workspace.place(Place::Solutions).join(USERS_TEMPLATE);
    if is_taken(&own) {
        return text::read_to_string(&own);
    }
    let interactive = plan.helpers.contains(&Role::Interactor);
    let mut source = match interactive {
        true => include_str!("../../templates/interactive.rs"),
        false => include_str!("../../templates/solution.rs"),
    }
    .to_owned();
    // From the bottom of the file up, so that no name is taken for a piece of the template.
    let streams = [
        ("io::stdout().lock()", "create", &plan.output_file),
        ("io::stdin()", "open", &plan.input_file),
    ];
    for (stream, how, name) in streams.into_iter().filter(|_| !interactive) {
        if let Some(name) = name {
            source =
                source.replacen(stream, &format!("std::fs::File::{how}({name:?}).unwrap()"), 1);
        }
    }
    let title = plan.title.as_deref().unwrap_or(id);
    let link = plan.url.as_ref().map(|url| format!(": {url}")).unwrap_or_default();
    Ok(source.replacen("{{title}}", escape(format!("{title}{link}")).trim(), 1))
}

/// The package's name has a prefix because Cargo refuses `1000` and `build`.
fn manifest(workspace: &Workspace, id: &str) -> Result<String> {
    let others = workspace.ids_in(Place::Solutions)?.into_iter();
    let taken =
        others.filter_map(|other| package_name(&workspace.folder(Place::Solutions, &other)));
    let taken: Vec<_> = taken.map(|name| slug(&name)).collect();
    let name = unused(&slug(&format!("solution {id}")), |name| taken.iter().any(|t| t == name));
    Ok(format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\npublish = false\n"
    ))
}

/// The text's ASCII letters and digits, in lower case, with hyphens between the words.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// The first of `name`, `name-2`, `name-3` and so on that is not taken.
pub fn unused(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number: u64| format!("{name}-{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

fn readme(id: &str, plan: &Plan) -> String {
    let title = escape(plan.title.as_deref().unwrap_or(id));
    let link = plan.url.as_ref().map(|url| format!("{}\n\n", escape(url))).unwrap_or_default();
    format!("# {title}\n\n{link}## Statement\n\n## Idea\n\n## Cost\n")
}

fn settings(plan: &Plan) -> String {
    let usual = Limits::default();
    let text = |value: &Option<String>| value.clone().map(toml::Value::from);
    let number = |value: Option<u64>, usual| Some((value.unwrap_or(usual) as i64).into());
    let keys = [
        ("title", text(&plan.title)),
        ("url", text(&plan.url)),
        ("time_limit_ms", number(plan.time_limit_ms, usual.cpu.as_millis() as u64)),
        ("memory_limit_mib", number(plan.memory_limit_mib, usual.memory.0 >> 20)),
        ("input_file", text(&plan.input_file)),
        ("output_file", text(&plan.output_file)),
    ];
    keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect()
}
