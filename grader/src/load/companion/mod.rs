//! Problems as the Competitive Companion browser extension sends them.

pub mod http;
mod id;

use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::Result;
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::base::text::{self, unused};
use crate::load::problem::config::{SIZE_LIMITS_MIB, TIME_LIMITS_MS, is_file_name};
use crate::load::problem::{Problem, Role};
use crate::load::workspace::{Place, Workspace};
use crate::store::Additions;
use crate::store::case::{Shelf, Stored};
use crate::store::scaffold::{self, Plan};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    pub name: String,
    url: Option<String>,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    interactive: Option<bool>,
    tests: Option<Vec<Sample>>,
    input: Option<Stream>,
    output: Option<Stream>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
}

pub struct Received {
    pub id: String,
    pub was_known: bool,
    pub new_samples: usize,
    pub remarks: Vec<String>,
}

impl Sent {
    /// Makes the problem as `new` would, or adds what it lacks.
    pub fn store(&self, workspace: &Workspace) -> Result<Received> {
        let (id, was_known) = self.find_id(workspace)?;
        let mut remarks = Vec::new();
        let mut plan = self.plan(&mut remarks);
        let shelf = Shelf::open(&workspace.folder(Place::Testdata, &id))?;
        // An interactive problem's first files are there to be replaced, and do not come back.
        let is_replaced = !plan.helpers.is_empty() && !shelf.is_empty();
        plan.helpers.retain(|_| !is_replaced);
        let made = scaffold::make(workspace, &id, &plan)?;
        if made.iter().any(|file| file.ends_with("interactor.rs")) {
            remarks
                .push(format!("it is interactive: write problems/{id}/interactor.rs to grade it"));
        }
        if let Ok(problem) = Problem::load(workspace, &id) {
            let differing = plan.differences(&problem.config);
            let remark = |line| format!("problem.toml was kept, but the page has {line}");
            remarks.extend(differing.into_iter().map(remark));
        }
        let (mut additions, mut new_samples) = (Additions::default(), 0);
        for (number, sample) in (1..).zip(self.tests.iter().flatten()).filter(|_| !is_replaced) {
            let [mut input, mut answer] = [NamedTempFile::new()?, NamedTempFile::new()?];
            input.write_all(sample.input.as_bytes())?;
            answer.write_all(sample.output.as_bytes())?;
            let name = format!("sample-{number}");
            match shelf.put(&mut additions, &name, input.path(), Some(answer.path()))? {
                Stored::New => new_samples += 1,
                Stored::Same => {}
                Stored::Conflict => {
                    remarks.push(format!("your {name} differs from the page's, and was kept"))
                }
            }
        }
        additions.keep();
        Ok(Received { id, was_known, new_samples, remarks })
    }

    fn url(&self) -> Option<&str> {
        self.url.as_deref().map(str::trim).filter(|url| !url.is_empty())
    }

    /// The ID of the same problem if the workspace has it, else a free one.
    fn find_id(&self, workspace: &Workspace) -> Result<(String, bool)> {
        let from_judge = self.url().and_then(id::from_url);
        let wanted = from_judge.clone().unwrap_or_else(|| id::from_name(&self.name));
        let page = self.url().map(id::identity);
        let ids = workspace.ids()?;
        for id in &ids {
            // A folder with no link of its own, made by hand, is known by the judge's short name.
            let by_name = from_judge.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(id));
            let is_same = match Problem::load(workspace, id).map(|problem| problem.config) {
                Ok(config) if config.url.is_some() => {
                    config.url.as_deref().map(id::identity) == page
                }
                Ok(config) => {
                    by_name || page.is_none() && config.title.as_ref() == Some(&self.name)
                }
                // A problem.toml that is broken for now still holds the link.
                Err(_) => by_name || self.url().is_some_and(|url| mentions(workspace, id, url)),
            };
            if is_same {
                return Ok((id.clone(), true));
            }
        }
        Ok((unused(&wanted, |name| ids.iter().any(|id| id.eq_ignore_ascii_case(name))), false))
    }

    fn plan(&self, remarks: &mut Vec<String>) -> Plan {
        let mut limit = |what: &str, value: Option<f64>, allowed: RangeInclusive<u64>| {
            let value = value.map(|value| value.round() as u64).filter(|v| allowed.contains(v));
            remarks.extend(value.is_none().then(|| format!("the page gave no {what} limit")));
            value
        };
        let time_limit_ms = limit("time", self.time_limit, TIME_LIMITS_MS);
        let memory_limit_mib = limit("memory", self.memory_limit, SIZE_LIMITS_MIB);
        let mut file = |stream: &Option<Stream>| {
            let name =
                stream.as_ref().filter(|stream| stream.r#type == "file")?.file_name.clone()?;
            remarks.extend(
                (!is_file_name(&name))
                    .then(|| format!("{name:?} is no file name, and was left out")),
            );
            is_file_name(&name).then_some(name)
        };
        Plan {
            title: Some(self.name.clone()),
            url: self.url().map(str::to_owned),
            time_limit_ms,
            memory_limit_mib,
            input_file: file(&self.input),
            output_file: file(&self.output),
            helpers: self
                .interactive
                .filter(|&yes| yes)
                .map(|_| Role::Interactor)
                .into_iter()
                .collect(),
        }
    }
}

fn mentions(workspace: &Workspace, id: &str, url: &str) -> bool {
    let settings = workspace.folder(Place::Problems, id).join(crate::load::problem::config::FILE);
    text::read_to_string(&settings).is_ok_and(|text| text.contains(&format!("\"{url}\"")))
}
