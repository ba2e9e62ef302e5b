//! The Kattis format, legacy and 2025-09. Packages do not always follow the version that they
//! state, so the names and keys of both are read in either.

mod arguments;
mod constants;
mod data;
mod expectations;
mod generator_programs;
mod generators;
mod invocation;
mod legacy_scoring;
mod problem;
mod programs;
mod scoring;
mod submissions;

use anyhow::Result;

use super::files::Folder;
use super::{Format, Package};
use crate::model::Protocol;
use data::Configs;

pub const FORMAT: Format = Format { name: "Kattis", is_root, read };

fn is_root(root: &Folder) -> bool {
    let parts = ["data", "submissions", "output_validator", "statement", "problem_statement"];
    root.has(problem::FILE) && parts.iter().any(|part| root.has_folder(part))
}

fn read(root: &Folder, package: &mut Package) -> Result<()> {
    package.read_cases(|package| data::read_cases(root, package))?;
    let problem = problem::read(root, package)?;
    let mut configs = Configs::read(root, &problem, package)?;
    if generators::lists_more(root, &problem.constants, package) {
        generators::read(root, &problem.constants, &mut configs, package)?;
    }
    data::check_secret(root, package);
    package.settings.protocol = Some(Protocol::Kattis);

    let has_checker = programs::output_validator(root, &problem, package)?;
    // The format asks only that the validator can read an answer file.
    package.settings.answers_are_hints = (has_checker && !problem.is_interactive).then_some(true);
    let validator = programs::input_validator(root, package)?;
    programs::included(root, package)?;
    if problem.is_scored {
        if configs.scores_the_legacy_way(&problem)? {
            legacy_scoring::read(&problem, &configs, package)?;
        } else {
            scoring::read(&configs, has_checker, package)?;
        }
    }
    arguments::read(&problem, &configs, has_checker, validator, package)?;
    submissions::read(root, &problem, package)?;
    for content in package.programs.files.values_mut() {
        *content = problem.constants.fill(content);
    }
    Ok(())
}
