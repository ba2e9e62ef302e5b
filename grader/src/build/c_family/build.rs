//! The build of one source.

use std::path::{Path, PathBuf};

use super::flags::Checks;
use super::headers::{self, SearchPath};
use super::{CFamily, precompiled};
use crate::base::text::display;
use crate::build::cache::{Inputs, Origin, PROGRAM, Rules};
use crate::build::invocation::ToolOutput;
use crate::build::tool::{Tool, values_of};
use crate::build::{Builder, stack};
use crate::model::{Config, Fault, Source, Verdict};

pub struct Build<'a> {
    pub builder: &'a Builder<'a>,
    pub language: CFamily,
    pub compiler: &'static Tool,
    pub source: &'a Source,
}

impl<'a> Build<'a> {
    pub fn new(
        builder: &'a Builder,
        language: CFamily,
        source: &'a Source,
    ) -> anyhow::Result<Self> {
        let compiler = language.compiler().tool_for(builder, &source.file)?;
        Ok(Self { builder, language, compiler, source })
    }

    /// What decides the result, besides the command and the files.
    pub fn environment(&self) -> impl std::hash::Hash {
        let others = ["LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT"];
        (self.builder.root, self.compiler, values_of(&headers::PATH_VARIABLES), values_of(&others))
    }

    /// The inputs are those that it read before it failed, if it did.
    pub fn compile(&self, checks: Checks, folder: &Path) -> Result<(ToolOutput, Inputs), Fault> {
        let Self { builder, source, .. } = *self;
        let header = precompiled::header(self, checks)?;
        let mut folders: Vec<PathBuf> = header.iter().map(|entry| entry.folder.clone()).collect();
        folders.extend(self.own_folders());

        let files = source.files().filter(|file| !headers::is_header(file));
        let command = self.command_with(checks, &folders, files.map(|file| builder.short(file)));
        let command = command.args(stack::for_source(source).map(stack::flag));
        // With a file for the list, each source's would replace the one before.
        let command = command.args(["-lm", "-MD", "-MF", "-", "-o"]).arg(folder.join(PROGRAM));
        let said = command.run(builder)?;

        let mut read = Rules::parse(&said.stdout, builder.root).files;
        read.retain(|file| header.as_ref().is_none_or(|entry| !file.starts_with(&entry.folder)));
        let mut inputs = SearchPath::of(self, self.own_folders())?.inputs(&read);
        source.files().for_each(|file| inputs.add(file, Origin::Own));
        if let Some(header) = &header {
            inputs.extend(&header.inputs);
            self.rivals_of(header)?.into_iter().for_each(|file| inputs.add(file, Origin::Possible));
        }
        if said.succeeded() && read.is_empty() {
            return Err(anyhow::anyhow!("the compiler wrote no list of its inputs").into());
        }
        Ok((said, inputs))
    }

    /// The grader brings no testlib.h: a helper needs the version that it was written for.
    pub fn ensure_testlib(&self, said: &ToolOutput) -> Result<(), Fault> {
        if !said.shows(&["testlib.h: No such file", "'testlib.h' file not found"]) {
            return Ok(());
        }
        let file = &self.source.file;
        let (name, folder) = (display(file), display(file.parent().unwrap_or(file)));
        let message = format!(
            "{name} needs testlib.h: put it in {folder}/, or once for all problems in include/, with\n\
             flags = [\"-Iinclude\"] under [languages.cpp] in {}",
            Config::FILE
        );
        Err(Fault::new(Verdict::Ce, message))
    }
}
