//! C and C++.

use std::path::Path;
use std::sync::OnceLock;

use super::builder::{COMPILER_LIMITS, compiled};
use super::cache::{self, Output};
use super::tool::{Search, words};
use super::{Builder, Built, Crash, Language, Streams};
use crate::base::text::shown;
use crate::model::{Fault, Source, Verdict};
use crate::process::{Outcome, Status};

const FLAGS: [&str; 3] = ["-O2", "-w", "-DONLINE_JUDGE"];
const CHECKS: [&str; 2] = ["-ftrapv", "-D_GLIBCXX_ASSERTIONS"];

pub struct CFamily {
    name: &'static str,
    extensions: &'static [&'static str],
    standard: &'static str,
    template: &'static str,
    interactive_template: &'static str,
    compiler: Search,
}

impl CFamily {
    pub fn cpp() -> Self {
        let compiler = Search {
            what: "a C++ compiler",
            variable: "CXX",
            usual_names: &["g++", "clang++"],
            question: &["--version"],
            found: OnceLock::new(),
        };
        Self {
            name: "cpp",
            extensions: &["cpp", "cc", "cxx"],
            standard: "-std=gnu++20",
            template: include_str!("../../templates/solution.cpp"),
            interactive_template: include_str!("../../templates/interactive.cpp"),
            compiler,
        }
    }

    pub fn c() -> Self {
        let compiler = Search {
            what: "a C compiler",
            variable: "CC",
            usual_names: &["gcc", "clang"],
            question: &["--version"],
            found: OnceLock::new(),
        };
        Self {
            name: "c",
            extensions: &["c"],
            standard: "-std=gnu17",
            template: include_str!("../../templates/solution.c"),
            interactive_template: include_str!("../../templates/interactive.c"),
            compiler,
        }
    }
}

impl Language for CFamily {
    fn name(&self) -> &str {
        self.name
    }

    fn extensions(&self) -> Vec<&str> {
        self.extensions.to_vec()
    }

    fn template(&self, streams: Streams) -> String {
        let Streams::Files { input, output } = streams else {
            return self.interactive_template.to_owned();
        };
        let mut opening = ") {\n".to_owned();
        for (name, mode, stream) in [(input, "r", "stdin"), (output, "w", "stdout")] {
            if let Some(name) = name {
                opening += &format!("    if (!freopen({name:?}, {mode:?}, {stream})) return 1;\n");
            }
        }
        self.template.replacen(") {\n", &opening, 1)
    }

    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault> {
        let compiler = self.compiler.tool_for(builder, &source.file)?;
        let file = builder.short(&source.file);
        let beside = Path::new(".").join(file).with_file_name("");

        let mut command = vec![compiler.program.clone(), self.standard.into()];
        command.extend(words(FLAGS));
        if source.debug {
            command.extend(words(CHECKS));
        }
        command.extend([file.into(), "-I".into(), beside.into()]);
        for folder in &source.include_folders {
            command.extend(["-I".into(), folder.into()]);
        }
        command.extend(source.more_files.iter().map(Into::into));
        command
            .extend(super::builder::linked_stack(source).map(super::stack::flag).map(Into::into));
        command.extend(builder.users_flags(source));
        command.extend(words(["-lm", "-MMD", "-o"]));

        cache::get(builder, &source.file, &(compiler, &command), |folder| {
            let mut argv = command.clone();
            argv.push(folder.join(cache::PROGRAM).into());
            let outcome = builder.run_tool(argv, COMPILER_LIMITS, None)?;
            if outcome.stderr.contains("testlib.h: No such file") {
                let (file, folder) = (shown(&source.file), shown(&source.file.with_file_name("")));
                let message = format!("{file} needs testlib.h: put it in {folder}/");
                return Err(Fault::new(Verdict::Ce, message));
            }
            compiled(&source.file, &outcome, COMPILER_LIMITS)?;
            let mut output = Output::in_folder(folder)?;
            source.more_files.iter().for_each(|file| output.also_read(file));
            Ok(output)
        })
    }

    fn crash(&self, outcome: &Outcome) -> Option<Crash> {
        let aborted = outcome.status == Status::Signal(libc::SIGABRT);
        (aborted && outcome.stderr.contains("std::bad_alloc")).then_some(Crash::AllocationRefused)
    }
}
