//! Reads Cargo's report of what it built, and finds what it wrongly took to be fresh.
//!
//! Cargo trusts modification times, and so misses a file that was moved into place. Beside each
//! crate of the user's is therefore kept a digest of the contents that it was built from.
//!
//! For example, `mv` puts an older `library/src/dsu.rs` in place:
//!
//! 1. Cargo reports `{"target": {"name": "mine"}, "fresh": true, …}`, and builds nothing.
//! 2. `deps/mine-1a2b.d`, which rustc wrote last time, lists `lib.rs` and `dsu.rs`.
//! 3. Their digest is not the one in `deps/mine-1a2b.built-from`, so `mine` is stale.
//! 4. The caller cleans `mine` and runs Cargo again. Now it is not fresh, and its digest is kept.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::cargo::STAND_IN;
use super::metadata::Target;
use super::{add_rules, package_name};
use crate::base::digest;
use crate::base::files::{self, Stamp};
use crate::build::cache::{ChangeTime, InputKind, Inputs, Rules};

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Message {
    CompilerArtifact(Artifact),
    BuildScriptExecuted(ScriptRun),
}

#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    manifest_path: PathBuf,
    target: Target,
    filenames: Vec<PathBuf>,
    fresh: bool,
}

#[derive(Deserialize)]
struct ScriptRun {
    package_id: String,
    out_dir: PathBuf,
}

#[derive(Default)]
pub struct Artifacts {
    artifacts: Vec<Artifact>,
    script_runs: Vec<ScriptRun>,
}

/// What the user's own crates were built from.
#[derive(Default)]
pub struct Audit {
    pub inputs: Inputs,
    /// The packages that Cargo should have built again, and did not.
    pub stale: BTreeSet<String>,
}

impl Artifacts {
    pub fn parse(stdout: &str) -> Self {
        let mut all = Self::default();
        for message in stdout.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            match message {
                Message::CompilerArtifact(artifact) if artifact.target.name == STAND_IN => {}
                Message::CompilerArtifact(artifact) => all.artifacts.push(artifact),
                Message::BuildScriptExecuted(run) => all.script_runs.push(run),
            }
        }
        all
    }

    /// The files that rustc needs to use the crates.
    pub fn libraries(&self) -> impl Iterator<Item = &PathBuf> {
        let libraries = self.artifacts.iter().filter(|artifact| !artifact.is_build_script());
        libraries.flat_map(|artifact| &artifact.filenames)
    }

    /// `target` is Cargo's folder, and `started` is when Cargo was.
    pub fn audit(&self, target: &Path, started: ChangeTime) -> Result<Audit> {
        let mut audit = Audit::default();
        for run in &self.script_runs {
            for name in run.directives("rerun-if-env-changed") {
                audit.inputs.add_variable(name);
            }
        }
        for artifact in self.artifacts.iter().filter(|artifact| artifact.is_users()) {
            let list = artifact.list_of_inputs()?;
            let inputs = self.inputs_of(artifact, &list, target)?;
            let record = list.with_extension("built-from");
            let state = digest(&(inputs.states()?, Stamp::of(&list)));
            let is_sound = if artifact.fresh {
                fs::read_to_string(&record).is_ok_and(|recorded| recorded == state)
            } else {
                !inputs.changed_between(started, Some((i64::MAX, 0)))
            };
            // A file dated in the future makes a new build look unsound, and it then has no record.
            if is_sound {
                fs::write(&record, state)?;
            } else if artifact.fresh {
                audit.stale.extend(package_name(artifact.folder()));
            }

            audit.inputs.extend(&inputs);
            audit.inputs.add(&artifact.manifest_path, InputKind::Library);
            audit.inputs.add(artifact.folder().join("build.rs"), InputKind::Possible);
            // It may inherit from a workspace's manifest.
            let folder = dunce::canonicalize(artifact.folder())?;
            for above in folder.ancestors().skip(1) {
                audit.inputs.add(above.join("Cargo.toml"), InputKind::Possible);
            }
        }
        Ok(audit)
    }

    fn inputs_of(&self, artifact: &Artifact, list: &Path, target: &Path) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        let mut rules = Rules::read(list, artifact.folder())?;
        // What a build script wrote follows from what it read.
        rules.files.retain(|file| !file.starts_with(target) && file.is_file());
        add_rules(&mut inputs, rules, InputKind::Library);

        for run in self.script_runs.iter().filter(|run| run.package_id == artifact.package_id) {
            let named = run.directives("rerun-if-changed");
            if named.is_empty() {
                inputs.add_all_at(artifact.folder(), InputKind::Library);
            }
            for path in named {
                inputs.add_all_at(&artifact.folder().join(path), InputKind::Library);
            }
        }
        Ok(inputs)
    }
}

impl Artifact {
    fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    fn is_users(&self) -> bool {
        self.package_id.contains("path+file:")
    }

    fn is_build_script(&self) -> bool {
        self.target.is("custom-build")
    }

    /// `x-HASH.d` is beside `libx-HASH.rlib`. A build script's is the only one in its folder.
    fn list_of_inputs(&self) -> Result<PathBuf> {
        let missing = || format!("Cargo kept no list of the inputs of {}", self.target.name);
        let output = self.filenames.first().with_context(missing)?;
        if self.is_build_script() {
            let mut beside = files::entries(&output.with_file_name(""))?.into_iter();
            return Ok(beside.find(|(name, _)| name.ends_with(".d")).with_context(missing)?.1);
        }
        let name = output.file_name().unwrap_or_default().to_string_lossy();
        Ok(output.with_file_name(name.strip_prefix("lib").unwrap_or(&name)).with_extension("d"))
    }
}

impl ScriptRun {
    /// The values in the lines `cargo::KEY=VALUE` that it printed.
    fn directives(&self, key: &str) -> Vec<String> {
        let printed = fs::read_to_string(self.out_dir.with_file_name("output")).unwrap_or_default();
        let directives =
            printed.lines().filter_map(|line| line.strip_prefix("cargo:")?.split_once('='));
        let wanted = directives.filter(|(name, _)| name.trim_start_matches(':') == key);
        wanted.map(|(_, value)| value.to_owned()).collect()
    }
}
