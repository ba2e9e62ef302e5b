//! C and C++.

mod build;
mod crash;
mod flags;
mod headers;
mod messages;
mod precompiled;

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

pub use headers::HEADER_EXTENSIONS;

use super::cache::{Kind, Origin, Slot};
use super::tool::{Search, Tool};
use super::{Builder, Built, Crash, Invocation, Language, Overhead, Streams, stack};
use crate::model::{Fault, Source};
use crate::run::Outcome;
use build::Build;
use flags::Checks;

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
            let read = inputs.files_from(Origin::Own).map(Path::to_owned).collect();
            said.compiled(&source.file, messages::errors)
                .map_err(|fault| Fault { read, ..fault })?;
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
