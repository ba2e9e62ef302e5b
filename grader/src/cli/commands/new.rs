use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::options::{Named, NewLanguage, plain_grader};
use crate::base::text::shown;
use crate::cli::suggest;
use crate::cli::terminal::{self, BOLD, Page};
use crate::load::Workspace;
use crate::model::{Exit, Role, SIZE_LIMITS_MIB, Settings, TIME_LIMITS_MS};
use crate::store::scaffold::Plan;
use crate::workflow::new;

/// Make the folders of a new problem, or add what one lacks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader new cf1873a --title 'Short Sort' --time-limit-ms 1000
  grader new cf1873b --language cpp        make solutions/cf1873b.cpp
  grader new cf1873a --checker --stress    add helpers to a problem that exists

If solutions/template.rs (or .cpp, and so on) exists, a new solution is a copy of it.")]
pub struct Args {
    #[command(flatten)]
    problem: Named,
    #[command(flatten)]
    language: NewLanguage,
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
    /// Add only the generator, for a problem whose checker needs no answer
    #[arg(long)]
    generator: bool,
    /// Add a validator to edit, which checks inputs against the statement
    #[arg(long)]
    validator: bool,
    /// Add an interactor to edit, for an interactive problem
    #[arg(long)]
    interactor: bool,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let id = match &self.problem.id {
            Some(word) => workspace.id_from(word),
            None => workspace.id_here().context("give the new problem an ID, such as cf1873a")?,
        };
        let language = self.language.name(workspace)?;
        let plan = Plan { settings: &self.settings(), helpers: &self.helpers(), language };
        let made = new::make(&plain_grader(workspace), &id, &plan)?;
        for path in &made.paths {
            terminal::say(format!("made {}{}", shown(path), if path.is_dir() { "/" } else { "" }))?;
        }
        for name in &made.crates {
            terminal::say(format!("added {name} to solutions/{id}/Cargo.toml"))?;
        }
        made.manifest?;
        let has_changed = !made.paths.is_empty() || !made.crates.is_empty();
        ensure!(has_changed, "{id} already exists, and there is nothing to add");

        let mut page = Page::default();
        page.end().line("Next:");
        for source in made.paths.iter().filter(|path| workspace.languages.of_file(path).is_ok()) {
            page.line(format!("  edit {}", shown(source)));
        }
        let can_stress = self.stress || self.generator;
        for (name, is_next) in [("add", made.needs_cases), ("grade", true), ("stress", can_stress)]
        {
            if is_next {
                page.pad(2).put(BOLD, suggest::command(name, &[&id], &[])).end();
            }
        }
        page.print()?;
        Ok(Exit::Success)
    }

    fn settings(&self) -> Settings {
        Settings {
            title: self.title.clone(),
            url: self.url.clone(),
            time_limit_ms: self.time_limit_ms,
            memory_limit_mib: self.memory_limit_mib,
            ..Settings::default()
        }
    }

    fn helpers(&self) -> Vec<Role> {
        let mut helpers = Vec::new();
        if self.checker {
            helpers.push(Role::Checker);
        }
        if self.stress || self.generator {
            helpers.push(Role::Generator);
        }
        if self.stress {
            helpers.push(Role::Reference);
        }
        if self.validator {
            helpers.push(Role::Validator);
        }
        if self.interactor {
            helpers.push(Role::Interactor);
        }
        helpers
    }
}
