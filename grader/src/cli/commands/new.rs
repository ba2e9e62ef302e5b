use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::options::One;
use crate::base::text::shown;
use crate::cli::suggest;
use crate::cli::terminal::{self, BOLD, Page};
use crate::load::problem::Role;
use crate::load::problem::config::{self, SIZE_LIMITS_MIB, TIME_LIMITS_MS};
use crate::load::workspace::{Place, Workspace};
use crate::model::verdict::Exit;
use crate::store::manifest;
use crate::store::scaffold::{self, Plan};

/// Make the folders of a new problem, or add what one lacks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader new cf1873a --title 'Short Sort' --time-limit-ms 1000
  grader new cf1873a --checker --stress    add helpers to a problem that exists

If solutions/template.rs exists, a new solution is a copy of it.")]
pub struct Args {
    #[command(flatten)]
    problem: One,
    /// The name shown in reports
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The problem's page
    #[arg(long)]
    url: Option<String>,
    /// The limit on CPU time [default: 2000]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(TIME_LIMITS_MS))]
    time_limit_ms: Option<u64>,
    /// The limit on memory [default: 256]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u64).range(SIZE_LIMITS_MIB))]
    memory_limit_mib: Option<u64>,
    /// Add a checker to edit, for a problem with many right outputs
    #[arg(long)]
    checker: bool,
    /// Add a generator and a reference to edit, for `stress`
    #[arg(long)]
    stress: bool,
    /// Add a validator to edit, which checks inputs against the statement
    #[arg(long)]
    validator: bool,
    /// Add an interactor to edit, for an interactive problem
    #[arg(long)]
    interactor: bool,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let id = self.problem.id.map(|word| workspace.id_from(&word)).or(workspace.id_here());
        let id = id.context("give the new problem an ID, such as cf1873a")?;
        let wanted = [
            (Role::Checker, self.checker),
            (Role::Generator, self.stress),
            (Role::Reference, self.stress),
            (Role::Validator, self.validator),
            (Role::Interactor, self.interactor),
        ];
        let has_settings = self.title.is_some()
            || self.url.is_some()
            || self.time_limit_ms.or(self.memory_limit_mib).is_some();
        let plan = Plan {
            title: self.title,
            url: self.url,
            time_limit_ms: self.time_limit_ms,
            memory_limit_mib: self.memory_limit_mib,
            helpers: wanted.into_iter().filter_map(|(role, on)| on.then_some(role)).collect(),
            ..Plan::default()
        };
        let made = scaffold::make(workspace, &id, &plan)?;
        let settings = workspace.folder(Place::Problems, &id).join(config::FILE);
        if has_settings && !made.contains(&settings) {
            let file = shown(&settings);
            terminal::warn(format!(
                "{file} exists and is unchanged: set the title, link and limits there"
            ));
        }
        let mut page = Page::default();
        for path in &made {
            page.line(format!("made {}{}", shown(path), if path.is_dir() { "/" } else { "" }));
        }
        page.print()?;
        manifest::check(workspace, &id)?;
        ensure!(!made.is_empty(), "{id} already exists, and there is nothing to add");

        let mut page = Page::default();
        page.end().line("Next:");
        for path in made.iter().filter(|path| path.extension().is_some_and(|end| end == "rs")) {
            page.line(format!("  edit {}", shown(path)));
        }
        let has_cases = crate::load::problem::cases::find(&workspace.folder(Place::Testdata, &id));
        let no_cases = has_cases.is_ok_and(|cases| cases.is_empty());
        for (name, wanted) in [("add", no_cases), ("grade", true), ("stress", self.stress)] {
            if wanted {
                page.pad(2).put(BOLD, suggest::command(name, &[&id], &workspace.flags)).end();
            }
        }
        page.print()?;
        Ok(Exit::Success)
    }
}
