//! Python modules are not pasted. This finds those of the user's that a solution imports.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::base::text::{display, escape};
use crate::build::{Builder, python};
use crate::model::Source;

/// Refuses a solution that imports a module beside it, on `$PYTHONPATH`, or in a folder that it adds
/// to `sys.path`.
pub fn refuse_own_modules(builder: &Builder, source: &Source) -> Result<()> {
    let solution = &source.file;
    let bytes = fs::read(solution).with_context(|| format!("cannot read {}", display(solution)))?;
    let text = String::from_utf8_lossy(&bytes);
    let mut folders = vec![solution.with_file_name("")];
    folders.extend(env::var_os("PYTHONPATH").iter().flat_map(env::split_paths));
    let changes = ["sys.path.", "sys.path +=", "sys.path =", "sys.path[:"];
    let changes_path = text.lines().any(|line| changes.iter().any(|it| code_of(line).contains(it)));
    let standard_comes_first = solution.parent().is_some_and(|it| builder.is_solutions(it));

    for (line, module) in imports(&text) {
        let file = folders.iter().find_map(|folder| module_in(folder, module));
        let is_standard = || python::is_standard_module(builder, source, module);
        let own = match file.filter(|file| file != solution) {
            Some(file) if !standard_comes_first || !is_standard()? => display(&file),
            None if changes_path && !is_standard()? => {
                format!("{} through sys.path", escape(module))
            }
            _ => continue,
        };
        bail!(
            "{} line {line} imports {own}, and a Python module cannot be pasted: \
             move what it uses into the solution",
            display(solution)
        );
    }
    Ok(())
}

fn code_of(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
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
        let code = code_of(line);
        if starts_in_string || code.is_empty() {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        blocks.retain(|&(outer, _)| outer < indent);
        let is_under_try = blocks.last().is_some_and(|&(_, opener)| opener == "try:");
        if !is_under_try && !code.starts_with("try:") {
            let modules = code.split([';', ':']).flat_map(imported_by);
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
