//! Copies for programs to read. No program is handed a file that anyone else still needs.
//!
//! An open file is no safer than a path: a program can open `/dev/stdin` again, for writing.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

use super::{Runner, sys};
use crate::base::text;

/// A smaller stream is kept in memory, where making it costs a tiny case almost nothing.
const SMALL: u64 = 1 << 20;

impl Runner {
    /// A copy of a file, to be named in a program's arguments.
    pub fn private_file(&self, original: &Path) -> Result<TempPath> {
        let mut copy: NamedTempFile = self.scratch_file()?;
        io::copy(&mut text::open(original)?, copy.as_file_mut()).context("cannot copy a file")?;
        Ok(copy.into_temp_path())
    }

    /// A copy of what is left to read in a file, to be a program's stdin.
    pub fn private_stream(&self, mut original: &File) -> Result<File> {
        let mut copy = if original.metadata()?.len() <= SMALL {
            self.small_file()?
        } else {
            tempfile::tempfile_in(self.scratch())?
        };
        io::copy(&mut original, &mut copy).context("cannot copy the input")?;
        copy.rewind()?;
        Ok(copy)
    }

    /// An empty file with no name, for a few words.
    pub fn small_file(&self) -> io::Result<File> {
        sys::file_in_memory().or_else(|_| tempfile::tempfile_in(self.scratch()))
    }
}
