//! A folder with a `build` or a `run` script, as Kattis's packages have. It is copied, `build` is
//! run in the copy if it is there, and `run` then starts the program.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use anyhow::anyhow;

use super::cache::{InputKind, Inputs, Kind, Slot};
use super::{Builder, Built, Crash, Invocation, Language, Streams};
use crate::base::system;
use crate::base::text::display;
use crate::model::{Fault, Source};
use crate::run::Outcome;

pub const NAME: &str = "a folder with scripts";
pub const BUILD: &str = "build";
pub const RUN: &str = "run";

/// Its source's file is one of the scripts, and the further files are all else in the folder.
pub struct Scripts;

impl Language for Scripts {
    fn name(&self) -> &str {
        NAME
    }

    fn extensions(&self) -> Vec<&str> {
        Vec::new()
    }

    fn template(&self, _: Streams) -> String {
        String::new()
    }

    fn is_set_up(&self, _: &Builder) -> bool {
        true
    }

    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault> {
        let original = source.file.parent().unwrap_or(&source.file);
        let slot = Slot::of(builder, Kind::Program, &(NAME, &source.file, &source.more_files));
        let entry = slot.entry(&source.file, |folder| {
            let mut inputs = Inputs::default();
            for file in source.files() {
                let name = file.strip_prefix(original).unwrap_or(file);
                slot.writing(copy_as_program(file, &folder.join(name)))?;
                inputs.add(file, InputKind::Own);
            }
            if folder.join(BUILD).is_file() {
                let mut build = Invocation::of(command(&folder.join(BUILD)));
                build.folder = Some(folder.to_owned());
                build.run(builder)?.compiled(original, str::to_owned)?;
            }
            if !folder.join(RUN).is_file() {
                return Err(anyhow!("{} makes no file {RUN}", display(&source.file)).into());
            }
            Ok(inputs)
        })?;
        Ok(Built { argv: command(&entry.folder.join(RUN)), ..entry.built(source) })
    }

    fn crash(&self, _: &Outcome, _: &str) -> Option<Crash> {
        None
    }
}

/// An archive may have lost the modes that say which files can be run.
fn copy_as_program(file: &Path, copy: &Path) -> io::Result<()> {
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    fs::copy(file, copy)?;
    system::make_runnable(copy)
}

/// A script is given to the interpreter that it names, or to `sh`. The system would refuse to start
/// a file that another thread's new worker still has open for writing.
fn command(file: &Path) -> Vec<OsString> {
    let mut start = Vec::new();
    // A file that cannot be read is left for its start to report.
    let _ = fs::File::open(file).and_then(|file| file.take(256).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let mut words: Vec<OsString> = match start.lines().next().unwrap_or("").strip_prefix("#!") {
        Some(interpreter) => interpreter.split_whitespace().map(OsString::from).collect(),
        None if start.contains('\0') => Vec::new(),
        None => vec!["sh".into()],
    };
    words.push(file.into());
    words
}
