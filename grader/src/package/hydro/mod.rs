//! A problem exported from Hydro, or its `testdata` folder alone.

mod subtasks;

use anyhow::{Result, bail};

pub use subtasks::{shares, the_limit};

use super::files::Folder;
use super::sources::is_header;
use super::yaml::{self, Node};
use super::{Format, Package};
use crate::base::text::escape;
use crate::model::{CheckerScore, Compare, Protocol};

pub const FORMAT: Format = Format { name: "Hydro", is_root, read };

const CONFIGS: [&str; 2] = ["config.yaml", "config.yml"];
/// Many programs have a `config.yaml`, so a lone one must hold one of these.
const TELLING_KEYS: [&str; 7] =
    ["time", "memory", "subtasks", "cases", "checker_type", "interactor", "filename"];

fn is_root(root: &Folder) -> bool {
    let is_export = root.has("problem.yaml") && root.has_folder("testdata");
    is_export && !root.has_folder("data")
        || match config(root) {
            Ok(config) => {
                config.is_some_and(|c| TELLING_KEYS.iter().any(|key| c.get(key).is_some()))
            }
            // Reading it will say what is wrong.
            Err(_) => root.paths().any(|path| !path.contains('/') && path.ends_with(".in")),
        }
}

fn config(data: &Folder) -> Result<Option<Node>> {
    CONFIGS.into_iter().find(|name| data.has(name)).map(|name| yaml::read(data, name)).transpose()
}

fn read(root: &Folder, package: &mut Package) -> Result<()> {
    let is_export = root.has_folder("testdata");
    let data = if is_export { root.join("testdata") } else { root.clone() };
    let config = config(&data)?;
    subtasks::read(&data, config.as_ref(), package)?;
    if root.has("problem.yaml") {
        let about = yaml::read(root, "problem.yaml")?;
        package.settings.title = about.get("title").map(Node::text).transpose()?.map(String::from);
    }
    if let Some(config) = &config {
        read_config(&data, config, package)?;
    }
    // Where the kind of checker is stated, Hydro too passes over any other.
    if config.is_none_or(|config| config.get("checker_type").is_none()) {
        package.refuse_the_untaken(&data, &[CONFIGS[0], CONFIGS[1], "problem.yaml"])?;
    }
    Ok(())
}

fn read_config(data: &Folder, config: &Node, package: &mut Package) -> Result<()> {
    for entry in config.entries()? {
        match &*entry.key {
            "type" => kind(data, config, entry.text()?, package)?,
            "checker_type" => checker(data, config, entry.text()?, package)?,
            "filename" if entry.text()?.is_empty() => {}
            "filename" => {
                package.settings.input_file = Some(format!("{}.in", entry.text()?));
                package.settings.output_file = Some(format!("{}.out", entry.text()?));
            }
            "validator" => take_testlib_helper(data, &file_of(entry)?, "validator", package)?,
            "user_extra_files" | "judge_extra_files" => extra_files(data, entry, package)?,
            "multi_pass" if entry.number()? <= 1.0 => {}
            "multi_pass" => package.refuse("multi_pass: Hydro's several passes"),
            "time" | "memory" | "subtasks" | "cases" | "checker" | "interactor" | "manager" => {}
            "langs" | "detail" | "num_processes" => {}
            _ => package.refuse(entry.unknown()),
        }
    }
    Ok(())
}

fn kind(data: &Folder, config: &Node, kind: &str, package: &mut Package) -> Result<()> {
    match (kind, config.get("interactor")) {
        ("default", _) => {}
        ("interactive", Some(interactor)) => {
            take_testlib_helper(data, &file_of(interactor)?, "interactor", package)?;
            package.settings.interactor_decides = Some(true);
            package.settings.checker_score = Some(CheckerScore::Fraction);
        }
        ("interactive", None) => bail!("{}: it names no interactor", config.place()),
        _ => package.refuse(format!("a problem of type {}", escape(kind))),
    }
    Ok(())
}

fn checker(data: &Folder, config: &Node, kind: &str, package: &mut Package) -> Result<()> {
    // Hydro runs no checker after an interactor.
    if config.get("type").is_some_and(|kind| kind.text().is_ok_and(|kind| kind == "interactive")) {
        return Ok(());
    }
    let file = config.get("checker").map(file_of).transpose()?;
    match (kind, file) {
        ("default", _) => {}
        ("strict", _) => package.settings.compare = Some(Compare::Exact),
        ("testlib", Some(stock)) if !stock.contains('.') => stock_checker(&stock, package),
        ("testlib", Some(file)) => {
            take_testlib_helper(data, &file, "checker", package)?;
            package.settings.checker_score = Some(CheckerScore::Fraction);
        }
        ("kattis", Some(file)) if config.get("validator").is_none() => {
            package.programs.take(data, &file, "checker", std::slice::from_ref(data))?;
            package.settings.protocol = Some(Protocol::Kattis);
        }
        ("testlib" | "kattis", None) => bail!("{}: it names no checker", config.place()),
        _ => package.refuse(format!("a checker of type {}", escape(kind))),
    }
    Ok(())
}

/// These of testlib's own checkers are a comparison that the grader has.
fn stock_checker(name: &str, package: &mut Package) {
    let settings = &mut package.settings;
    settings.compare = Some(Compare::Tokens);
    match name {
        "wcmp" | "ncmp" => {}
        "yesno" | "nyesno" => settings.ignore_case = Some(true),
        "rcmp4" | "rcmp6" | "rcmp9" => {
            settings.abs_tolerance = format!("1e-{}", &name[4..]).parse().ok();
            settings.rel_tolerance = settings.abs_tolerance;
        }
        _ => package.refuse(format!(
            "the stock checker {0}; put testlib's {0}.cpp in the package, and name that",
            escape(name)
        )),
    }
}

/// A program is named by itself, or as `{file, lang}`.
fn file_of(node: &Node) -> Result<String> {
    Ok(node.get("file").unwrap_or(node).text()?.to_owned())
}

fn extra_files(data: &Folder, files: &Node, package: &mut Package) -> Result<()> {
    for file in files.items() {
        let name = file.text()?;
        if is_header(name) {
            package.programs.take_header(data, name, &[])?;
        } else {
            package.refuse(format!("{}, in {}: only headers are taken", escape(name), files.key));
        }
    }
    Ok(())
}

/// These judges have a `testlib.h` of their own, so their packages seldom bring one.
pub fn take_testlib_helper(
    data: &Folder,
    file: &str,
    role: &str,
    package: &mut Package,
) -> Result<()> {
    let path = package.programs.take(data, file, role, std::slice::from_ref(data))?;
    if package.programs.mentions(&path, "testlib.h") && !data.has("testlib.h") {
        package.notes.push(format!(
            "{path} includes testlib.h, which the package lacks: put it beside {path}, \
             from https://github.com/MikeMirzayanov/testlib"
        ));
    }
    Ok(())
}
