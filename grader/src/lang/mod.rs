//! Turns a source into a program that can be started. All that is known of a language is in its
//! own file or folder, behind [`Language`].

mod builder;
mod c_family;
mod cache;
mod ending;
mod python;
pub mod rust;
mod tool;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

pub use builder::Builder;
pub use ending::Crash;

use crate::base::text::shown;
use crate::model::{Fault, Source};
use crate::process::Outcome;

pub trait Language: Send + Sync {
    fn name(&self) -> &str;

    /// The usual one comes first.
    fn extensions(&self) -> Vec<&str>;

    /// Fails with CE where the source is at fault, and with FAIL otherwise.
    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault>;

    /// What the language's runtime said of a program's end, if anything.
    fn crash(&self, outcome: &Outcome) -> Option<Crash>;
}

/// What a language makes of a source.
pub struct Built {
    pub argv: Vec<OsString>,
    /// The user's other files that went into it: modules, headers, included data. Not crates.
    pub includes: Vec<PathBuf>,
}

pub struct Program {
    pub source: Source,
    pub built: Built,
    language: Arc<dyn Language>,
}

/// The languages of a workspace.
pub struct Languages(Vec<Arc<dyn Language>>);

impl Default for Languages {
    fn default() -> Self {
        Self(vec![
            Arc::new(rust::Rust::default()),
            Arc::new(c_family::CFamily::cpp()),
            Arc::new(c_family::CFamily::c()),
            Arc::new(python::Python::default()),
        ])
    }
}

impl Languages {
    pub fn of_file(&self, file: &Path) -> Result<&dyn Language> {
        let extension = file.extension().and_then(|end| end.to_str()).unwrap_or_default();
        let language = self.0.iter().find(|language| language.extensions().contains(&extension));
        let unknown = || format!("{} is not a {} file", shown(file), self.extensions_in_words());
        language.map(Arc::as_ref).with_context(unknown)
    }

    fn named(&self, name: &str) -> Result<&Arc<dyn Language>> {
        let language = self.0.iter().find(|language| language.name() == name);
        language.with_context(|| format!("there is no language {name}"))
    }

    /// `.rs, .cpp, .c or .py`
    pub fn extensions_in_words(&self) -> String {
        let usual = self.0.iter().map(|language| format!(".{}", language.extensions()[0]));
        let mut usual: Vec<_> = usual.collect();
        let last = usual.pop().unwrap_or_default();
        format!("{} or {last}", usual.join(", "))
    }
}
