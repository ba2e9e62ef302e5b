//! Rust. Each edit is one call of rustc; Cargo builds only the crates that a solution depends on.

mod artifacts;
mod cargo;
mod compiler;
mod dependencies;
mod lockfile;
mod manifest;
mod messages;
mod shared;
mod template;

use std::path::{Path, PathBuf};

use anyhow::anyhow;

pub use cargo::metadata;
pub use manifest::{Package, package_name};
pub use shared::shared_crates_in;
pub use template::helper_template;

use super::cache::{Inputs, Kind, Origin, PROGRAM, Rules, Slot};
use super::invocation::ToolOutput;
use super::tool::{Tool, values_of};
use super::{Builder, Built, Crash, Invocation, Language, Overhead, Streams, stack};
use crate::base::disk::TempDir;
use crate::base::text::display;
use crate::model::{Fault, Source, Symbols};
use crate::run::Outcome;
use cargo::Cargo;
use dependencies::Dependencies;

pub const NAME: &str = "rust";

const USUAL: [&str; 5] = ["-O", "--cfg", "ONLINE_JUDGE", "--crate-name", PROGRAM];
const DEBUG: [&str; 2] = ["-Cdebug-assertions", "-Coverflow-checks"];
/// For a program that starts without the dynamic loader, which is most of a tiny case's time.
const STATIC: [&str; 2] = ["-Ctarget-feature=+crt-static", "-Crelocation-model=static"];
/// Those that rustc and its linker read.
const VARIABLES: [&str; 3] = ["RUSTC_BOOTSTRAP", "LIBRARY_PATH", "SDKROOT"];

pub struct Rust;

impl Language for Rust {
    fn name(&self) -> &str {
        NAME
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["rs"]
    }

    fn template(&self, streams: Streams) -> String {
        template::solution(streams)
    }

    fn is_set_up(&self, builder: &Builder) -> bool {
        compiler::RUSTC.finds_one(builder)
    }

    fn build(&self, builder: &Builder, source: &Source) -> Result<Built, Fault> {
        let build = Build::new(builder, source)?;
        let command = build.command(&Dependencies::default());
        let crates = build.cargo.as_ref().map(Cargo::recipe);
        let recipe = (builder.root, build.rustc, command.argv, values_of(&VARIABLES), crates);
        let slot = Slot::of(builder, Kind::Program, &recipe);
        let entry = slot.entry(&source.file, |folder| {
            let dependencies = build.dependencies()?;
            let said = build.link(&dependencies, folder)?;
            said.compiled(&source.file, messages::errors)?;
            slot.keep_warnings(
                folder,
                &messages::warnings(&said.stderr, &builder.name_of(source)),
            )?;

            let mut inputs = dependencies.inputs;
            let rules = Rules::read(&folder.join(PROGRAM).with_extension("d"), builder.root)?;
            add_rules(&mut inputs, rules, Origin::Own);
            inputs.add(&source.file, Origin::Own);
            inputs.add_named_by(builder.root, &builder.users_flags(source));
            Ok(inputs)
        });
        let entry = entry.map_err(|fault| Fault { read: build.library_files(), ..fault })?;

        let mut built = Built { linked_stack: stack::for_source(source), ..entry.built(source) };
        if build.cargo.is_some() {
            // Versions and features may come from there.
            built.read.push(builder.root.join("Cargo.toml"));
        }
        if source.debug {
            built.overhead = Overhead::Checks;
            built.env.push(("RUST_BACKTRACE".into(), "1".into()));
            // This would make each error value of some crates record a backtrace.
            built.env.push(("RUST_LIB_BACKTRACE".into(), "0".into()));
        }
        Ok(built)
    }

    fn crash(&self, outcome: &Outcome, file: &str) -> Option<Crash> {
        messages::crash(outcome, file)
    }
}

/// Fails as a build would, in less time, as it makes no program.
pub fn check(builder: &Builder, source: &Source) -> Result<(), Fault> {
    let build = Build::new(builder, source)?;
    let output = TempDir::inside(&builder.cache)?;
    let command = build.command(&build.dependencies()?).args(["--emit=metadata", "--out-dir"]);
    command.arg(&output.path).run(builder)?.compiled(&source.file, messages::errors)
}

/// The build of one source.
struct Build<'a> {
    builder: &'a Builder<'a>,
    source: &'a Source,
    rustc: &'static Tool,
    package: Package,
    /// `None` if it has no crates and no features.
    cargo: Option<Cargo<'a>>,
}

impl<'a> Build<'a> {
    fn new(builder: &'a Builder, source: &'a Source) -> anyhow::Result<Self> {
        // Further files can only be modules, which rustc finds by itself.
        let folder = source.file.parent().unwrap_or(&source.file);
        if let Some(other) = source.more_files.iter().find(|file| !file.starts_with(folder)) {
            let (other, file) = (display(other), display(&source.file));
            return Err(anyhow!(
                "{other} cannot be built with {file}: Rust takes no extra sources"
            ));
        }
        let package = Package::of(source, builder.root)?;
        let rustc = compiler::RUSTC.tool_for(builder, &source.file)?;
        let needs_cargo = !package.crates.is_empty() || package.tables.contains_key("features");
        let cargo = needs_cargo.then(|| Cargo::new(builder, rustc, &package.tables, source.debug));
        Ok(Self { builder, source, rustc, package, cargo })
    }

    fn dependencies(&self) -> Result<Dependencies, Fault> {
        match &self.cargo {
            Some(cargo) => Dependencies::build(cargo, &self.source.file),
            None => Ok(Dependencies::default()),
        }
    }

    /// For when the build has failed, and nothing says which of them it read.
    fn library_files(&self) -> Vec<PathBuf> {
        let mut files = Inputs::default();
        for folder in &self.package.local_crates {
            files.add_all_at(&folder.join("src"), Origin::Library);
            files.add(folder.join("Cargo.toml"), Origin::Library);
        }
        files.files_from(Origin::Library).map(Path::to_owned).collect()
    }

    /// With no output. Of two flags, the later one wins.
    fn command(&self, dependencies: &Dependencies) -> Invocation {
        let Self { builder, source, .. } = *self;
        let mut command = Invocation::of(&self.rustc.command).arg(builder.short(&source.file));
        command = command
            .args(USUAL)
            .args(["--edition", &self.package.edition])
            .args(&dependencies.flags);
        command.env.extend(dependencies.env.iter().cloned());
        if source.debug {
            command = command.args(DEBUG);
        } else if source.symbols == Symbols::Everything {
            // They are on by default where nothing is optimised.
            command = command.arg("-Cdebug-assertions=off");
        }
        command = match source.symbols {
            Symbols::None if !source.debug => command.arg("-Cstrip=symbols"),
            Symbols::None | Symbols::Lines => command.arg("-Cdebuginfo=1"),
            Symbols::Everything => command.args(["-Cdebuginfo=2", "-Copt-level=0"]),
        };
        if let Some(size) = stack::for_source(source) {
            command = command.arg(format!("-Clink-arg={}", stack::flag(size)));
        }
        command.args(builder.users_flags(source))
    }

    /// A lone file is linked statically where the system can. That takes a little longer, so a
    /// solution with crates is linked as Cargo would link it.
    fn link(&self, dependencies: &Dependencies, folder: &Path) -> anyhow::Result<ToolOutput> {
        let command = self.command(dependencies);
        let command = command.args(["--emit=link,dep-info", "--out-dir"]).arg(folder);
        if cfg!(target_os = "linux") && self.cargo.is_none() {
            let said = command.clone().args(STATIC).run(self.builder)?;
            if said.succeeded() || !said.shows(&["error: linking with", "crt-static"]) {
                return Ok(said);
            }
        }
        command.run(self.builder)
    }
}

fn add_rules(inputs: &mut Inputs, rules: Rules, origin: Origin) {
    for file in rules.files {
        // A module is in `x.rs` or in `x/mod.rs`, and it is an error to have both.
        let rival = match file.parent() {
            Some(folder) if file.ends_with("mod.rs") => folder.with_added_extension("rs"),
            _ => file.with_extension("").join("mod.rs"),
        };
        inputs.add(rival, Origin::Possible);
        inputs.add(file, origin);
    }
    rules.variables.into_iter().for_each(|name| inputs.add_variable(name));
}
