use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::CommandFactory;

use super::Cli;
use crate::base::text::{self, shown};
use crate::cli::suggest;
use crate::cli::terminal;
use crate::load::workspace::Place;
use crate::model::verdict::Exit;
use crate::store::{Additions, is_taken};

const MANIFEST: &str = "[workspace]\nmembers = [\"solutions/*\"]\nresolver = \"2\"\n";

const JUSTFILE_START: &str = "\
# `just X ARGS` is `grader X ARGS`; `just X --help` has the options and examples.
set positional-arguments

_recipes:
    @{{ quote(just_executable()) }} --justfile {{ quote(justfile()) }} --list --unsorted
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
        for name in ["Cargo.toml", "Justfile", "justfile", ".justfile"] {
            let path = dir.join(name);
            ensure!(
                !is_taken(&path),
                "{} already exists; init needs a folder without one",
                shown(&path)
            );
        }
        let outer = dir.ancestors().skip(1).find(|folder| {
            folder.ends_with(Place::Solutions.name())
                && folder.with_file_name("Cargo.toml").exists()
        });
        ensure!(outer.is_none(), "{} is among another workspace's solutions", shown(&dir));
        let mut additions = Additions::default();
        additions.file(&dir.join("Cargo.toml"), MANIFEST.as_bytes())?;
        additions.file(&dir.join("Justfile"), justfile().as_bytes())?;
        additions.file_if_missing(&dir.join(".gitignore"), "/target\n")?;
        additions.file_if_missing(&dir.join(".gitattributes"), "/testdata/** -text\n")?;
        // Git keeps no empty folder, and Cargo refuses a pattern that matches nothing.
        for place in Place::ALL {
            additions.file_if_missing(&dir.join(place.name()).join(".gitkeep"), "")?;
        }
        additions.keep();
        if !text::read_to_string(&dir.join(".gitignore")).is_ok_and(|text| text.contains("target"))
        {
            terminal::warn(".gitignore exists and is unchanged: add /target to it");
        }
        let (folder, new) = (given.to_string_lossy(), suggest::command("new", &["ID"], &[]));
        let enter = if folder == "." {
            String::new()
        } else {
            format!("cd {}\n", shlex::try_quote(&folder)?)
        };
        terminal::say(format!("made a workspace in {}; next:\n{enter}{new}", shown(&dir)))?;
        Ok(Exit::Success)
    }
}

/// A recipe for each command.
fn justfile() -> String {
    let mut text = JUSTFILE_START.to_owned();
    for command in Cli::command().get_subcommands() {
        let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
        text += &format!(
            "\n# {about}\n[no-cd, no-exit-message]\n@{name} *args:\n    exec grader {name} \"$@\"\n"
        );
    }
    text
}
