//! Runs Cargo on a stand-in for a solution: an empty package with the same dependencies.
//!
//! So any file can take the solution's place, and a half-made folder elsewhere in the workspace
//! does not matter. All stand-ins share one target folder, and with it their crates' builds.
//! Cargo calls rustc through the grader itself: see [`serve_if_wrapper`].

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::manifest::{self, Lockfile};
use super::metadata::Metadata;
use crate::base::disk::{self, TempDir};
use crate::base::text::{clip, display};
use crate::base::{digest, system};
use crate::build::cache::{Kind, Slot, seal, unseal};
use crate::build::tool::{COMPILER_LIMITS, Tool, ToolOutput};
use crate::build::{Builder, Environment, Invocation};
use crate::model::{Bytes, Limits};

pub const STAND_IN: &str = "graded_solution";
pub const STAND_IN_FILE: &str = "stand-in.rs";

/// Set for a grader that Cargo starts in rustc's place: the command that it is to pass calls on to.
const REAL_RUSTC: &str = "GRADER_REAL_RUSTC";
/// Set there too: the file in which the stand-in's own call is to be written, as a [`RustcCall`].
pub const CALL_FILE: &str = "GRADER_CALL_FILE";

/// For all dependencies together.
const LIMITS: Limits =
    Limits { cpu: Duration::from_secs(900), memory: Bytes::mib(8192), ..COMPILER_LIMITS };

/// The starts of the names of the variables that change what Cargo builds.
const SETTINGS: [&str; 9] = [
    "CARGO_BUILD_",
    "CARGO_ENCODED_RUSTFLAGS",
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
    /// The stand-in's folder. It is named after all that decides which crates it gets: the
    /// compiler, the settings, the manifest and the locked versions.
    pub package: PathBuf,
}

impl<'a> Cargo<'a> {
    /// `tables` are a manifest's, with nothing left that refers to the workspace.
    pub fn new(builder: &'a Builder, rustc: &'a Tool, tables: &Table, debug: bool) -> Self {
        // Macros and build scripts are the same for a debug build, and so are built only once.
        let manifest = format!(
            "{tables}
            [workspace]
            [package]
            name = '{STAND_IN}'
            version = '0.0.0'
            edition = '2021'
            [[bin]]
            name = '{STAND_IN}'
            path = '{STAND_IN_FILE}'
            [profile.release]
            debug = {debug}
            debug-assertions = {debug}
            overflow-checks = {debug}
            build-override = {{ debug = false, debug-assertions = false, overflow-checks = false }}"
        );
        let versions = Lockfile::of(builder.root).versions(manifest::package_names(tables));

        let slot = Slot::of(builder, Kind::CargoFolder, &(rustc, settings(builder.root)));
        let package = slot.folder.join("packages").join(digest(&(&manifest, versions)));
        Self { builder, rustc, manifest, slot, package }
    }

    /// Writes the stand-in, and keeps other builds out until the result is dropped.
    pub fn lock(&self) -> Result<Turn<'_>> {
        let lock = Turn { _lock: self.slot.lock()?, folder: &self.slot.folder };
        // Cargo would take a damaged library to be fresh.
        if unseal(&self.slot.folder) {
            let _ = fs::remove_dir_all(self.real_target());
            let _ = fs::remove_dir_all(self.package.with_file_name(""));
        }
        // Its lockfile is kept from then on, so that no later build needs the network.
        if !self.package.join("Cargo.toml").exists() {
            self.write(STAND_IN_FILE, "fn main() {}\n")?;
            if let Some(text) = &Lockfile::of(self.builder.root).text {
                self.write("Cargo.lock", text)?;
            }
            self.write("Cargo.toml", &self.manifest)?;
            self.slot.prune();
        }
        Ok(lock)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        TempDir::place(&self.package.join(name), |draft| fs::write(draft, text))
    }

    pub fn real_target(&self) -> PathBuf {
        self.slot.folder.join("target")
    }

    /// The target folder as Cargo is told it. Cargo puts it in a list like `$PATH`, so one with
    /// that list's separator in its path is reached through a link.
    pub fn target(&self) -> Result<PathBuf> {
        let target = self.real_target();
        if std::env::join_paths([&target]).is_ok() {
            return Ok(target);
        }
        let link = disk::scratch()?.join(digest(&target));
        self.slot.writing(fs::create_dir_all(&target))?;
        if !link.is_symlink() {
            system::link_to_folder(target, &link)?;
        }
        Ok(link)
    }

    pub fn command(&self, name: &str) -> Result<Invocation> {
        let mut rustc = self.rustc.command.clone();
        let program = rustc[0].clone();
        if let Some(users) = std::env::var_os("RUSTC_WRAPPER").filter(|name| !name.is_empty()) {
            rustc.insert(0, users);
        }
        let mut command =
            Invocation::of(["cargo", name, "--quiet", "--color=never", "--manifest-path"]);
        command.limits = LIMITS;
        Ok(command
            .arg(self.package.join("Cargo.toml"))
            .variable("RUSTC", program)
            .variable("RUSTC_WRAPPER", std::env::current_exe()?)
            .variable("RUSTC_WORKSPACE_WRAPPER", "")
            .variable(REAL_RUSTC, serde_json::to_string(&rustc)?)
            .variable("CARGO_INCREMENTAL", "0")
            .variable("CARGO_TARGET_DIR", self.target()?)
            .variable("CARGO_BUILD_BUILD_DIR", self.target()?))
    }

    /// Fails unless Cargo got as far as compiling. `source` is the file that needs the crates.
    pub fn run(&self, command: Invocation, source: &Path) -> Result<ToolOutput> {
        let got_them =
            |output: &ToolOutput| output.succeeded() || output.shows(&["could not compile"]);
        let output = command.clone().run(self.builder)?;
        if got_them(&output) {
            return Ok(output);
        }
        // With no network, the crates that have been downloaded may do.
        let offline = command.arg("--offline").run(self.builder)?;
        if got_them(&offline) {
            return Ok(offline);
        }
        Err(anyhow!(
            "Cargo cannot get the dependencies of {}\n{}",
            display(source),
            clip(&output.stderr, 4096)
        ))
    }

    pub fn metadata(&self, source: &Path) -> Result<Metadata> {
        let version = Tool::ask(self.builder, self.rustc.command.clone(), &["-vV"])?.answer;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let host = host.context("rustc does not name its host")?;
        let _lock = self.lock()?;
        let command =
            self.command("metadata")?.args(["--format-version=1", "--filter-platform", host]);
        let json = self.run(command, source)?.stdout_text();
        serde_json::from_str(&json).context("cannot understand what `cargo metadata` printed")
    }
}

/// One build's use of Cargo's folder, which it leaves sealed.
pub struct Turn<'a> {
    folder: &'a Path,
    _lock: File,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = seal(self.folder);
    }
}

#[derive(Serialize, Deserialize)]
pub struct RustcCall {
    pub arguments: Vec<String>,
    pub env: Environment,
}

/// If Cargo started this process in rustc's place, does that job and exits.
pub fn serve_if_wrapper() {
    let Ok(rustc) = std::env::var(REAL_RUSTC) else { return };
    let code = pass_on_or_record(&rustc).unwrap_or_else(|error| {
        // Cargo shows this among rustc's own messages.
        let _ = writeln!(io::stderr(), "error: {error:#}");
        1
    });
    std::process::exit(code)
}

fn pass_on_or_record(rustc: &str) -> Result<i32> {
    // The first two are this program and the compiler.
    let arguments: Vec<OsString> = std::env::args_os().skip(2).collect();
    if arguments.windows(2).any(|pair| pair == ["--crate-name", STAND_IN]) {
        let arguments = arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let call = RustcCall { arguments, env: std::env::vars_os().collect() };
        let file = std::env::var_os(CALL_FILE).context("nothing asked for the stand-in")?;
        fs::write(file, serde_json::to_vec(&call)?)?;
        return Ok(0);
    }
    let rustc: Vec<OsString> = serde_json::from_str(rustc)?;
    let mut command = Command::new(&rustc[0]);
    // Once a crate is pasted into the solution, it sees all that the solution sees.
    let status = command.args(&rustc[1..]).args(arguments).args(super::ON_JUDGE).status()?;
    status.code().with_context(|| format!("rustc failed: {status}"))
}

/// Cargo's variables, and every file of its configuration.
fn settings(root: &Path) -> impl Hash {
    let mut variables = BTreeSet::new();
    for (name, value) in std::env::vars_os() {
        if SETTINGS.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            variables.insert(format!("{name:?}={value:?}"));
        }
    }
    // Cargo sets this for a grader that it starts, so only which folder it is must count.
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));

    let mut files = Vec::new();
    for folder in root.ancestors().map(|folder| folder.join(".cargo")).chain(home) {
        let contents = ["config.toml", "config"].map(|name| fs::read(folder.join(name)).ok());
        files.push((folder, contents));
    }
    (variables, files)
}
