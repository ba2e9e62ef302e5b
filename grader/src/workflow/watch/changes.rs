//! Tells when files that matter to grading are saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::files::is_clutter;
use crate::base::text::shown;
use crate::load::Place;
use crate::workflow::Grader;

/// One save is several events. They count as one until there is a pause this long.
const PAUSE: Duration = Duration::from_millis(60);
const LONGEST_BURST: Duration = Duration::from_secs(1);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Problem(String),
    /// The file that stands in for the solution changed, or events were lost.
    Everything,
}

pub struct Changes<'a> {
    grader: &'a Grader<'a>,
    solution_override: Option<PathBuf>,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
}

impl<'a> Changes<'a> {
    /// Folders are watched, not files: an editor that saves by rename replaces the file.
    pub fn watch(grader: &'a Grader) -> Result<Self> {
        let workspace = grader.workspace;
        let (send, events) = mpsc::channel();
        let handler = move |event: notify::Result<Event>| {
            if !event.as_ref().is_ok_and(|event| matches!(event.kind, EventKind::Access(_))) {
                let _ = send.send(event);
            }
        };
        // One link that loops would otherwise stop the watching of every problem.
        let settings = notify::Config::default().with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handler, settings).context("cannot watch files")?;
        let solution_override = grader.options.solution_override.as_deref();
        let solution_override = solution_override.map(Path::canonicalize).transpose()?;
        let mut changes = Self { grader, solution_override, watcher, events };
        let places = Place::ALL.map(|place| workspace.place(place));
        let elsewhere =
            changes.solution_override.as_deref().and_then(Path::parent).map(Path::to_owned);
        let elsewhere = elsewhere.filter(|dir| !places.iter().any(|place| dir.starts_with(place)));
        for folder in elsewhere.iter().chain([&workspace.root]) {
            changes.add(folder, RecursiveMode::NonRecursive)?;
        }
        for place in places.iter().filter(|place| place.is_dir()) {
            changes.add(place, RecursiveMode::Recursive)?;
        }
        Ok(changes)
    }

    fn add(&mut self, folder: &Path, mode: RecursiveMode) -> Result<()> {
        self.watcher.watch(folder, mode).with_context(|| format!("cannot watch {}", shown(folder)))
    }

    /// The next burst of changes. It may be empty, as it is once `patience` has run out.
    pub fn next(&mut self, patience: Duration) -> Result<BTreeSet<Change>> {
        let mut changes = BTreeSet::new();
        let mut event = self.events.recv_timeout(patience).ok();
        let started = Instant::now();
        while let Some(found) = event {
            match found {
                Err(error) => {
                    self.grader.observer.warn(&format!("a change may have been missed: {error}"))
                }
                Ok(found) => {
                    changes.extend(found.need_rescan().then_some(Change::Everything));
                    for path in &found.paths {
                        changes.extend(self.meaning(path)?);
                    }
                }
            }
            let in_time = started.elapsed() < LONGEST_BURST;
            event = in_time.then(|| self.events.recv_timeout(PAUSE).ok()).flatten();
        }
        Ok(changes)
    }

    fn meaning(&mut self, path: &Path) -> Result<Option<Change>> {
        if self.solution_override.as_deref() == Some(path) {
            return Ok(Some(Change::Everything));
        }
        let inside =
            Place::ALL.iter().find_map(|&p| path.strip_prefix(self.grader.workspace.place(p)).ok());
        let Some(inside) = inside else { return Ok(None) };
        let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
        if parts.is_empty() && path.is_dir() {
            self.add(path, RecursiveMode::Recursive)?;
            return Ok(Some(Change::Everything));
        }
        // Vim tests a folder with a file named 4913.
        let idle =
            |part: &str| is_clutter(part) || ["README.md", "submissions", "4913"].contains(&part);
        let matters = !parts.iter().skip(1).any(|part| idle(part));
        Ok(parts.first().filter(|_| matters).map(|id| Change::Problem(id.to_string())))
    }
}
