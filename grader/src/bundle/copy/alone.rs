//! The folder in which a pasted file is compiled, with nothing of the user's beside it.
//!
//! It is the same folder each time, so the cache keeps the last few builds and not one a copy.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::text::display;
use crate::bundle::{Bundle, SourceMap, Sources};
use crate::judge::{Graded, Grader};
use crate::model::{Fault, Manifest, Source, Verdict};

pub struct PasteDir<'a> {
    grader: &'a Grader<'a>,
    /// As the user has it.
    pub solution: &'a Source,
    folder: PathBuf,
    file: PathBuf,
    /// Keeps another `copy` out until this one has graded its file.
    _turn: File,
}

impl<'a> PasteDir<'a> {
    pub fn take(grader: &'a Grader, solution: &'a Source) -> Result<Self> {
        let folder = grader.workspace.cache().join("paste");
        let _turn =
            empty(&folder).with_context(|| format!("cannot write to {}", display(&folder)))?;
        let file = folder.join(solution.file.file_name().unwrap_or_default());
        Ok(Self { grader, solution, folder, file, _turn })
    }

    pub fn write(&self, text: &[u8]) -> Result<()> {
        write(&self.file, text)
    }

    /// Builds a bundle, in the edition of a library if it does not compile in the solution's.
    /// `judges` is the folder of the files that the judge supplies.
    pub fn compile(
        &self,
        sources: &Sources,
        bundle: &Bundle,
        judges: &Path,
    ) -> Result<Source, Fault> {
        self.write(&bundle.text)?;
        let mut source =
            Source { file: self.file.clone(), is_alone: true, ..self.solution.clone() };
        if let Some(manifest) = sources.manifest(bundle) {
            write(&self.folder.join("Cargo.toml"), manifest.as_bytes())?;
            source.manifest = Manifest::In(self.folder.clone());
        }

        let builder = &self.grader.builder;
        let program = builder.build(&source).or_else(|fault| {
            let editions = sources.other_editions().into_iter();
            let mut others = editions.map(|it| Source { edition: Some(it), ..source.clone() });
            others.find_map(|other| builder.build(&other).ok()).ok_or(fault)
        });
        let name = display(&self.solution.file);
        let program = program.map_err(|fault| {
            let mut message = self.name_own_files(&fault.message, &bundle.map);
            if fault.verdict == Verdict::Ce {
                message.insert_str(0, "as the one file that a judge gets, ");
            }
            Fault { message, ..fault }
        })?;

        let needed = program.built.includes.iter().filter(|file| !file.starts_with(judges));
        let needed: Vec<_> = needed.map(|file| display(file)).collect();
        if !needed.is_empty() {
            let message = format!("a judge gets {name} alone, but it needs {}", needed.join(", "));
            return Err(Fault::new(Verdict::Ce, message));
        }
        Ok(program.source)
    }

    pub fn name_own_files_in(&self, graded: &mut Graded, map: &SourceMap) {
        for case in &mut graded.cases {
            for text in case.judgement.reason.as_mut().into_iter().chain([&mut case.stderr]) {
                *text = self.name_own_files(text, map);
            }
        }
    }

    /// Puts the user's own file and line for each place in the pasted file that a message names.
    fn name_own_files(&self, message: &str, map: &SourceMap) -> String {
        let from_root = self.file.strip_prefix(&self.grader.workspace.root).unwrap_or(&self.file);
        let message = map.restore(message, &self.file.to_string_lossy(), display);
        map.restore(&message, &from_root.to_string_lossy(), display)
    }
}

/// Waits for the folder, empties it, and returns the lock on it.
fn empty(folder: &Path) -> std::io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.with_extension("lock"))?;
    lock.lock()?;
    fs::remove_dir_all(folder)?;
    fs::create_dir(folder)?;
    Ok(lock)
}

fn write(file: &Path, text: &[u8]) -> Result<()> {
    fs::write(file, text).with_context(|| format!("cannot write {}", display(file)))
}
