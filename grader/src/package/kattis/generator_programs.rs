//! The programs that `generators.yaml` names: a file, a folder, or a list of files.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::programs;
use crate::base::text::escape;
use crate::package::Sources;
use crate::package::files::Folder;
use crate::package::sources::stem;
use crate::package::yaml::Node;

pub struct Programs<'a> {
    pub folder: Folder<'a>,
    /// The files of each program that is a list, by its name.
    lists: Option<&'a Node>,
    /// Each program's path among the package's generators.
    taken: HashMap<String, String>,
}

impl<'a> Programs<'a> {
    pub fn new(root: &Folder<'a>, lists: Option<&'a Node>) -> Self {
        Self { folder: root.join("generators"), lists, taken: HashMap::new() }
    }

    /// Returns its path among `sources`.
    pub fn take(&mut self, name: &str, sources: &mut Sources) -> Result<String> {
        if let Some(path) = self.taken.get(name) {
            return Ok(path.clone());
        }
        let path = match self.lists.and_then(|lists| lists.get(name)) {
            Some(list) => self.take_list(name, &list.words()?, sources)?,
            None => {
                let is_there = self.folder.has(name) || self.folder.has_folder(name);
                ensure!(is_there, "{} is no file or folder in generators/", escape(name));
                programs::take(&self.folder, name, stem(name), sources)?
            }
        };
        self.taken.insert(name.to_owned(), path.clone());
        Ok(path)
    }

    /// The program starts in the first of its files.
    fn take_list(&self, name: &str, files: &[String], sources: &mut Sources) -> Result<String> {
        for (index, file) in files.iter().enumerate() {
            let content = sources.read(&self.folder, file)?;
            let own_name = match file.rsplit('/').next().unwrap_or_default() {
                first if index == 0 && first.ends_with(".py") => "__main__.py",
                other => other,
            };
            sources.insert(&format!("{name}/{own_name}"), content)?;
        }
        Ok(name.to_owned())
    }
}
