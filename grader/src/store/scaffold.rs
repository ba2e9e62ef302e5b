//! Makes whatever is missing of a problem's three folders.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Additions, is_taken, manifest};
use crate::base::text::{self, escape};
use crate::load::problem::config::{self, is_file_name};
use crate::load::problem::{Config, Problem, Role};
use crate::load::workspace::{Place, Workspace, is_clutter};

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
        additions.file(&package.join("Cargo.toml"), manifest::new(workspace, id)?.as_bytes())?;
    }
    additions.file_if_missing(&folder.join("README.md"), &readme(id, plan))?;
    additions.file_if_missing(&folder.join(config::FILE), &plan.settings())?;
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

fn readme(id: &str, plan: &Plan) -> String {
    let title = escape(plan.title.as_deref().unwrap_or(id));
    let link = plan.url.as_ref().map(|url| format!("{}\n\n", escape(url))).unwrap_or_default();
    format!("# {title}\n\n{link}## Statement\n\n## Idea\n\n## Cost\n")
}

impl Plan {
    /// The lines of `problem.toml`, with the limits that the plan leaves open taken from `usual`.
    fn lines(&self, usual: &Config) -> Vec<String> {
        let text = |value: &Option<String>| value.clone().map(toml::Value::from);
        let number = |value: Option<u64>, usual| Some((value.unwrap_or(usual) as i64).into());
        let keys = [
            ("title", text(&self.title)),
            ("url", text(&self.url)),
            ("time_limit_ms", number(self.time_limit_ms, usual.limits.cpu.as_millis() as u64)),
            ("memory_limit_mib", number(self.memory_limit_mib, usual.limits.memory.0 >> 20)),
            ("input_file", text(&self.input_file)),
            ("output_file", text(&self.output_file)),
        ];
        keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}", value?))).collect()
    }

    fn settings(&self) -> String {
        self.lines(&Config::default()).join("\n") + "\n"
    }

    /// The lines about limits and files in which the plan differs from a problem that exists.
    pub fn differences(&self, config: &Config) -> Vec<String> {
        let (input_file, output_file) = (config.input_file.clone(), config.output_file.clone());
        let (title, url) = (self.title.clone(), self.url.clone());
        let there = Self { title, url, input_file, output_file, ..Self::default() }.lines(config);
        self.lines(config).into_iter().filter(|line| !there.contains(line)).collect()
    }
}
