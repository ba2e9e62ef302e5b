//! A package from Polygon, full or standard.

mod arguments;
mod programs;
mod scoring;
mod xml;

use anyhow::{Context, Result, ensure};

use super::files::Folder;
use super::{Case, Format, Generated, Input, Package, document};
use crate::base::text::escape;
use xml::Element;

pub const FORMAT: Format = Format { name: "Polygon", is_root: |root| root.has(FILE), read };

const FILE: &str = "problem.xml";

const JUDGING_ATTRIBUTES: [&str; 6] =
    ["cpu-name", "cpu-speed", "input-file", "output-file", "run-count", scoring::AS_PERCENT];

const ASSETS: [&str; 5] = ["checker", "interactor", "validator", "validators", "solutions"];

const TESTSET_PARTS: [&str; 7] = [
    "time-limit",
    "memory-limit",
    "test-count",
    "input-path-pattern",
    "answer-path-pattern",
    "tests",
    "groups",
];

fn read(root: &Folder, package: &mut Package) -> Result<()> {
    let (file, text) = (root.display(FILE), document::read(root, FILE)?);
    let document = xml::parse(&file, &text)?;
    let problem = Element::top(&file, &document);
    let judging = problem.need("judging")?;
    let testset = testset(judging, package)?;
    let tests = testset.all("tests/test");
    package.cases = cases(root, problem, testset, &tests)?;

    let names = problem.all("names/name");
    let english = names.iter().find(|name| name.attribute("language") == Some("english"));
    let title = english.or(names.first()).and_then(|name| name.attribute("value"));
    let named_file =
        |attribute, stream| judging.attribute(attribute).filter(|&name| name != stream);
    let settings = &mut package.settings;
    settings.title = title.map(String::from);
    settings.time_limit_ms = Some(testset.need("time-limit")?.number()? as u64);
    let memory_bytes = testset.need("memory-limit")?.number()? as u64;
    settings.memory_limit_mib = Some(memory_bytes.div_ceil(1 << 20));
    settings.input_file = named_file("input-file", "stdin").map(String::from);
    settings.output_file = named_file("output-file", "stdout").map(String::from);

    refuse_the_unknown(problem, judging, testset, package)?;
    programs::read(root, problem, package)?;
    scoring::read(judging, testset, &tests, package)?;
    arguments::read(testset, &tests, package);
    Ok(())
}

/// The one that decides the verdict. Pretests only give early word of it.
fn testset<'a>(judging: Element<'a>, package: &mut Package) -> Result<Element<'a>> {
    let all = judging.all("testset");
    let is_main = |testset: &Element| all.len() == 1 || testset.attribute("name") == Some("tests");
    for other in all.iter().filter(|testset| !is_main(testset)) {
        package.leave(other.attribute("name").unwrap_or_default(), "a testset other than tests");
    }
    let main = all.iter().copied().find(is_main);
    main.with_context(|| format!("{}: no testset is called tests", judging.place()))
}

fn cases(
    root: &Folder,
    problem: Element,
    testset: Element,
    tests: &[Element],
) -> Result<Vec<Case>> {
    let count = testset.need("test-count")?;
    let (place, listed) = (count.place(), tests.len());
    ensure!(
        count.number()? == listed as f64,
        "{place}: test-count differs from the {listed} listed"
    );
    let inputs = testset.need("input-path-pattern")?;
    let answers = testset.first("answer-path-pattern");
    let mut cases = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        let path = numbered(inputs, index + 1)?;
        let input = match (root.optional(&path)?, test.attribute("cmd")) {
            (None, Some(command)) => Input::Generated(generated(problem, *test, command)?),
            _ => Input::Stored(root.file(&path)?.bytes.clone()),
        };
        let answer = match answers {
            Some(answers) => root.optional(&numbered(answers, index + 1)?)?,
            None => None,
        };
        cases.push(Case { name: format!("{:02}", index + 1), input, answer, is_linked: false });
    }
    Ok(cases)
}

/// Fills in the one `%d` or `%02d` of a path pattern.
fn numbered(pattern: Element, number: usize) -> Result<String> {
    let filled = pattern.text().split_once('%').and_then(|(before, rest)| {
        let (width, after) = rest.split_once('d')?;
        let width: u8 = if width.is_empty() { 0 } else { width.parse().ok()? };
        Some(format!("{before}{number:0width$}{after}", width = usize::from(width)))
    });
    filled.with_context(|| format!("{}: the pattern must hold %d or %02d", pattern.place()))
}

fn generated(problem: Element, test: Element, command: &str) -> Result<Generated> {
    // A shell would take a backslash or a # for its own, where Polygon passes it on.
    let words = match command.contains('"') {
        true => shlex::split(command).unwrap_or_default(),
        false => command.split_whitespace().map(String::from).collect(),
    };
    let found = words.split_first().and_then(|(name, args)| {
        let generator = programs::executable(problem, name)?.attribute("path")?.to_owned();
        let file = test.attribute("from-file").map(String::from);
        Some(Generated { generator, args: args.to_vec(), file, solution: None })
    });
    found.with_context(|| format!("{}: no generator for {}", test.place(), escape(command)))
}

fn refuse_the_unknown(
    problem: Element,
    judging: Element,
    testset: Element,
    package: &mut Package,
) -> Result<()> {
    if let Some(runs) = judging.number_in("run-count")?.filter(|&runs| runs > 1.0) {
        package.refuse(format!("run-count=\"{runs}\": Polygon's several runs on one test"));
    }
    for name in judging.attribute_names().filter(|name| !JUDGING_ATTRIBUTES.contains(name)).take(5)
    {
        package.refuse(format!("{}: the unknown attribute {name}", judging.place()));
    }
    let assets = problem.first("assets").map(|assets| (assets, &ASSETS[..]));
    for (holder, known) in assets.into_iter().chain([(testset, &TESTSET_PARTS[..])]) {
        // Finding a line's number is slow, and a few are enough.
        for part in holder.children().filter(|part| !known.contains(&part.name())).take(5) {
            package.refuse(format!("{}: the unknown element <{}>", part.place(), part.name()));
        }
    }
    Ok(())
}
