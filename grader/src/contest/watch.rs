//! Grades a problem again whenever one of its files changes.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::process::Child;
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use anyhow::Result;

use super::changes::{Change, Changes};
use super::history;
use crate::base::cleanup::{self, Cleanup, lock};
use crate::base::files::entries;
use crate::build;
use crate::judge::Grader;
use crate::workspace::{Place, Workspace};

/// How often a run in progress is looked at. Between runs nothing is polled.
const POLL: Duration = Duration::from_millis(25);

/// What `watch` shows.
pub trait Screen {
    /// Starts grading in a process of its own, so that cancelling it is the same as Ctrl-C.
    fn start_grading(&self, grading: &Grading) -> Result<Child>;

    fn show_not_started(&self, ids: &[String]) -> Result<()>;

    fn show_waiting(&self) -> Result<()>;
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
        let workspace = grader.workspace.reopen()?;
        let changes = Changes::watch(grader)?;
        Ok(Self { grader, workspace, words, changes, queue: Queue::default() })
    }

    /// It returns only with an error.
    pub fn run(mut self, screen: &dyn Screen) -> Result<()> {
        let (not_started, ids): (Vec<_>, Vec<_>) =
            self.watched().into_iter().partition(|id| self.is_not_started(id));
        if !not_started.is_empty() {
            screen.show_not_started(&not_started)?;
        }
        self.watch_libraries(&ids);
        self.queue.add(ids);
        loop {
            let changed = match self.queue.next() {
                Some(grading) => self.grade(&grading, screen)?,
                None => {
                    screen.show_waiting()?;
                    self.wait()?
                }
            };
            self.enqueue(changed)?;
        }
    }

    /// Returns the problems whose change cancelled the run, or none if it came to its end.
    fn grade(&mut self, grading: &Grading, screen: &dyn Screen) -> Result<Vec<String>> {
        let process = Cancellable::of(screen.start_grading(grading)?);
        while !process.has_ended() {
            let changed = self.next_changed(POLL)?;
            if !changed.is_empty() {
                return Ok(changed);
            }
        }
        self.queue.finish();
        self.watch_libraries(grading.ids());
        Ok(Vec::new())
    }

    fn wait(&mut self) -> Result<Vec<String>> {
        loop {
            precompile_meanwhile(&self.workspace, None);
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
        let mut existing: HashSet<_> = self.workspace.ids()?.into_iter().collect();
        existing.extend(self.workspace.named_files.keys().cloned());
        self.queue.retain(|id| existing.contains(id));
        Ok(())
    }

    /// The watched and started problems in the next burst of changes.
    fn next_changed(&mut self, timeout: Duration) -> Result<Vec<String>> {
        let changes = self.changes.next(timeout)?;
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        if let Ok(workspace) = self.workspace.reopen() {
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

/// Starts to precompile C++'s header in the background, once it is known that the user writes C++.
/// `language` is that of new solutions, if it is not the workspace's.
pub fn precompile_meanwhile(workspace: &Workspace, language: Option<&str>) {
    static STARTED: Once = Once::new();

    let is_cpp = |(_, file): &(String, PathBuf)| {
        workspace.languages.of_file(file).is_ok_and(|language| language.name() == "cpp")
    };
    let solutions = entries(&workspace.place(Place::Solutions)).unwrap_or_default();
    let language = language.or(workspace.config.language.as_deref());
    if language == Some("cpp") || solutions.iter().any(is_cpp) {
        let root = workspace.root.clone();
        // Whatever goes wrong here, the build that needs the header will meet and report.
        let precompile = move || Workspace::open(root).map(|it| build::precompile(&it.builder()));
        STARTED.call_once(|| drop(std::thread::spawn(precompile)));
    }
}

/// A process that is stopped when this is dropped.
struct Cancellable {
    child: Arc<Mutex<Child>>,
    _cleanup: Cleanup,
}

impl Cancellable {
    fn of(child: Child) -> Self {
        let child = Arc::new(Mutex::new(child));
        let shared = Arc::clone(&child);
        let _cleanup = cleanup::register(move || {
            let mut child = lock(&shared);
            if let Ok(None) = child.try_wait() {
                crate::run::cancel(&mut child);
                let _ = child.wait();
            }
        });
        Self { child, _cleanup }
    }

    fn has_ended(&self) -> bool {
        !matches!(lock(&self.child).try_wait(), Ok(None))
    }
}

/// What one process grades.
#[derive(Debug, PartialEq)]
pub enum Grading {
    /// Problems that get the usual report.
    Full(Vec<String>),
    /// Problems that a save overtook. Their report must not push its verdict off the screen.
    Brief(Vec<String>),
}

impl Grading {
    pub fn ids(&self) -> &[String] {
        let (Self::Full(ids) | Self::Brief(ids)) = self;
        ids
    }
}

/// The order of grading: the problem saved last goes first, and alone.
#[derive(Default)]
struct Queue {
    /// The newest is last.
    saved: Vec<String>,
    waiting: BTreeSet<String>,
    is_overtaken: bool,
}

impl Queue {
    fn add(&mut self, ids: Vec<String>) {
        self.waiting.extend(ids.into_iter().filter(|id| !self.saved.contains(id)));
    }

    fn put_first(&mut self, id: String) {
        self.retain(|other| *other != id);
        self.saved.push(id);
        self.is_overtaken = true;
    }

    fn retain(&mut self, keep: impl Fn(&String) -> bool) {
        self.saved.retain(&keep);
        self.waiting.retain(&keep);
    }

    /// It stays in the queue until it is [finished](Self::finish), since it may be cancelled.
    fn next(&self) -> Option<Grading> {
        if let Some(id) = self.saved.last() {
            return Some(Grading::Full(vec![id.clone()]));
        }
        if self.waiting.is_empty() {
            return None;
        }
        let ids = self.waiting.iter().cloned().collect();
        Some(if self.is_overtaken { Grading::Brief(ids) } else { Grading::Full(ids) })
    }

    fn finish(&mut self) {
        if self.saved.pop().is_none() {
            self.waiting.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(letters: &str) -> Vec<String> {
        letters.chars().map(String::from).collect()
    }

    #[test]
    fn saves_go_newest_first_and_nothing_that_they_overtake_is_lost() {
        let mut queue = Queue::default();
        queue.add(ids("abcd"));
        assert_eq!(queue.next(), Some(Grading::Full(ids("abcd"))));
        ids("cbc").into_iter().for_each(|id| queue.put_first(id));
        queue.add(ids("be"));
        for grading in
            [Grading::Full(ids("c")), Grading::Full(ids("b")), Grading::Brief(ids("ade"))]
        {
            assert_eq!(queue.next(), Some(grading));
            queue.finish();
        }
        assert_eq!(queue.next(), None);
    }
}
