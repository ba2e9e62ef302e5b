//! The languages of a workspace: those built in, and the user's own.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Language;
use super::c_family::CFamily;
use super::python::Python;
use super::rust::Rust;
use super::scripts::{self, Scripts};
use crate::base::text::{display, escape};
use crate::model::{Config, Source};

pub struct Languages(Vec<Arc<dyn Language>>);

impl Languages {
    pub fn of(config: &Config) -> Self {
        let mut all: Vec<Arc<dyn Language>> =
            vec![Arc::new(Rust), Arc::new(CFamily::Cpp), Arc::new(CFamily::C), Arc::new(Python)];
        for language in &config.custom_languages {
            all.push(Arc::new(language.clone()));
        }
        Self(all)
    }

    pub fn all(&self) -> impl Iterator<Item = &dyn Language> {
        self.0.iter().map(Arc::as_ref)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|language| language.name())
    }

    pub fn named(&self, name: &str) -> Result<&Arc<dyn Language>> {
        self.0.iter().find(|language| language.name() == name).with_context(|| {
            let names: Vec<_> = self.names().collect();
            format!("there is no language {}; there are {}", escape(name), names.join(", "))
        })
    }

    pub(super) fn of_source(&self, source: &Source) -> Result<Arc<dyn Language>> {
        match source.language.as_str() {
            scripts::NAME => Ok(Arc::new(Scripts)),
            name => self.named(name).cloned(),
        }
    }

    pub fn with_extension(&self, extension: &str) -> Option<&dyn Language> {
        self.0.iter().find(|language| language.extensions().contains(&extension)).map(Arc::as_ref)
    }

    pub fn of_file(&self, file: &Path) -> Result<&dyn Language> {
        let extension = file.extension().and_then(|end| end.to_str()).unwrap_or_default();
        let unknown = || format!("{} is not a {} file", display(file), self.extensions_in_words());
        self.with_extension(extension).with_context(unknown)
    }

    /// `.rs, .cpp, .c or .py`
    pub fn extensions_in_words(&self) -> String {
        let usual = self.0.iter().map(|language| format!(".{}", language.extensions()[0]));
        let mut usual: Vec<_> = usual.collect();
        let last = usual.pop().unwrap_or_default();
        format!("{} or {last}", usual.join(", "))
    }
}
