//! C and C++: the compiler's command line, the build, and the compiler's messages.

mod compilers;
mod headers;
mod precompiled;

use std::env::consts::OS;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use headers::HEADER_EXTENSIONS;
pub use precompiled::precompile;

use super::cache::{InputKind, Inputs, Kind, PROGRAM, Slot};
use super::tool::{Tool, ToolOutput, ToolSearch, is_quotation, values_of};
use super::{Builder, Built, Crash, Environment, Invocation, Language, Overhead, Streams};
use super::{crash, linked_stack, stack_flag, without_definitions};
use crate::base::text::display;
use crate::model::{Config, Fault, Source, Symbols, Verdict};
use crate::run::Outcome;
use headers::{HeaderPath, PATH_VARIABLES};

const USUAL: [&str; 2] = ["-O2", "-DONLINE_JUDGE"];
/// Less those that nearly every solution would get.
const WARNINGS: [&str; 3] = ["-Wall", "-Wno-sign-compare", "-Wno-unused-result"];
/// Every call stays in a backtrace.
const DEBUG: [&str; 5] = [
    "-g",
    "-O1",
    "-fno-omit-frame-pointer",
    "-fno-optimize-sibling-calls",
    "-D_GLIBCXX_ASSERTIONS",
];
const SANITIZERS: [&str; 2] = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

/// A leak is no error. A failed assertion gets a backtrace. Less freed memory is held back.
const ADDRESS_OPTIONS: &str =
    "detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0:quarantine_size_mb=64";
const UNDEFINED_OPTIONS: &str = "print_stacktrace=1";

/// In an entry whose program was built with sanitizers.
const SANITIZED: &str = ".sanitized";

static CPP_COMPILER: ToolSearch = ToolSearch {
    what: "a C++ compiler",
    variable: "CXX",
    usual_names: &["g++", "clang++"],
    ask: ask_version,
    found: OnceLock::new(),
};

static C_COMPILER: ToolSearch = ToolSearch {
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
    fn compiler(self) -> &'static ToolSearch {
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

    fn helper_templates(&self) -> Option<[&'static str; 5]> {
        (*self == Self::Cpp).then_some(helper_templates!("cpp"))
    }

    fn is_set_up(&self, builder: &Builder) -> bool {
        self.compiler().finds_one(builder)
    }

    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault> {
        let build = CBuild::new(builder, *self, source)?;
        let linked_stack = linked_stack(OS, source.stack);
        let command = build.command(Checks::wanted_for(source));
        let files: Vec<_> = source.files().collect();
        let linking = (linked_stack, build.wants_static());
        let recipe = (build.environment(), &command.argv, &command.env, files, linking);

        let slot = Slot::of(builder, Kind::Program, &recipe);
        let entry = slot.entry(&source.file, |folder| {
            let mut checks = Checks::wanted_for(source);
            let (mut output, mut inputs) = build.compile(checks, folder)?;
            if checks == Checks::Sanitizers && lacks_sanitizers(&output) {
                checks = Checks::Traps;
                (output, inputs) = build.compile(checks, folder)?;
            }
            build.ensure_testlib(&output)?;
            let compiled = output.compiled(&source.file, errors);
            compiled.map_err(|fault| Fault { read: build.files_sought(&inputs), ..fault })?;
            slot.keep_warnings(folder, &warnings(&output.stderr, &builder.name_of(source)))?;
            if checks == Checks::Sanitizers {
                slot.writing(std::fs::write(folder.join(SANITIZED), ""))?;
            }
            Ok(inputs)
        })?;

        let mut built = Built { linked_stack, ..entry.built(source) };
        if entry.folder.join(SANITIZED).exists() {
            built.overhead = Overhead::Sanitizers;
            built.env = sanitizer_options(source.symbols);
        } else if source.debug {
            built.overhead = Overhead::Checks;
        }
        Ok(built)
    }

    fn crash(&self, outcome: &Outcome, file: &str) -> Option<Crash> {
        crash::c(outcome, file)
    }
}

/// The compiler with all flags for a C or C++ source, but with no file and no output.
pub fn compiler(builder: &Builder, source: &Source) -> anyhow::Result<Invocation> {
    Ok(CBuild::of(builder, source)?.command(Checks::wanted_for(source)))
}

/// The folders that the compiler for a C or C++ source searches of its own accord.
pub fn system_folders(builder: &Builder, source: &Source) -> anyhow::Result<&'static [PathBuf]> {
    CBuild::of(builder, source)?.system_folders()
}

#[derive(Clone, Copy, PartialEq)]
enum Checks {
    None,
    Sanitizers,
    /// For a machine that has no sanitizers.
    Traps,
}

impl Checks {
    fn wanted_for(source: &Source) -> Self {
        match source.debug {
            false => Self::None,
            // MinGW has no sanitizers.
            true if cfg!(windows) => Self::Traps,
            true => Self::Sanitizers,
        }
    }
}

/// The build of one source.
struct CBuild<'a> {
    builder: &'a Builder<'a>,
    language: CFamily,
    compiler: &'static Tool,
    source: &'a Source,
}

impl<'a> CBuild<'a> {
    fn of(builder: &'a Builder, source: &'a Source) -> anyhow::Result<Self> {
        let language = if source.language == CFamily::C.name() { CFamily::C } else { CFamily::Cpp };
        Self::new(builder, language, source)
    }

    fn new(builder: &'a Builder, language: CFamily, source: &'a Source) -> anyhow::Result<Self> {
        let compiler = language.compiler().tool_for(builder, &source.file)?;
        let build = Self { builder, language, compiler, source };
        build.write_missing_headers()?;
        Ok(build)
    }

    /// What decides the result, besides the command and the files.
    fn environment(&self) -> impl std::hash::Hash {
        let others = ["LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT"];
        (self.builder.root, self.compiler, values_of(&PATH_VARIABLES), values_of(&others))
    }

    /// The inputs are those that it read before it failed, if it did.
    fn compile(&self, checks: Checks, folder: &Path) -> Result<(ToolOutput, Inputs), Fault> {
        let Self { builder, source, .. } = *self;
        let header = precompiled::header(self, checks)?;
        let mut folders: Vec<PathBuf> = header.iter().map(|entry| entry.folder.clone()).collect();
        folders.extend(self.own_folders());

        let files = source.files().filter(|file| !headers::is_header(file));
        let mut command =
            self.command_with(checks, &folders, files.map(|file| builder.short(file)));
        let nothing = folder.join("nothing.h");
        if header.is_none() {
            // A header that the user precompiled may be out of date, and hides those behind it.
            // A compiler takes one only for the first include, and this comes before that.
            std::fs::write(&nothing, "").map_err(anyhow::Error::from)?;
            let first_flag = self.compiler_and_flags().0.len();
            command.argv.splice(
                first_flag..first_flag,
                ["-include".into(), builder.short(&nothing).into()],
            );
        }
        let stack = linked_stack(OS, source.stack);
        let link = command.clone().args(stack.map(|size| stack_flag(OS, self.compiler, size)));
        let link = link.args(["-lm", "-o"]).arg(builder.short(&folder.join(PROGRAM)));
        let (output, list) = if self.lists_while_compiling() {
            // With a file for the list, each source's would replace the one before.
            let mut output = self.link(link.args(["-MD", "-MF", "-"]))?;
            let list = std::mem::take(&mut output.stdout);
            (output, list)
        } else {
            (self.link(link)?, command.arg("-M").run(builder)?.stdout)
        };

        let mut read = self.files_in(&list);
        read.retain(|file| header.as_ref().is_none_or(|entry| !file.starts_with(&entry.folder)));
        read.retain(|file| *file != nothing);
        let mut inputs = self.inputs(&self.own_folders(), &read)?;
        source.files().for_each(|file| inputs.add(file, InputKind::Own));
        if let Some(header) = &header {
            inputs.extend(&header.inputs);
            self.rivals_of(header)?
                .into_iter()
                .for_each(|file| inputs.add(file, InputKind::Possible));
        }
        if output.succeeded() && read.is_empty() {
            return Err(anyhow::anyhow!("the compiler wrote no list of its inputs").into());
        }
        Ok((output, inputs))
    }

    /// Loading the C++ library is most of a tiny run. Threads crash in a static build of an old glibc.
    fn wants_static(&self) -> bool {
        let Source { starts_often, debug, file, .. } = self.source;
        let has_threads = || {
            let text = std::fs::read_to_string(file).unwrap_or_default();
            text.contains("thread") || text.contains("async")
        };
        cfg!(target_os = "linux") && *starts_often && !debug && !has_threads()
    }

    fn link(&self, command: Invocation) -> anyhow::Result<ToolOutput> {
        if self.wants_static() {
            let output = command.clone().arg("-static").run(self.builder)?;
            // Not every system has the static libraries.
            if output.succeeded() || !output.shows(&["ld returned", "linker command", "-static"]) {
                return Ok(output);
            }
        }
        command.run(self.builder)
    }

    /// The grader brings no testlib.h: a helper needs the version that it was written for.
    fn ensure_testlib(&self, output: &ToolOutput) -> Result<(), Fault> {
        if !output.shows(&["testlib.h: No such file", "'testlib.h' file not found"]) {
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

    /// With no file and no output.
    fn command(&self, checks: Checks) -> Invocation {
        self.command_with(checks, &self.own_folders(), [])
    }

    /// `folders` are searched for headers first. The user's flags come last, so that they win, and
    /// so that a library follows the files that need it.
    fn command_with<'p>(
        &self,
        checks: Checks,
        folders: &[PathBuf],
        files: impl IntoIterator<Item = &'p Path>,
    ) -> Invocation {
        let (program, given) = self.compiler_and_flags();
        let mut command = Invocation::of(program).args(self.own_flags()).args(USUAL).args(WARNINGS);
        command = match checks {
            Checks::None => command,
            Checks::Sanitizers => command.args(DEBUG).args(SANITIZERS),
            Checks::Traps => command.args(DEBUG).arg("-ftrapv"),
        };
        command = match self.source.symbols {
            Symbols::None => command,
            Symbols::Lines => command.arg("-g"),
            Symbols::Everything => command.args(["-g", "-O0"]),
        };
        for folder in folders {
            let flag = if self.builder.is_solutions(folder) { "-idirafter" } else { "-I" };
            command = command.arg(flag).arg(self.builder.short(folder));
        }
        if self.includes_itself() {
            // `__FILE__` is a path from the root, where the compiler runs.
            command = command.args(["-iquote", "."]);
        }
        if self.source.is_alone {
            command.env.extend(PATH_VARIABLES.map(|name| (name.into(), OsString::new())));
        }
        command.args(files).args(given)
    }

    fn includes_itself(&self) -> bool {
        let text = std::fs::read(&self.source.file).unwrap_or_default();
        memchr::memmem::find(&text, b"include __FILE__").is_some()
    }

    /// Splits `ccache g++ -std=c++17` before its first flag, and adds those of `grader.toml`.
    fn compiler_and_flags(&self) -> (&[OsString], Vec<OsString>) {
        let words = &self.compiler.command;
        let is_flag = |word: &&OsString| word.as_encoded_bytes().starts_with(b"-");
        let length = words.iter().take_while(|word| !is_flag(word)).count();
        let (program, flags) = words.split_at(length.max(1));
        let flags = [flags, &self.builder.users_flags(self.source)].concat();
        if self.source.is_alone {
            return (
                program,
                without_definitions(&HeaderPath::of_flags(&flags, self.builder.root).other_flags),
            );
        }
        (program, flags)
    }

    /// The folders that are searched for this source alone.
    fn own_folders(&self) -> Vec<PathBuf> {
        let beside = self.source.file.parent().map(Path::to_owned);
        beside.into_iter().chain(self.source.include_folders.clone()).collect()
    }
}

/// The user's own options come after these, and win.
fn sanitizer_options(symbols: Symbols) -> Environment {
    // A debugger stops at an abort, and not at an exit.
    let ending = if symbols == Symbols::Everything { "abort_on_error=1:" } else { "" };
    let with_users = |(name, usual): (&str, &str)| {
        let mut options = OsString::from(format!("{usual}:{ending}"));
        options.push(std::env::var_os(name).unwrap_or_default());
        (name.into(), options)
    };
    [("ASAN_OPTIONS", ADDRESS_OPTIONS), ("UBSAN_OPTIONS", UNDEFINED_OPTIONS)].map(with_users).into()
}

const WARNING_MARK: &str = ": warning: ";

/// The messages without the warnings, which would bury the first error.
fn errors(messages: &str) -> String {
    let mut kept = Vec::new();
    // Lines such as "In function…", which belong to the next error or warning.
    let mut context = Vec::new();
    let mut is_in_warning = false;
    for line in messages.lines() {
        let continues = line.starts_with(' ') || is_quotation(line) || line.contains(": note: ");
        if continues && context.is_empty() {
            if !is_in_warning {
                kept.push(line);
            }
        } else if !continues && line.contains(WARNING_MARK) {
            is_in_warning = true;
            context.clear();
        } else if !continues && line.contains("error: ") {
            is_in_warning = false;
            kept.append(&mut context);
            kept.push(line);
        } else {
            context.push(line);
        }
    }
    kept.append(&mut context);
    kept.join("\n")
}

/// `FILE:LINE:COLUMN: what`, for each warning about the file.
fn warnings(messages: &str, file: &str) -> Vec<String> {
    let own = messages.lines().filter(|line| line.starts_with(&format!("{file}:")));
    own.filter(|line| line.contains(WARNING_MARK))
        .map(|line| line.replacen(WARNING_MARK, ": ", 1))
        .collect()
}

fn lacks_sanitizers(output: &ToolOutput) -> bool {
    !output.succeeded() && output.shows(&["asan", "ubsan", "-fsanitize="])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_keeps_its_context_and_notes_and_a_warning_takes_its_own_along() {
        let warning =
            "a.c: In function 'f':\na.c:1:5: warning: unused\n  1 | int x;\na.c:1:1: note: n\n";
        let error =
            "a.c: In function 'g':\na.c:2:5: error: no\n  2 | a: warning: b\na.c:1:1: note: m";
        let messages = format!("{warning}{error}\nb.h:1:1: warning: other");
        assert_eq!(errors(&messages), error);
        assert_eq!(warnings(&messages, "a.c"), ["a.c:1:5: unused"]);
    }
}
