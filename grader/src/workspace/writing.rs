//! Writes into the user's folders: all or nothing, and never over a file that is there.
//!
//! [`Additions`] are made in their places, and are taken back unless they are kept. A [`Draft`] is
//! a whole problem in hidden folders, where no other command sees it until it is moved into place.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};

use super::{CaseStore, Place, Plan, Workspace, scaffold, settings, submissions};
use crate::base::cleanup::{self, Cleanup, lock};
use crate::base::disk::{self, TempDir};
use crate::base::files::is_taken;
use crate::base::text::{self, display};
use crate::model::{Folders, Role, Settings, Submission};

/// New files and folders. Unless they are kept, all are taken back, on Ctrl-C too.
pub struct Additions {
    /// `None` once they are kept or taken back.
    made: Arc<Mutex<Option<Vec<Addition>>>>,
    /// Where the last file was written, inside its folder. It goes before that folder can.
    drafts: Option<TempDir>,
    _cleanup: Cleanup,
}

struct Addition {
    path: PathBuf,
    moved_from: Option<PathBuf>,
}

impl Default for Additions {
    fn default() -> Self {
        let made = Arc::new(Mutex::new(Some(Vec::new())));
        let shared = Arc::clone(&made);
        let _cleanup = cleanup::register(move || {
            for Addition { path, moved_from } in lock(&shared).take().into_iter().flatten().rev() {
                let _ = match moved_from {
                    Some(from) => fs::rename(path, from),
                    None => fs::remove_file(&path).or_else(|_| fs::remove_dir(&path)),
                };
            }
        });
        Self { made, drafts: None, _cleanup }
    }
}

impl Additions {
    /// The lock is held throughout, so that a removal never misses what is being made.
    fn make(
        &mut self,
        path: &Path,
        moved_from: Option<PathBuf>,
        make: impl FnOnce() -> io::Result<()>,
    ) -> Result<()> {
        let mut made = lock(&self.made);
        let made = made.as_mut().context("interrupted")?;
        make().with_context(|| format!("cannot make {}", display(path)))?;
        made.push(Addition { path: path.to_owned(), moved_from });
        Ok(())
    }

    pub fn folder(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            return Ok(());
        }
        if let Some(parent) = path.parent() {
            self.folder(parent)?;
        }
        self.make(path, None, || fs::create_dir(path))
    }

    fn move_folder(&mut self, from: &Path, to: &Path) -> Result<()> {
        ensure!(!is_taken(to), "{} is in the way", display(to));
        self.make(to, Some(from.to_owned()), || disk::rename(from, to))
    }

    /// The file appears whole or not at all. It is an error if the path is taken.
    pub fn file(&mut self, path: &Path, mut content: impl Read) -> Result<()> {
        let folder = path.parent().context("a file needs a folder")?;
        self.folder(folder)?;
        let drafts = match self.drafts.take() {
            Some(drafts) if drafts.path.parent() == Some(folder) => drafts,
            _ => TempDir::inside(folder)?,
        };
        let draft = drafts.path.join("draft");
        self.drafts = Some(drafts);
        let written = File::create_new(&draft).and_then(|mut to| io::copy(&mut content, &mut to));
        let written = written.with_context(|| format!("cannot make {}", display(path)));
        written.map_err(|error| disk::explain(error, folder))?;
        self.make(path, None, || disk::patiently(|| rename_unless_taken(&draft, path)))
    }

    pub fn file_if_missing(&mut self, path: &Path, content: &str) -> Result<()> {
        if is_taken(path) { Ok(()) } else { self.file(path, content.as_bytes()) }
    }

    /// Returns the files that were made, and the folders that were made and hold none of them.
    pub fn keep(self) -> Vec<PathBuf> {
        let all = lock(&self.made).take().unwrap_or_default();
        let paths = all.iter().map(|addition| addition.path.as_path());
        let parents: HashSet<_> = paths.clone().filter_map(Path::parent).collect();
        paths.filter(|path| !parents.contains(path)).map(Path::to_owned).collect()
    }
}

fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = tempfile::TempPath::try_from_path(from)?;
    // It must still be there for another try.
    from.disable_cleanup(true);
    Ok(from.persist_noclobber(to)?)
}

pub struct Draft {
    pub id: String,
    pub folders: Folders,
    cases: CaseStore,
    /// In `problems/` and in `testdata/`, which may be on different disks.
    hidden: [TempDir; 2],
}

impl Draft {
    pub fn new(workspace: &Workspace, id: &str) -> Result<Self> {
        let hide = |place| TempDir::inside(&workspace.place(place));
        let hidden = [hide(Place::Problems)?, hide(Place::Testdata)?];
        let [problem, testdata] = hidden.each_ref().map(|folder| folder.path.join(id));
        fs::create_dir(&problem)?;
        fs::create_dir(&testdata)?;
        let cases = CaseStore::open(&testdata)?;
        let folders = Folders { problem, testdata, ..workspace.folders(id) };
        Ok(Self { id: id.to_owned(), folders, cases, hidden })
    }

    /// A message about the draft's files, with the paths that they would have had.
    pub fn with_final_paths(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for name in self.hidden.iter().filter_map(|folder| folder.path.file_name()) {
            message = message.replace(&format!("/{}/", name.display()), "/");
        }
        message
    }

    pub fn add_program(&self, path: &str, content: &[u8]) -> Result<()> {
        write(&self.folders.problem, &self.folders.problem.join(path), content)
    }

    /// Returns their folder, which does not outlast the draft.
    pub fn add_generators(&self, files: &BTreeMap<String, Vec<u8>>) -> Result<PathBuf> {
        let folder = self.hidden[0].path.join(format!("{}-generators", self.id));
        for (path, content) in files {
            write(&self.hidden[0].path, &folder.join(path), content.as_slice())?;
        }
        Ok(folder)
    }

    pub fn set_settings(&self, settings: &Settings) -> Result<()> {
        self.add_program(Settings::FILE, settings::text(settings)?.as_bytes())
    }

    pub fn set_expectations(&self, submissions: &[Submission]) -> Result<()> {
        if submissions.iter().all(Submission::is_usual) {
            return Ok(());
        }
        self.add_program(Submission::FILE, submissions::text(submissions).as_bytes())
    }

    pub fn case_file(&self, name: &str, extension: &str) -> PathBuf {
        self.cases.path(name, extension)
    }

    pub fn add_case(&self, name: &str, input: &Path, answer: Option<&Path>) -> Result<()> {
        self.cases.check_name(name)?;
        write(&self.folders.testdata, &self.case_file(name, "in"), text::open(input)?)?;
        answer.map_or(Ok(()), |answer| self.add_answer(name, answer))
    }

    pub fn add_answer(&self, name: &str, answer: &Path) -> Result<()> {
        write(&self.folders.testdata, &self.case_file(name, "out"), text::open(answer)?)
    }

    /// Moves it into place, and adds what `new` would: a solution to start from, and a page.
    pub fn publish(
        self,
        workspace: &Workspace,
        settings: &Settings,
        is_interactive: bool,
    ) -> Result<()> {
        let real = workspace.folders(&self.id);
        let mut moves = Additions::default();
        // The cases go last: without them, a problem that is cut short judges nothing.
        moves.move_folder(&self.folders.problem, &real.problem)?;
        moves.move_folder(&self.folders.testdata, &real.testdata)?;
        let helpers = if is_interactive { &[Role::Interactor][..] } else { &[] };
        scaffold::make(workspace, &self.id, &Plan { settings, helpers, language: None })?;
        moves.keep();
        Ok(())
    }
}

/// Makes the folders below `top`, but never that one: Ctrl-C may just have removed it.
fn write(top: &Path, path: &Path, mut content: impl io::Read) -> Result<()> {
    let folders: Vec<_> = path.ancestors().skip(1).take_while(|&up| up != top).collect();
    for folder in folders.into_iter().rev() {
        // It may be there already. Any other fault shows when the file is made.
        let _ = fs::create_dir(folder);
    }
    let written = File::create(path).and_then(|mut to| io::copy(&mut content, &mut to));
    let written = written.with_context(|| format!("cannot write {}", display(path)));
    written.map(drop).map_err(|error| disk::explain(error, top))
}
