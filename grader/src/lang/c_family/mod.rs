//! C and C++.

mod crash;
mod flags;
mod headers;
mod messages;
mod precompiled;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::cache::{Inputs, Kind, Origin, PROGRAM, Rules, Slot};
use super::invocation::Said;
use super::tool::{Search, Tool, values_of};
use super::{Builder, Built, Crash, Invocation, Language, Overhead, Streams, stack};
use crate::base::text::shown;
use crate::model::{Config, Fault, Source, Verdict};
use crate::process::Outcome;
use flags::Checks;
use headers::SearchPath;

/// In an entry whose program was built with sanitizers.
const SANITIZED: &str = ".sanitized";

static CPP_COMPILER: Search = Search {
    what: "a C++ compiler",
    variable: "CXX",
    usual_names: &["g++", "clang++"],
    ask: ask_version,
    found: OnceLock::new(),
};

static C_COMPILER: Search = Search {
    what: "a C compiler",
    variable: "CC",
    usual_names: &["gcc", "clang"],
    ask: ask_version,
    found: OnceLock::new(),
};

fn ask_version(builder: &Builder, command: Vec<OsString>) -> anyhow::Result<Tool> {
    Tool::ask(builder, command, &["--version"])
}

#[derive(Clone, Copy, PartialEq)]
pub enum CFamily {
    Cpp,
    C,
}

impl CFamily {
    fn compiler(self) -> &'static Search {
        match self {
            Self::Cpp => &CPP_COMPILER,
            Self::C => &C_COMPILER,
        }
    }
}

impl Language for CFamily {
    fn name(&self) -> &str {
        match self {
            Self::Cpp => "cpp",
            Self::C => "c",
        }
    }

    fn extensions(&self) -> Vec<&str> {
        match self {
            Self::Cpp => vec!["cpp", "cc", "cxx"],
            Self::C => vec!["c"],
        }
    }

    fn template(&self, streams: Streams) -> String {
        let (usual, interactive) = match self {
            Self::Cpp => (
                include_str!("../../../templates/solution.cpp"),
                include_str!("../../../templates/interactive.cpp"),
            ),
            Self::C => (
                include_str!("../../../templates/solution.c"),
                include_str!("../../../templates/interactive.c"),
            ),
        };
        let Streams::Files { input, output } = streams else { return interactive.to_owned() };
        let start_of_main = ") {\n";
        let mut opening = start_of_main.to_owned();
        for (name, mode, stream) in [(input, "r", "stdin"), (output, "w", "stdout")] {
            if let Some(name) = name {
                opening += &format!("    if (!freopen({name:?}, {mode:?}, {stream})) return 1;\n");
            }
        }
        usual.replacen(start_of_main, &opening, 1)
    }

    fn is_set_up(&self, builder: &Builder) -> bool {
        self.compiler().finds_one(builder)
    }

    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault> {
        let build = Build::new(builder, *self, source)?;
        let linked_stack = stack::for_source(source);
        let command = build.command(Checks::wanted_for(source));
        let files: Vec<_> = source.files().collect();
        let recipe = (build.environment(), &command.argv, &command.env, files, linked_stack);

        let slot = Slot::of(builder, Kind::Program, &recipe);
        let entry = slot.entry(&source.file, |folder| {
            let mut checks = Checks::wanted_for(source);
            let (mut said, mut inputs) = build.compile(checks, folder)?;
            if checks == Checks::Sanitizers && messages::lacks_sanitizers(&said) {
                checks = Checks::Traps;
                (said, inputs) = build.compile(checks, folder)?;
            }
            build.ensure_testlib(&said)?;
            said.compiled(&source.file, messages::errors)?;
            slot.keep_warnings(
                folder,
                &messages::warnings(&said.stderr, &builder.name_of(source)),
            )?;
            if checks == Checks::Sanitizers {
                slot.writing(std::fs::write(folder.join(SANITIZED), ""))?;
            }
            Ok(inputs)
        })?;

        let mut built = Built { linked_stack, ..entry.built(source) };
        if entry.folder.join(SANITIZED).exists() {
            built.overhead = Overhead::Sanitizers;
            built.env = crash::sanitizer_options(source.symbols);
        } else if source.debug {
            built.overhead = Overhead::Checks;
        }
        Ok(built)
    }

    fn crash(&self, outcome: &Outcome, file: &str) -> Option<Crash> {
        crash::read(outcome, file)
    }
}

/// The compiler with all flags for a C or C++ source, but with no file and no output.
pub fn compiler(builder: &Builder, source: &Source) -> anyhow::Result<Invocation> {
    let language = if source.language == CFamily::C.name() { CFamily::C } else { CFamily::Cpp };
    Ok(Build::new(builder, language, source)?.command(Checks::wanted_for(source)))
}

/// The build of one source.
struct Build<'a> {
    builder: &'a Builder<'a>,
    language: CFamily,
    compiler: &'static Tool,
    source: &'a Source,
}

impl<'a> Build<'a> {
    fn new(builder: &'a Builder, language: CFamily, source: &'a Source) -> anyhow::Result<Self> {
        let compiler = language.compiler().tool_for(builder, &source.file)?;
        Ok(Self { builder, language, compiler, source })
    }

    /// What decides the result, besides the command and the files.
    fn environment(&self) -> impl std::hash::Hash {
        let others = ["LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT"];
        (self.builder.root, self.compiler, values_of(&headers::PATH_VARIABLES), values_of(&others))
    }

    /// The inputs are those that it read before it failed, if it did.
    fn compile(&self, checks: Checks, folder: &Path) -> Result<(Said, Inputs), Fault> {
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

    /// No judge's testlib.h is shipped, as packages need the version that they were written for.
    fn ensure_testlib(&self, said: &Said) -> Result<(), Fault> {
        if !said.shows(&["testlib.h: No such file", "'testlib.h' file not found"]) {
            return Ok(());
        }
        let file = &self.source.file;
        let (name, folder) = (shown(file), shown(file.parent().unwrap_or(file)));
        let message = format!(
            "{name} needs testlib.h: put it in {folder}/, or once for all problems in include/, with\n\
             flags = [\"-Iinclude\"] under [languages.cpp] in {}",
            Config::FILE
        );
        Err(Fault::new(Verdict::Ce, message))
    }
}
