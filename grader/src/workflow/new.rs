//! Makes a problem's folders, or what they lack.

use std::path::PathBuf;

use anyhow::Result;

use super::Grader;
use crate::base::text::shown;
use crate::load::{Place, Workspace, cases};
use crate::model::Settings;
use crate::store::scaffold::Plan;
use crate::store::{manifest, scaffold};

pub struct Made {
    pub paths: Vec<PathBuf>,
    /// The workspace's crates that were added to a manifest that was there.
    pub crates: Vec<String>,
    /// Whether Cargo takes the solution's manifest, which may be the user's own.
    pub manifest: Result<()>,
    pub needs_cases: bool,
}

pub fn make(grader: &Grader, id: &str, plan: &Plan) -> Result<Made> {
    let workspace = grader.workspace;
    let paths = scaffold::make(workspace, id, plan)?.paths;

    let folders = workspace.folders(id);
    let problem_toml = folders.problem.join(Settings::FILE);
    if *plan.settings != Settings::default() && !paths.contains(&problem_toml) {
        let file = shown(&problem_toml);
        let unchanged =
            format!("{file} exists and is unchanged: set the title, link and limits there");
        grader.observer.warn(&unchanged);
    }
    let needs_cases = cases::find(&folders.testdata).is_ok_and(|cases| cases.is_empty());
    let is_new = paths.contains(&folders.solution.join("Cargo.toml"));
    let crates = if is_new { Vec::new() } else { manifest::add_crates(workspace, id)? };
    Ok(Made { paths, crates, manifest: manifest::check(workspace, id), needs_cases })
}

/// The solution folders over which Cargo refuses the whole workspace, for want of a manifest.
pub fn without_manifest(workspace: &Workspace) -> Result<Vec<String>> {
    if !workspace.root.join("Cargo.toml").exists() {
        return Ok(Vec::new());
    }
    let mut ids = workspace.ids_in(Place::Solutions)?;
    ids.retain(|id| !workspace.folder(Place::Solutions, id).join("Cargo.toml").exists());
    Ok(ids)
}
