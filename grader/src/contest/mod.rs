//! Stores a problem from the browser: makes it as `new` would, or adds what it lacks.

mod companion;
mod history;
mod open;
mod watch;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use tempfile::NamedTempFile;

pub use companion::Sent;
pub use companion::http::{Refusal, serve};
pub use history::{LastResult, grade_and_record, has_failed, last_result};
pub use open::open;
pub use watch::{Run, Screen, Watch};

use crate::base::disk::scratch_file;
use crate::model::Role;
use crate::workspace::{Additions, CaseStore, Plan, Stored, Workspace, scaffold, settings};
use companion::Sample;

pub struct Received {
    pub id: String,
    pub was_known: bool,
    pub solution: PathBuf,
    pub is_solution_new: bool,
    pub new_samples: usize,
    pub remarks: Vec<String>,
}

/// Remembers enough of earlier requests to tell apart the problems of one batch.
#[derive(Default)]
pub struct Inbox {
    links_by_batch: HashSet<(String, String)>,
}

impl Inbox {
    pub fn receive(
        &mut self,
        workspace: &Workspace,
        sent: &Sent,
        language: Option<&str>,
    ) -> Result<Received> {
        let mut shares_link = false;
        if let Some(batch_and_link) = sent.batch_and_link() {
            shares_link = !self.links_by_batch.insert(batch_and_link);
        }
        store_problem(workspace, sent, sent.known_id(workspace, shares_link)?, language)
    }
}

fn store_problem(
    workspace: &Workspace,
    sent: &Sent,
    known_id: Option<String>,
    language: Option<&str>,
) -> Result<Received> {
    let (id, was_known) = match known_id {
        Some(id) => (id, true),
        None => (sent.free_id(workspace)?, false),
    };
    let folders = workspace.folders(&id);
    let cases = CaseStore::open(&folders.testdata)?;
    let mut remarks = Vec::new();
    let settings = sent.settings(&mut remarks);

    // An interactive problem's first files are there to be replaced, and do not come back.
    let is_replaced = sent.is_interactive() && !cases.is_empty();
    let needs_interactor = sent.is_interactive() && !is_replaced;
    let helpers: &[Role] = if needs_interactor { &[Role::Interactor] } else { &[] };
    // A problem that is sent again keeps the solution that it has.
    let language = language.filter(|_| workspace.solution_files(&folders).is_empty());
    let made = scaffold::make(workspace, &id, &Plan { settings: &settings, helpers, language })?;
    if made.paths.iter().any(|file| file.ends_with("interactor.rs")) {
        remarks.push(format!("it is interactive: write problems/{id}/interactor.rs to grade it"));
    }
    if let Ok(stored) = workspace.settings(&id) {
        for line in settings::differences(&settings, &stored)? {
            remarks.push(format!("problem.toml was kept, but the page has {line}"));
        }
    }

    let samples = if is_replaced { &[] } else { sent.samples() };
    let new_samples = store_samples(&cases, samples, &mut remarks)?;
    let is_solution_new = made.paths.contains(&made.solution);
    Ok(Received { id, was_known, solution: made.solution, is_solution_new, new_samples, remarks })
}

/// Returns how many were new.
fn store_samples(
    cases: &CaseStore,
    samples: &[Sample],
    remarks: &mut Vec<String>,
) -> Result<usize> {
    let in_a_file = |text: &str| -> Result<NamedTempFile> {
        let mut file = scratch_file()?;
        file.write_all(text.as_bytes())?;
        Ok(file)
    };
    let mut additions = Additions::default();
    let mut new_samples = 0;
    for (number, sample) in (1..).zip(samples) {
        let name = format!("sample-{number}");
        let (input, answer) = (in_a_file(&sample.input)?, in_a_file(&sample.output)?);
        match cases.put(&mut additions, &name, input.path(), Some(answer.path()))? {
            Stored::New => new_samples += 1,
            Stored::Same => {}
            Stored::Conflict => {
                remarks.push(format!("your {name} differs from the page's, and was kept"));
            }
        }
    }
    additions.keep();
    Ok(new_samples)
}
