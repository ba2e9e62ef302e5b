//! Grades a problem again whenever one of its files changes.

mod changes;

use std::collections::BTreeSet;
use std::process::Child;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process};

use super::Grader;
use crate::base::cleanup::{self, Cleanup, lock};
use crate::load::Workspace;
use changes::{Change, Changes};

/// How often a run in progress is looked at. Between runs nothing is polled.
const POLL: Duration = Duration::from_millis(25);

/// What `watch` shows.
pub trait Screen {
    /// Starts grading in a process of its own, so that cancelling it is the same as Ctrl-C.
    fn start_grading(&self, ids: &BTreeSet<String>) -> Result<Child>;

    fn rest(&self) -> Result<()>;
}

/// Watches the problems that the words choose. It returns only with an error.
pub fn watch(grader: &Grader, words: &[String], screen: &dyn Screen) -> Result<()> {
    let workspace = grader.workspace;
    let mut changes = Changes::watch(grader)?;
    let mut due: BTreeSet<_> = workspace.select(words)?.into_iter().map(|one| one.id).collect();
    loop {
        let mut changed = Vec::new();
        if !due.is_empty() {
            let grading = Grading::of(screen.start_grading(&due)?);
            while changed.is_empty() && !grading.has_ended() {
                changed = affected(workspace, words, &changes.next(POLL)?);
            }
            // A run that is still in progress is cancelled here, and what it was to grade stays due.
        }
        if changed.is_empty() {
            due.clear();
            screen.rest()?;
        }
        while changed.is_empty() {
            changed = affected(workspace, words, &changes.next(Duration::MAX)?);
        }
        let existing = workspace.ids()?;
        due.extend(changed);
        due.retain(|id| existing.contains(id));
    }
}

/// The watched problems among those changed. They are chosen anew, as problems come and go.
fn affected(workspace: &Workspace, words: &[String], changed: &BTreeSet<Change>) -> Vec<String> {
    if changed.is_empty() {
        return Vec::new();
    }
    let mut watched = Vec::new();
    if words.is_empty() {
        watched = workspace.select(words).unwrap_or_default();
    }
    // A word at a time, so that a problem that is gone hides no other.
    for word in words.chunks(1) {
        watched.extend(workspace.select(word).unwrap_or_default());
    }
    let is_changed = |id: &String| {
        changed.contains(&Change::Everything) || changed.contains(&Change::Problem(id.clone()))
    };
    watched.into_iter().map(|choice| choice.id).filter(is_changed).collect()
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
