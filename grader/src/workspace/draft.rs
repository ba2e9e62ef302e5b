//! A new problem in hidden folders, where no other command sees it until it is whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use anyhow::{Context, Result, ensure};

use super::cases::CaseStore;
use super::scaffold::{self, Plan};
use super::{Place, Workspace, settings, submissions};
use crate::base::cleanup;
use crate::base::disk::{self, TempDir};
use crate::base::files::is_taken;
use crate::base::text::{self, display};
use crate::model::{Folders, Role, Settings, Submission};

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
        // The cases go last: without them, a problem that is cut short judges nothing.
        let moves = [
            (self.folders.problem.clone(), real.problem),
            (self.folders.testdata.clone(), real.testdata),
        ];
        let is_done = Arc::new(AtomicBool::new(false));
        let mut cleanups = Vec::new();
        for (from, to) in moves {
            ensure!(!is_taken(&to), "{} is in the way", display(&to));
            let is_done = Arc::clone(&is_done);
            cleanups.push(cleanup::make(|| {
                disk::rename(&from, &to)
                    .with_context(|| format!("cannot make {}", display(&to)))?;
                Ok(((), move || {
                    if !is_done.load(SeqCst) {
                        let _ = fs::rename(to, from);
                    }
                }))
            })?);
        }
        let helpers = if is_interactive { &[Role::Interactor][..] } else { &[] };
        scaffold::make(workspace, &self.id, &Plan { settings, helpers, language: None })?;
        is_done.store(true, SeqCst);
        Ok(())
    }
}

/// Makes the folders below `top`, but never that one: Ctrl-C may just have removed it.
fn write(top: &Path, path: &Path, mut content: impl io::Read) -> Result<()> {
    let mut create = || {
        let folders: Vec<_> = path.ancestors().skip(1).take_while(|&up| up != top).collect();
        for folder in folders.into_iter().rev() {
            // It may be there already. Any other fault shows when the file is made.
            let _ = fs::create_dir(folder);
        }
        io::copy(&mut content, &mut File::create(path)?)
    };
    let written = create().with_context(|| format!("cannot write {}", display(path)));
    written.map(drop).map_err(|error| disk::explain(error, top))
}
