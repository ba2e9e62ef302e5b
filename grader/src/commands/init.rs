//! `init`: makes a new, empty workspace.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::CommandFactory;

use super::Cli;
use crate::base::files::is_taken;
use crate::base::shell;
use crate::base::text::{self, display};
use crate::model::Exit;
use crate::report::{suggest, terminal};
use crate::workspace::{Additions, Place};

const MANIFEST: &str = r#"[workspace]
# Each folder that has a src/, and so no editor's or Python's. "exclude" takes no patterns: its
# line lets Cargo go on while there is no such folder.
members = ["solutions/*/src/.."]
exclude = ["solutions/*"]
resolver = "2"
"#;

const JUSTFILE_START: &str = "\
# `just X ARGS` is `grader X ARGS`; `just X --help` has the options and examples.
set positional-arguments

# How the commands that reports suggest begin.
export GRADER_LAUNCHER := \"just\"

# A recipe's shell is given its line, its name and its arguments. Windows has no sh: there the
# grader stands in, and takes the line for a flag.
set windows-shell := [\"grader\"]

launch := if os_family() == \"windows\" { \"--as-shell\" } else { 'exec grader \"$0\" \"$@\"' }

[unix]
_recipes:
    @{{ quote(just_executable()) }} --justfile {{ quote(justfile()) }} --list --unsorted

[windows]
_recipes:
    @--help
";

/// Make a new, empty workspace
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader init ~/contests")]
pub struct Args {
    /// Where [default: here]
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self, root: Option<&Path>) -> Result<Exit> {
        let given = self.dir.as_deref().or(root).unwrap_or(Path::new("."));
        let dir = std::path::absolute(given)?;
        make(&dir)?;

        let mut message = format!("made a workspace in {}; next:\n", display(&dir));
        if given != "." {
            message += &format!("cd {}\n", shell::quoted(&given.to_string_lossy()));
        }
        terminal::say(message + &suggest::command("new", &["ID"], &[]))?;
        Ok(Exit::Success)
    }
}

fn make(root: &Path) -> Result<()> {
    for name in ["Cargo.toml", "Justfile", "justfile", ".justfile"] {
        let path = root.join(name);
        let name = display(&path);
        ensure!(!is_taken(&path), "{name} already exists; init needs a folder without one");
    }
    let is_solutions = |folder: &Path| {
        folder.ends_with(Place::Solutions.name()) && folder.with_file_name("Cargo.toml").exists()
    };
    let is_inside_another = root.ancestors().skip(1).any(is_solutions);
    ensure!(!is_inside_another, "{} is among another workspace's solutions", display(root));

    let gitignore = root.join(".gitignore");
    let mut additions = Additions::default();
    additions.file(&root.join("Cargo.toml"), MANIFEST.as_bytes())?;
    additions.file(&root.join("Justfile"), justfile().as_bytes())?;
    additions.file_if_missing(&gitignore, "/target\n")?;
    additions.file_if_missing(&root.join(".gitattributes"), "/testdata/** -text\n")?;
    // Git keeps no empty folder.
    for place in Place::ALL {
        additions.file_if_missing(&root.join(place.name()).join(".gitkeep"), "")?;
    }
    additions.keep();

    if !text::read_to_string(&gitignore).is_ok_and(|text| text.contains("target")) {
        terminal::warn(".gitignore exists and is unchanged: add /target to it");
    }
    Ok(())
}

/// A recipe for each command.
fn justfile() -> String {
    let mut text = JUSTFILE_START.to_owned();
    for command in Cli::command().get_subcommands() {
        let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
        text += &format!(
            "\n# {about}\n[no-cd, no-exit-message]\n@{name} *args:\n    {{{{ launch }}}}\n"
        );
    }
    text
}
