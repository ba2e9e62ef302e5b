//! CMS and TPS tasks. Only their cases are read.

use anyhow::Result;

use super::files::Folder;
use super::{Case, Format, Input, Package};

pub const CMS: Format = Format { name: "CMS", is_root: |root| root.has("task.yaml"), read: cms };

pub const TPS: Format = Format {
    name: "TPS",
    is_root: |root| root.has("problem.json") && root.has("subtasks.json"),
    read: tps,
};

fn cms(root: &Folder, package: &mut Package) -> Result<()> {
    package.refuse("the CMS format: its limits, subtasks, checker and graders are not read");
    package.read_cases(|package| cms_cases(root, package))
}

fn cms_cases(root: &Folder, package: &mut Package) -> Result<()> {
    for (path, input) in root.join("input").files()? {
        let number = path.strip_prefix("input").and_then(|rest| rest.strip_suffix(".txt"));
        let Some(number) = number else { continue };
        package.cases.push(Case {
            name: number.to_owned(),
            input: Input::Stored(input.bytes.clone()),
            answer: root.optional(&format!("output/output{number}.txt"))?,
            is_linked: input.is_linked,
        });
    }
    Ok(())
}

fn tps(root: &Folder, package: &mut Package) -> Result<()> {
    package.refuse("the TPS format: its limits, subtasks, checker and graders are not read");
    package.pair_cases(&root.join("tests"))
}
