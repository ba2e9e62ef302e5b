//! Builds a solution that has dependencies.
//!
//! Cargo is given a package of its own under the cache, so that any file can stand in for the
//! solution, and a half-made folder elsewhere in the workspace does not matter.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::cache::{self, Output, PROGRAM};
use super::language::{Tool, rust_flags, words};
use super::{COMPILER_LIMITS, Manifest, compiled, package_name, run_tool};
use crate::process::{Bytes, Limits, Status};
use crate::text::shown;
use crate::verdict::Fault;
use crate::workspace::Workspace;

const PACKAGE: &str = "graded-solution";

/// For all dependencies together.
const LIMITS: Limits =
    Limits { cpu: Duration::from_secs(900), memory: Bytes::mib(8192), ..COMPILER_LIMITS };

pub fn build(
    workspace: &Workspace,
    source: &Path,
    manifest: &Manifest,
    rustc: &Tool,
    debug: bool,
) -> Result<(PathBuf, Vec<PathBuf>), Fault> {
    let (edition, path) = (manifest.edition.as_str(), source.to_string_lossy().into_owned());
    let mut package = manifest.tables.clone();
    package.extend(toml::toml! {
        workspace = {}
        package = { name = PACKAGE, version = "0.0.0", edition = edition }
        bin = [{ name = PROGRAM, path = path }]
    });
    let package = package.to_string();
    let versions = fs::read(workspace.root.join("Cargo.lock")).unwrap_or_default();
    let local = manifest.local_crates.iter();
    let local_manifests: Vec<_> = local.map(|dir| fs::read(dir.join("Cargo.toml")).ok()).collect();
    let flags = rust_flags(debug);
    let recipe = (rustc, &flags, &package, &versions, local_manifests);

    cache::get(workspace, source, &recipe, |staging| {
        let folder = workspace.cache().join("cargo");
        let _turn = write_package(&folder, &package, &versions)
            .with_context(|| format!("cannot write to {}", shown(&folder)))?;
        let cargo = |command, more: &[_]| {
            let mut argv = words(["cargo", command, "--quiet", "--release", "--manifest-path"]);
            argv.extend([folder.join("Cargo.toml").into(), "--target-dir".into()]);
            argv.push(folder.join("target").into());
            run_tool(workspace, [&argv, more].concat(), LIMITS)
        };
        // Cargo trusts modification times, and would miss a file that was moved into place.
        let own = manifest.local_crates.iter().filter_map(|folder| package_name(folder));
        let own = own.chain([PACKAGE.into()]).map(|name| format!("--package={name}").into());
        cargo("clean", &own.collect::<Vec<_>>())?;
        let outcome = cargo("rustc", &[&words(["--"]), &flags[..]].concat())?;
        if outcome.status != Status::Code(0) && !outcome.stderr.contains("could not compile") {
            let (source, said) = (shown(source), outcome.stderr.tail());
            return Err(anyhow!("Cargo cannot get the dependencies of {source}\n{said}").into());
        }
        compiled(source, &outcome, LIMITS)?;
        let output = Output::in_folder(&folder.join("target/release"))?;
        let executable = staging.join(PROGRAM);
        fs::rename(&output.executable, &executable).context("Cargo's program is missing")?;
        Ok(Output { executable, ..output })
    })
}

/// Returns the lock that keeps other builds out of the folder.
fn write_package(folder: &Path, package: &str, versions: &[u8]) -> Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join("lock"))?;
    lock.lock()?;
    fs::write(folder.join("Cargo.toml"), package)?;
    if !versions.is_empty() {
        fs::write(folder.join("Cargo.lock"), versions)?;
    }
    Ok(lock)
}
