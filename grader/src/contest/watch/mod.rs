//! Grades a problem again whenever one of its files changes.

mod changes;
mod grading;
mod queue;

use std::collections::BTreeSet;
use std::process::Child;
use std::time::Duration;

use anyhow::Result;

pub use queue::Run;

use super::history;
use crate::judge::Grader;
use crate::workspace::Workspace;
use changes::{Change, Changes};
use grading::Grading;
use queue::Queue;

/// How often a run in progress is looked at. Between runs nothing is polled.
const POLL: Duration = Duration::from_millis(25);

/// What `watch` shows.
pub trait Screen {
    /// Starts grading in a process of its own, so that cancelling it is the same as Ctrl-C.
    fn start_grading(&self, run: &Run) -> Result<Child>;

    /// Says that these problems are not started, and so not graded.
    fn pass_over(&self, ids: &[String]) -> Result<()>;

    fn rest(&self) -> Result<()>;
}

pub struct Watch<'a> {
    grader: &'a Grader<'a>,
    /// As the last good `grader.toml` has it, which may name a new language.
    workspace: Workspace,
    words: &'a [String],
    changes: Changes<'a>,
    queue: Queue,
}

impl<'a> Watch<'a> {
    /// Watches the problems that the words choose. A pattern may match none yet.
    pub fn new(grader: &'a Grader, words: &'a [String]) -> Result<Self> {
        for word in words.chunks(1) {
            if !grader.workspace.is_pattern(&word[0]) {
                grader.workspace.select(word)?;
            }
        }
        let workspace = Workspace::open(grader.workspace.root.clone())?;
        let changes = Changes::watch(grader)?;
        Ok(Self { grader, workspace, words, changes, queue: Queue::default() })
    }

    /// It returns only with an error.
    pub fn run(mut self, screen: &dyn Screen) -> Result<()> {
        let (not_started, ids): (Vec<_>, Vec<_>) =
            self.watched().into_iter().partition(|id| self.is_not_started(id));
        if !not_started.is_empty() {
            screen.pass_over(&not_started)?;
        }
        self.watch_libraries(&ids);
        self.queue.add(ids);
        loop {
            let changed = match self.queue.next() {
                Some(run) => self.grade(&run, screen)?,
                None => {
                    screen.rest()?;
                    self.wait()?
                }
            };
            self.enqueue(changed)?;
        }
    }

    /// Returns the problems whose change cancelled the run, or none if it came to its end.
    fn grade(&mut self, run: &Run, screen: &dyn Screen) -> Result<Vec<String>> {
        let grading = Grading::of(screen.start_grading(run)?);
        while !grading.has_ended() {
            let changed = self.next_changed(POLL)?;
            if !changed.is_empty() {
                return Ok(changed);
            }
        }
        self.queue.finish();
        self.watch_libraries(run.ids());
        Ok(Vec::new())
    }

    fn wait(&mut self) -> Result<Vec<String>> {
        loop {
            let changed = self.next_changed(Duration::MAX)?;
            if !changed.is_empty() {
                return Ok(changed);
            }
        }
    }

    fn enqueue(&mut self, changed: Vec<String>) -> Result<()> {
        // When a library changes, the user is most likely at work on the solution saved last.
        let first = self.workspace.saved_last(&changed).or(changed.first());
        if let Some(id) = first {
            self.queue.put_first(id.clone());
        }
        self.queue.add(changed);
        let existing: BTreeSet<_> = self.workspace.ids()?.into_iter().collect();
        self.queue.retain(|id| existing.contains(id));
        Ok(())
    }

    /// The watched and started problems in the next burst of changes.
    fn next_changed(&mut self, timeout: Duration) -> Result<Vec<String>> {
        let changes = self.changes.next(timeout)?;
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        if let Ok(workspace) = Workspace::open(self.workspace.root.clone()) {
            self.workspace = workspace;
        }
        let mut ids = self.watched();
        if !changes.contains(&Change::Everything) {
            ids.retain(|id| changes.contains(&Change::Problem(id.clone())));
        }
        ids.retain(|id| !self.is_not_started(id));
        Ok(ids)
    }

    /// They are chosen anew each time, as problems come and go.
    fn watched(&self) -> Vec<String> {
        let workspace = &self.workspace;
        let mut chosen = Vec::new();
        if self.words.is_empty() {
            chosen = workspace.select(&[]).unwrap_or_default();
        }
        // A word at a time, so that one that chooses nothing now hides no other.
        for word in self.words.chunks(1) {
            chosen.extend(workspace.select(word).unwrap_or_default());
        }
        chosen.into_iter().map(|choice| choice.id).collect()
    }

    fn is_not_started(&self, id: &str) -> bool {
        self.grader.options.solution_override.is_none() && self.workspace.is_not_started(id)
    }

    fn watch_libraries(&mut self, ids: &[String]) {
        for id in ids {
            if let Some(last) = history::last_result(self.grader, id) {
                self.changes.watch_library(id, last.library);
            }
        }
    }
}
