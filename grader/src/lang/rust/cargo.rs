//! Builds a solution that has dependencies.
//!
//! Cargo is given a package of its own under the cache, so that any file can stand in for the
//! solution, and a half-made folder elsewhere in the workspace does not matter.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::Package;
use crate::base::text::{self, shown};
use crate::lang::builder::{COMPILER_LIMITS, compiled};
use crate::lang::cache::{self, Output, PROGRAM};
use crate::lang::tool::{Tool, words};
use crate::lang::{Builder, Built};
use crate::model::{Bytes, Fault, Limits};
use crate::process::{Runner, Status};

const PACKAGE: &str = "graded-solution";

/// For all dependencies together.
const LIMITS: Limits =
    Limits { cpu: Duration::from_secs(900), memory: Bytes::mib(8192), ..COMPILER_LIMITS };

pub fn build(
    builder: &Builder,
    source: &Path,
    manifest: &Package,
    rustc: &Tool,
    flags: &[OsString],
) -> Result<Built, Fault> {
    let (edition, path) = (manifest.edition.as_str(), source.to_string_lossy().into_owned());
    let mut package = manifest.tables.clone();
    package.extend(toml::toml! {
        workspace = {}
        package = { name = PACKAGE, version = "0.0.0", edition = edition }
        bin = [{ name = PROGRAM, path = path }]
    });
    let package = package.to_string();
    let versions = fs::read(builder.root.join("Cargo.lock")).unwrap_or_default();

    let built = cache::get(builder, source, &(rustc, &flags, &package, &versions), |staging| {
        let folder = builder.cache.join("cargo");
        let _turn = write_package(&folder, &package, &versions)
            .with_context(|| format!("cannot write to {}", shown(&folder)))?;
        let cargo = |command, more: Vec<OsString>, stdout| -> Result<(), Fault> {
            let mut argv = words(["cargo", command, "--quiet", "--manifest-path"]);
            argv.extend([folder.join("Cargo.toml").into()].into_iter().chain(more));
            let outcome = builder.run_tool(argv, LIMITS, stdout)?;
            if outcome.status != Status::Code(0) && !outcome.stderr.contains("could not compile") {
                let (source, said) = (shown(source), outcome.stderr.tail());
                return Err(anyhow!("Cargo cannot get the dependencies of {source}\n{said}").into());
            }
            compiled(source, &outcome, LIMITS)
        };
        let tree = Runner::take()?.scratch_file()?;
        cargo(
            "tree",
            words(["--prefix=none", "--no-dedupe", "--color=never"]),
            Some(tree.as_file()),
        )?;
        let tree = text::read_to_string(tree.path())?;
        let local = local_crates(&tree);

        // Cargo trusts modification times, and would miss a file that was moved into place.
        let target = vec!["--release".into(), "--target-dir".into(), folder.join("target").into()];
        let stale = local.keys().chain([&PACKAGE]).map(|name| format!("--package={name}").into());
        cargo("clean", target.iter().cloned().chain(stale).collect(), None)?;
        cargo("rustc", [target, words(["--"]), flags.to_vec()].concat(), None)?;

        let mut output = Output::in_folder(&folder.join("target/release"))?;
        local.values().for_each(|folder| output.also_read(&Path::new(folder).join("Cargo.toml")));
        let executable = staging.join(PROGRAM);
        fs::rename(&output.executable, &executable).context("Cargo's program is missing")?;
        Ok(Output { executable, ..output })
    });
    let Built { argv, includes: mut read, .. } = built?;
    let manifests = read.iter().filter(|file| file.ends_with("Cargo.toml"));
    let crates: Vec<_> = manifests.filter_map(|file| file.parent()?.canonicalize().ok()).collect();
    read.retain(|file| {
        !file.canonicalize().is_ok_and(|file| crates.iter().any(|c| file.starts_with(c)))
    });
    Ok(Built { argv, includes: read, linked_stack: None })
}

/// The user's own crates, however indirect, from lines like `name v0.1.0 (/its/folder)`.
fn local_crates(tree: &str) -> BTreeMap<&str, &str> {
    let folders = tree.lines().skip(1).filter_map(|line| {
        Some((line.split(' ').next()?, line[line.find(" (/")? + 2..].strip_suffix(')')?))
    });
    folders.collect()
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
