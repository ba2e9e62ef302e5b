use std::collections::BTreeSet;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};

use super::options::{Running, Several};
use crate::base::cleanup::{self, Cleanup, lock};
use crate::base::text::some_of;
use crate::cli::terminal::{DIM, Page};
use crate::load::workspace::Workspace;
use crate::model::verdict::Exit;
use crate::process::own_command;
use crate::workflow::changes::{Change, Changes};

/// How often a run in progress is looked at. Between runs nothing is polled.
const POLL: Duration = Duration::from_millis(25);

/// Grade a problem again whenever its solution, helpers or cases change
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader watch               every problem, and those that `listen` adds
  grader watch cf1873a --debug")]
pub struct Args {
    #[command(flatten)]
    problems: Several,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let mut changes = Changes::watch(workspace, self.running.instead()?.as_deref())?;
        let chosen = workspace.select(&self.problems.ids)?;
        let mut due: BTreeSet<_> = chosen.into_iter().map(|choice| choice.id).collect();
        loop {
            let mut grading = self.grade(workspace, &due)?;
            let mut resting = false;
            let changed = loop {
                if !resting && grading.as_ref().is_none_or(Grading::has_ended) {
                    (grading, resting) = (None, true);
                    due.clear();
                    Page::default().put(DIM, "waiting for a save; Ctrl-C stops").end().print()?;
                }
                let changed = changes.next(if resting { Duration::MAX } else { POLL })?;
                let changed = self.affected(workspace, &changed);
                if !changed.is_empty() {
                    break changed;
                }
            };
            // A run in progress is cancelled, and what it was to grade stays due.
            drop(grading);
            let existing = workspace.ids()?;
            due.extend(changed);
            due.retain(|id| existing.contains(id));
        }
    }

    /// The watched problems among those changed. They are chosen anew, as problems come and go.
    fn affected(&self, workspace: &Workspace, changed: &BTreeSet<Change>) -> Vec<String> {
        if changed.is_empty() {
            return Vec::new();
        }
        // A word at a time, so that a problem that is gone hides no other.
        let words = &self.problems.ids[..];
        let lists = words.chunks(1).chain(words.is_empty().then_some(words));
        let watched = lists.flat_map(|word| workspace.select(word)).flatten();
        let everything = changed.contains(&Change::Everything);
        let touched = |id: &String| everything || changed.contains(&Change::Problem(id.clone()));
        watched.map(|choice| choice.id).filter(touched).collect()
    }

    /// A run is `grade` in a process of its own, so that cancelling it is the same as Ctrl-C.
    fn grade(&self, workspace: &Workspace, ids: &BTreeSet<String>) -> Result<Option<Grading>> {
        if ids.is_empty() {
            return Ok(None);
        }
        let names = some_of(ids.iter().map(String::as_str));
        Page::default().end().put(DIM, format!("── grading {names}")).end().print()?;
        let mut command = own_command()?;
        command
            .args(["grade", "--skip-unready"])
            .args(self.running.flags(workspace))
            .args(self.running.jobs_flag());
        let child = command.arg("--").args(ids).stdin(Stdio::null()).spawn();
        Ok(Some(Grading::of(child.context("cannot start grading")?)))
    }
}

/// A run in progress. Dropping it cancels the run.
struct Grading {
    child: Arc<Mutex<Child>>,
    _cleanup: Cleanup,
}

impl Grading {
    fn of(child: Child) -> Self {
        let child = Arc::new(Mutex::new(child));
        let shared = Arc::clone(&child);
        let _cleanup = cleanup::register(move || {
            let mut child = lock(&shared);
            if let Ok(None) = child.try_wait() {
                let _ = kill_process(Pid::from_child(&child), Signal::TERM);
                let _ = child.wait();
            }
        });
        Self { child, _cleanup }
    }

    fn has_ended(&self) -> bool {
        !matches!(lock(&self.child).try_wait(), Ok(None))
    }
}
