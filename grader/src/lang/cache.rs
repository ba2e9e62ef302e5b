//! Keeps built programs, named after the contents of every file that the compiler read.
//!
//! A recipe (compiler, flags, source path) has a folder. It holds the compiler's last list of
//! inputs, and programs named after a digest of their inputs, so a stale one is never found.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, FileTimes};
use std::hash::Hash;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};

use super::{Builder, Built};
use crate::base::staging::Staging;
use crate::base::text::shown;
use crate::base::{digest, files};
use crate::model::Fault;

/// What a compiler is told to call its output.
pub const PROGRAM: &str = "main";
const LIST: &str = ".inputs";
const KEPT: usize = 8;

pub struct Output {
    pub executable: PathBuf,
    /// The files that were read, as Makefile rules.
    pub rules: Vec<u8>,
}

impl Output {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let executable = folder.join(PROGRAM);
        let rules = fs::read(executable.with_extension("d"));
        Ok(Self { executable, rules: rules.context("the compiler wrote no list of its inputs")? })
    }

    pub fn also_read(&mut self, file: &Path) {
        let at = first_input(&self.rules);
        let escaped = file.to_string_lossy().replace(' ', "\\ ") + " ";
        self.rules.splice(at..at, escaped.into_bytes());
    }
}

/// The program for a source. If none is kept, `compile` makes one,
/// and may use the folder that it is given.
pub fn get(
    builder: &Builder,
    source: &Path,
    recipe: &impl Hash,
    compile: impl Fn(&Path) -> Result<Output, Fault>,
) -> Result<Built, Fault> {
    let slot = builder.cache.join("build").join(digest(recipe));
    let read = |rules: &[u8]| Inputs::parse(builder.root, source, rules);
    if let Ok(inputs) = fs::read(slot.join(LIST)).map(|rules| read(&rules))
        && let Ok(executable) = inputs.digest().map(|name| slot.join(name))
        && let Ok(file) = File::open(&executable)
    {
        let _ = file.set_times(FileTimes::new().set_accessed(SystemTime::now()));
        return Ok(Built {
            argv: vec![executable.into()],
            includes: inputs.besides(source),
            linked_stack: None,
        });
    }
    // A file saved during the build may or may not be in the program, so that build is dropped.
    for _ in 0..5 {
        let staging = Staging::inside(&slot)?;
        let (started, before) = (change_time(&staging.path), fs::read(source).ok());
        let output = compile(&staging.path)?;
        let inputs = read(&output.rules);
        let executable = slot.join(inputs.digest()?);
        let list = staging.path.join(LIST);
        let unwritable = || format!("cannot write to {}", shown(&slot));
        fs::write(&list, &output.rules).with_context(unwritable)?;
        let build = started..=change_time(&list);
        let saved = inputs.files.iter().any(|file| build.contains(&change_time(file)));
        if !saved && before == fs::read(source).ok() {
            prune(&slot);
            fs::rename(&output.executable, &executable)
                .and_then(|()| fs::rename(list, slot.join(LIST)))
                .with_context(unwritable)?;
            return Ok(Built {
                argv: vec![executable.into()],
                includes: inputs.besides(source),
                linked_stack: None,
            });
        }
    }
    Err(anyhow!("{} keeps changing while it is compiled", shown(source)).into())
}

/// Unlike the time of modification, this cannot be set back.
fn change_time(path: &Path) -> Option<(i64, i64)> {
    fs::metadata(path).ok().map(|file| (file.ctime(), file.ctime_nsec()))
}

/// Removes all but the programs last used. Another grader may still be running those.
fn prune(slot: &Path) {
    let mut programs = files::entries(slot).unwrap_or_default();
    programs.sort_by_cached_key(|(_, path)| fs::metadata(path).and_then(|m| m.accessed()).ok());
    for (_, path) in programs.iter().rev().skip(KEPT) {
        let _ = fs::remove_file(path);
    }
}

/// The first rule names every input: `target: input input \⏎ input`.
fn first_input(rules: &[u8]) -> usize {
    memchr::memmem::find(rules, b": ").map_or(rules.len(), |at| at + 2)
}

#[derive(Default)]
struct Inputs {
    files: BTreeSet<PathBuf>,
    /// Environment variables that `env!` read.
    variables: Vec<String>,
}

impl Inputs {
    fn parse(root: &Path, source: &Path, rules: &[u8]) -> Self {
        let mut inputs = Self::default();
        inputs.files.insert(source.to_owned());
        for line in String::from_utf8_lossy(rules).lines() {
            let variable = line.strip_prefix("# env-dep:").and_then(|rest| rest.split('=').next());
            inputs.variables.extend(variable.map(str::to_owned));
        }
        let mut rest = &rules[first_input(rules)..];
        let mut word = Vec::new();
        loop {
            rest = match rest {
                [b'\\', byte @ (b' ' | b'#'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => {
                    word.push(*byte);
                    rest
                }
                [b'\\', b'\n', rest @ ..] => rest,
                [byte, rest @ ..] if !b" \n".contains(byte) => {
                    word.push(*byte);
                    rest
                }
                _ => {
                    let file = root.join(OsString::from_vec(std::mem::take(&mut word)));
                    inputs.files.extend((!file.is_dir()).then_some(file));
                    let [b' ', rest @ ..] = rest else { return inputs };
                    rest
                }
            };
        }
    }

    fn digest(&self) -> Result<String> {
        let mut parts = Vec::new();
        for file in &self.files {
            let bytes = fs::read(file).with_context(|| format!("cannot read {}", shown(file)))?;
            parts.push(digest(&(file, bytes)));
        }
        parts.extend(self.variables.iter().map(|name| digest(&(name, std::env::var_os(name)))));
        Ok(digest(&parts))
    }

    fn besides(self, source: &Path) -> Vec<PathBuf> {
        self.files.into_iter().filter(|file| file != source).collect()
    }
}
