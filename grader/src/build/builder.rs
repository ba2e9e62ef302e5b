//! What every language builds with: the workspace's root, its flags and its cache.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::cache::Leases;
use super::{Languages, Program, Runtime};
use crate::base::text::{self, escape};
use crate::model::{Config, Fault, Source};

pub struct Builder<'a> {
    /// Compilers run here, so that messages and panics name short paths.
    pub root: &'a Path,
    /// Where builds are kept.
    pub cache: PathBuf,
    pub languages: &'a Languages,
    config: &'a Config,
    pub(super) leases: Leases,
}

impl<'a> Builder<'a> {
    pub fn new(
        root: &'a Path,
        cache: PathBuf,
        config: &'a Config,
        languages: &'a Languages,
    ) -> Self {
        let leases = Leases::new(&cache);
        Self { root, cache, languages, config, leases }
    }

    /// Fails with CE where the source is at fault, and with FAIL otherwise. The program stays in
    /// the cache for as long as the builder lives.
    pub fn build(&self, source: &Source) -> Result<Program, Fault> {
        let language = self.languages.of_source(source)?;
        for file in source.files() {
            text::open(file)?;
        }
        let built = language.build(self, source)?;
        let language = Runtime { language, file: self.name_of(source) };
        Ok(Program { source: source.clone(), built, language })
    }

    /// Whether this machine has the compiler or interpreter for a source.
    pub fn is_set_up(&self, source: &Source) -> bool {
        self.languages.of_source(source).is_ok_and(|language| language.is_set_up(self))
    }

    /// This folder is searched after the standard library, or the problem `queue` would hide part
    /// of that library from the others.
    pub fn is_solutions(&self, folder: &Path) -> bool {
        folder == self.root.join("solutions")
    }

    /// What `grader.toml` adds to the usual flags.
    pub(super) fn users_flags(&self, source: &Source) -> Vec<OsString> {
        let Some(flags) = self.config.flags.get(&source.language) else { return Vec::new() };
        let flags: Vec<_> = flags.for_build(source.debug).map(OsString::from).collect();
        if source.is_alone { without_definitions(&flags) } else { flags }
    }

    /// A path as a compiler is given it.
    pub(super) fn short<'p>(&self, path: &'p Path) -> &'p Path {
        let short = path.strip_prefix(self.root).unwrap_or(path);
        let looks_like_a_flag = short.as_os_str().as_encoded_bytes().starts_with(b"-");
        if looks_like_a_flag || short.as_os_str().is_empty() { path } else { short }
    }

    /// A source's file as a compiler's messages name it.
    pub(super) fn name_of(&self, source: &Source) -> String {
        escape(self.short(&source.file).as_os_str().as_encoded_bytes())
    }
}

/// The flags less those that define a name, such as `-DLOCAL` and `--cfg local`. A judge lacks them.
pub fn without_definitions(flags: &[OsString]) -> Vec<OsString> {
    let mut kept = Vec::new();
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let text = flag.to_string_lossy();
        match ["-D", "-U", "--cfg"].iter().find_map(|name| text.strip_prefix(name)) {
            // CMS defines this one.
            Some("EVAL") => kept.push(flag.clone()),
            Some("") => _ = flags.next(),
            Some(_) => {}
            None => kept.push(flag.clone()),
        }
    }
    kept
}
