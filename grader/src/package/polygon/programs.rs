//! A Polygon package's helpers, generators and solutions.

use std::collections::HashMap;

use anyhow::Result;

use super::xml::Element;
use crate::model::Submission;
use crate::package::files::Folder;
use crate::package::sources::{is_header, stem};
use crate::package::{Input, Package, Sources};

/// The `<source>` of the executable that a command starts with.
pub fn executable<'a>(problem: Element<'a>, name: &str) -> Option<Element<'a>> {
    let name = name.strip_suffix(".exe").unwrap_or(name);
    let mut sources = problem.all("files/executables/executable/source").into_iter();
    sources.find(|source| source.attribute("path").is_some_and(|path| stem(path) == name))
}

pub fn read(root: &Folder, problem: Element, package: &mut Package) -> Result<()> {
    let helpers =
        [("assets/checker/source", "checker"), ("assets/interactor/source", "interactor")];
    for (path, role) in helpers {
        if let Some(source) = problem.first(path) {
            take(root, source, role, &mut package.programs)?;
        }
    }
    if problem.first("assets/checker/source").or(problem.first("assets/interactor")).is_none() {
        package.refuse("a package with no checker");
    }
    // Older packages have no list around their one validator.
    let places = ["assets/validators/validator/source", "assets/validator/source"];
    for (index, source) in places.into_iter().flat_map(|place| problem.all(place)).enumerate() {
        match index {
            0 => _ = take(root, source, "validator", &mut package.programs)?,
            _ => package.leave(source.need_attribute("path")?, "a second validator"),
        }
    }
    resources(root, problem, package)?;
    generators(root, problem, package)?;
    for solution in problem.all("assets/solutions/solution") {
        let (tag, source) = (solution.need_attribute("tag")?, solution.need("source")?);
        let path = source.need_attribute("path")?;
        let Some(folder) = folder_of(tag) else {
            package.leave(path, format!("a solution tagged {tag}"));
            continue;
        };
        let to = format!("submissions/{folder}/{}", stem(path));
        let submission = Submission::at(&take(root, source, &to, &mut package.programs)?);
        match tag {
            "main" => package.answer_makers.insert(0, submission.name.clone()),
            "accepted" => package.answer_makers.push(submission.name.clone()),
            _ => {}
        }
        package.submissions.push(submission);
    }
    if package.answer_makers.is_empty() && package.cases.iter().any(|case| case.answer.is_none()) {
        package.refuse("tests with no answer, and no main solution to make one");
    }
    Ok(())
}

fn folder_of(tag: &str) -> Option<&'static str> {
    Some(match tag {
        "main" | "accepted" => "accepted",
        "rejected" => "rejected",
        "wrong-answer" | "presentation-error" => "wrong_answer",
        "time-limit-exceeded" => "time_limit_exceeded",
        "memory-limit-exceeded" => "mle",
        "time-limit-exceeded-or-accepted" => "tle-or-ac",
        "time-limit-exceeded-or-memory-limit-exceeded" => "tle-or-mle",
        _ => return None,
    })
}

fn take(root: &Folder, source: Element, to: &str, sources: &mut Sources) -> Result<String> {
    let path = source.need_attribute("path")?;
    if matches!(source.attribute("type"), Some("python.2" | "python.pypy2")) {
        let (to, content) = (format!("{to}.py2"), sources.read(root, path)?);
        sources.insert(&to, content)?;
        return Ok(to);
    }
    sources.take(root, path, to, &[root.join("files")])
}

/// Those that are built with each solution: a grader and its headers.
fn resources(root: &Folder, problem: Element, package: &mut Package) -> Result<()> {
    let search = [root.join("files")];
    for file in problem.all("files/resources/file") {
        let is_named =
            |path, name| file.all(path).iter().any(|e| e.attribute("name") == Some(name));
        if !is_named("assets/asset", "solution") {
            continue;
        }
        let path = file.need_attribute("path")?;
        if is_named("stages/stage", "run") || file.attribute("main") == Some("true") {
            package
                .refuse(format!("{}: a file that a solution needs as it runs", root.display(path)));
        } else if is_header(path) {
            package.programs.take_header(root, path, &search)?;
        } else {
            let name = package.programs.take(root, path, stem(path), &search)?;
            package.settings.extra_sources.push(name);
        }
    }
    Ok(())
}

/// Until here, a case names its generator by its path in the package.
fn generators(root: &Folder, problem: Element, package: &mut Package) -> Result<()> {
    let mut taken = HashMap::<String, String>::new();
    for case in &mut package.cases {
        let Input::Generated(made) = &mut case.input else { continue };
        let name = stem(&made.generator).to_owned();
        if let Some(source) = executable(problem, &name).filter(|_| !taken.contains_key(&name)) {
            taken.insert(name.clone(), take(root, source, &name, &mut package.generators)?);
        }
        made.generator = taken.get(&name).cloned().unwrap_or(name);
    }
    Ok(())
}
