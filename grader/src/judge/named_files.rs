//! The files that some problems use in place of stdin and stdout.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::model::Settings;
use crate::run::Job;

pub struct NamedFiles<'a> {
    settings: &'a Settings,
    /// The program's working folder.
    folder: PathBuf,
}

impl<'a> NamedFiles<'a> {
    pub fn of(settings: &'a Settings, job: &Job) -> Self {
        Self { settings, folder: job.dir.clone().into() }
    }

    pub fn has_input(&self) -> bool {
        self.settings.input_file.is_some()
    }

    /// Writes the input file, if the problem names one.
    pub fn put_input(&self, mut input: impl Read) -> Result<()> {
        if let Some(name) = &self.settings.input_file {
            let file = File::create(self.folder.join(name));
            let copied = file.and_then(|mut file| io::copy(&mut input, &mut file));
            copied.context("cannot copy the input")?;
        }
        Ok(())
    }

    /// The output file, if the problem names one. The error is that the program did not write it.
    pub fn output(&self) -> Option<Result<File>> {
        let name = self.settings.output_file.as_ref()?;
        let path = self.folder.join(name);
        // Opening a named pipe would wait for ever.
        let file = if path.is_file() { File::open(&path).ok() } else { None };
        Some(file.with_context(|| format!("the output file {name} is missing")))
    }
}
