//! Opens a file with the user's own command.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::base::Observer;
use crate::model::Config;
use crate::workspace::Workspace;

const PLACEHOLDER: &str = "{file}";

/// Returns at once, since an editor may run for hours. With no command, nothing is opened.
pub fn open(workspace: &Workspace, file: &Path, observer: &'static dyn Observer) -> Result<()> {
    let Some((program, arguments)) = workspace.config.open.split_first() else { return Ok(()) };
    let mut command = Command::new(program);
    command.args(arguments.iter().map(|word| filled_in(word, file)));
    if !arguments.iter().any(|word| word.contains(PLACEHOLDER)) {
        command.arg(file);
    }
    command
        .current_dir(&workspace.root)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // In a group of its own, the editor outlives the Ctrl-C that stops the grader.
    command.process_group(0);

    let name = format!("{program}, the `open` of {},", Config::FILE);
    let mut editor = command.spawn().with_context(|| format!("{name} did not start"))?;
    std::thread::spawn(move || {
        if let Ok(status) = editor.wait()
            && !status.success()
        {
            observer.warn(&format!("{name} failed ({status})"));
        }
    });
    Ok(())
}

fn filled_in(word: &str, file: &Path) -> OsString {
    let pieces: Vec<_> = word.split(PLACEHOLDER).map(OsString::from).collect();
    pieces.join(file.as_os_str())
}
