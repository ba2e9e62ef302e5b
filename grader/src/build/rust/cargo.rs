//! Runs Cargo on a stand-in for a solution: an empty package with the same dependencies.
//!
//! So any file can take the solution's place, and a half-made folder elsewhere in the workspace
//! does not matter. All stand-ins share one target folder, and with it their crates' builds.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::Hash;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};
use toml::Table;

use super::lockfile::Lockfile;
use super::{Build, compiler, manifest};
use crate::base::digest;
use crate::base::disk::{self, TempDir};
use crate::base::text::{clip, display};
use crate::build::cache::{Kind, Slot};
use crate::build::invocation::{COMPILER_LIMITS, ToolOutput};
use crate::build::tool::Tool;
use crate::build::{Builder, Invocation};
use crate::model::{Bytes, Limits, Source};

pub const STAND_IN: &str = "graded_solution";
pub const STAND_IN_FILE: &str = "stand-in.rs";

/// For all dependencies together.
const LIMITS: Limits =
    Limits { cpu: Duration::from_secs(900), memory: Bytes::mib(8192), ..COMPILER_LIMITS };

/// The starts of the names of the variables that change what Cargo builds.
const SETTINGS: [&str; 10] = [
    "CARGO_BUILD_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_HOME",
    "CARGO_PROFILE_",
    "CARGO_REGISTRIES_",
    "CARGO_TARGET_",
    "CARGO_UNSTABLE_",
    "RUSTC_BOOTSTRAP",
    "RUSTC_WRAPPER",
    "RUSTFLAGS",
];

pub struct Cargo<'a> {
    pub builder: &'a Builder<'a>,
    rustc: &'a Tool,
    manifest: String,
    /// Shared by all that are built with the same compiler and settings.
    pub slot: Slot<'a>,
    /// The stand-in's folder, which is named after all that decides which crates it gets.
    pub package: PathBuf,
}

/// What `cargo metadata` prints for a package with the source's dependencies, if it has any.
pub fn metadata(builder: &Builder, source: &Source) -> Result<Option<String>> {
    let cargo = Build::new(builder, source)?.cargo;
    cargo.map(|cargo| cargo.metadata(&source.file)).transpose()
}

impl<'a> Cargo<'a> {
    /// `tables` are a manifest's, with nothing left that refers to the workspace.
    pub fn new(builder: &'a Builder, rustc: &'a Tool, tables: &Table, debug: bool) -> Self {
        let mut manifest = tables.clone();
        manifest.extend(toml::toml! {
            workspace = {}
            package = { name = STAND_IN, version = "0.0.0", edition = "2021" }
            bin = [{ name = STAND_IN, path = STAND_IN_FILE }]

            [profile.release]
            debug = debug
            debug-assertions = debug
            overflow-checks = debug

            // Macros and build scripts are the same for a debug build, and so are built only once.
            [profile.release.build-override]
            debug = false
            debug-assertions = false
            overflow-checks = false
        });
        let manifest = manifest.to_string();
        let versions = Lockfile::of(builder.root).versions(manifest::package_names(tables));

        let slot = Slot::of(builder, Kind::CargoFolder, &(rustc, settings(builder.root)));
        let package = slot.folder.join("packages").join(digest(&(&manifest, versions)));
        Self { builder, rustc, manifest, slot, package }
    }

    /// Stands for the compiler, the settings, the manifest and the locked versions.
    pub fn recipe(&self) -> &Path {
        &self.package
    }

    /// Writes the stand-in, and keeps other builds out until the result is dropped.
    pub fn take_turn(&self) -> Result<File> {
        let turn = self.slot.lock()?;
        // Its lockfile is kept from then on, so that no later build needs the network.
        if !self.package.join("Cargo.toml").exists() {
            self.write(STAND_IN_FILE, "fn main() {}\n")?;
            if let Some(text) = &Lockfile::of(self.builder.root).text {
                self.write("Cargo.lock", text)?;
            }
            self.write("Cargo.toml", &self.manifest)?;
            self.slot.prune();
        }
        Ok(turn)
    }

    /// Writes a file in the stand-in's folder. It may be a script.
    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.package.join(name);
        TempDir::place(&path, |draft| {
            fs::write(draft, text)?;
            fs::set_permissions(draft, fs::Permissions::from_mode(0o755))
        })?;
        Ok(path)
    }

    pub fn real_target(&self) -> PathBuf {
        self.slot.folder.join("target")
    }

    /// The target folder as Cargo is told it. Cargo puts it in a list that colons separate, so one
    /// with a colon in its path is reached through a link.
    pub fn target(&self) -> Result<PathBuf> {
        let target = self.real_target();
        if !target.as_os_str().as_encoded_bytes().contains(&b':') {
            return Ok(target);
        }
        let link = disk::scratch()?.join(digest(&target));
        self.slot.writing(fs::create_dir_all(&target))?;
        if !link.is_symlink() {
            std::os::unix::fs::symlink(target, &link)?;
        }
        Ok(link)
    }

    pub fn command(&self, name: &str) -> Result<Invocation> {
        // Cargo takes a compiler with no arguments.
        let rustc = match &self.rustc.command[..] {
            [program] => program.clone(),
            words => {
                let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
                let line = shlex::try_join(words.iter().map(|word| &**word))?;
                self.write("rustc", &format!("#!/bin/sh\nexec {line} \"$@\"\n"))?.into()
            }
        };
        let mut command =
            Invocation::of(["cargo", name, "--quiet", "--color=never", "--manifest-path"]);
        command.limits = LIMITS;
        Ok(command
            .arg(self.package.join("Cargo.toml"))
            .variable("RUSTC", rustc)
            .variable("CARGO_INCREMENTAL", "0")
            .variable("CARGO_TARGET_DIR", self.target()?)
            .variable("CARGO_BUILD_BUILD_DIR", self.target()?))
    }

    /// Fails unless Cargo got as far as compiling. `source` is the file that needs the crates.
    pub fn run(&self, command: Invocation, source: &Path) -> Result<ToolOutput> {
        let got_them = |said: &ToolOutput| said.succeeded() || said.shows(&["could not compile"]);
        let said = command.clone().run(self.builder)?;
        if got_them(&said) {
            return Ok(said);
        }
        // With no network, the crates that have been downloaded may do.
        let offline = command.arg("--offline").run(self.builder)?;
        if got_them(&offline) {
            return Ok(offline);
        }
        Err(anyhow!(
            "Cargo cannot get the dependencies of {}\n{}",
            display(source),
            clip(&said.stderr, 4096)
        ))
    }

    pub fn metadata(&self, source: &Path) -> Result<String> {
        let host = compiler::host(self.builder, self.rustc)?;
        let _turn = self.take_turn()?;
        let command =
            self.command("metadata")?.args(["--format-version=1", "--filter-platform", &host]);
        Ok(self.run(command, source)?.stdout_text())
    }
}

/// Cargo's variables, and every file of its configuration.
fn settings(root: &Path) -> impl Hash {
    let is_setting = |name: &OsString| {
        SETTINGS.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
    };
    let mut variables: BTreeMap<_, _> =
        std::env::vars_os().filter(|(name, _)| is_setting(name)).collect();
    // Cargo sets this for a grader that it starts, and which home it is shows in the files.
    let home = variables.remove(&OsString::from("CARGO_HOME")).map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));

    let mut files = Vec::new();
    for folder in root.ancestors().map(|folder| folder.join(".cargo")).chain(home) {
        let contents = ["config.toml", "config"].map(|name| fs::read(folder.join(name)).ok());
        files.push((folder, contents));
    }
    (variables, files)
}
