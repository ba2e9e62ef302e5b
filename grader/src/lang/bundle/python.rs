//! Python modules are not pasted. This finds those of the user's that a solution imports.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::base::text::shown;

/// Refuses a solution that imports a module beside it or on `$PYTHONPATH`.
pub fn refuse_own_modules(solution: &Path) -> Result<()> {
    let bytes = fs::read(solution).with_context(|| format!("cannot read {}", shown(solution)))?;
    let mut folders = vec![solution.with_file_name("")];
    folders.extend(env::var_os("PYTHONPATH").iter().flat_map(env::split_paths));

    for (line, module) in imports(&String::from_utf8_lossy(&bytes)) {
        let file = folders.iter().find_map(|folder| module_in(folder, module));
        if let Some(file) = file.filter(|file| file != solution) {
            bail!(
                "{} line {line} imports {}, and a Python module cannot be pasted: \
                 move what it uses into the solution",
                shown(solution),
                shown(&file)
            );
        }
    }
    Ok(())
}

fn module_in(folder: &Path, module: &str) -> Option<PathBuf> {
    let (file, package) = (folder.join(format!("{module}.py")), folder.join(module));
    if file.is_file() {
        return Some(file);
    }
    let mut entries = fs::read_dir(&package).ok()?.flatten();
    let has_code = entries.any(|entry| entry.path().extension().is_some_and(|end| end == "py"));
    has_code.then_some(package)
}

/// Each top-level module that is imported, with its line. An import directly under `try:` is
/// left out, since that is how a solution does without its debugging aids on a judge.
fn imports(text: &str) -> Vec<(usize, &str)> {
    let mut found = Vec::new();
    let mut blocks: Vec<(usize, &str)> = Vec::new();
    let mut in_long_string = false;
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let starts_in_string = in_long_string;
        in_long_string ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        let code = line.split('#').next().unwrap_or_default().trim();
        if starts_in_string || code.is_empty() {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        blocks.retain(|&(outer, _)| outer < indent);
        if blocks.last().is_none_or(|&(_, opener)| opener != "try:") {
            let modules = code.split(';').flat_map(imported_by);
            found.extend(modules.map(|module| (number, module)));
        }
        blocks.push((indent, code));
    }
    found
}

fn imported_by(statement: &str) -> Vec<&str> {
    let names = match statement.trim().split_once(' ') {
        Some(("import", list)) => list.split(',').collect(),
        Some(("from", rest)) => vec![rest],
        _ => Vec::new(),
    };
    let tops = names.into_iter().filter_map(|name| name.trim().split(['.', ' ']).next());
    tops.filter(|top| !top.is_empty()).collect()
}
