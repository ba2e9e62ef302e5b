//! Problems as the Competitive Companion browser extension sends them.

pub mod http;
mod id;

use std::ops::RangeInclusive;

use anyhow::Result;
use serde::Deserialize;

use super::{Place, Workspace};
use crate::base::files::is_file_name;
use crate::base::text::{self, unused};
use crate::model::{SIZE_LIMITS_MIB, Settings, TIME_LIMITS_MS};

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
pub struct Sample {
    pub input: String,
    pub output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
}

impl Sent {
    pub fn samples(&self) -> &[Sample] {
        self.tests.as_deref().unwrap_or_default()
    }

    pub fn is_interactive(&self) -> bool {
        self.interactive == Some(true)
    }

    fn url(&self) -> Option<&str> {
        self.url.as_deref().map(str::trim).filter(|url| !url.is_empty())
    }

    /// What the page says. What it lacks, or has wrong, goes into `remarks`.
    pub fn settings(&self, remarks: &mut Vec<String>) -> Settings {
        Settings {
            title: Some(self.name.clone()),
            url: self.url().map(str::to_owned),
            time_limit_ms: limit("time", self.time_limit, TIME_LIMITS_MS, remarks),
            memory_limit_mib: limit("memory", self.memory_limit, SIZE_LIMITS_MIB, remarks),
            input_file: file_name(self.input.as_ref(), remarks),
            output_file: file_name(self.output.as_ref(), remarks),
            ..Settings::default()
        }
    }

    /// The ID of the same problem, if the workspace has it.
    pub fn known_id(&self, workspace: &Workspace) -> Result<Option<String>> {
        Ok(workspace.ids()?.into_iter().find(|id| self.is_stored_as(workspace, id)))
    }

    pub fn free_id(&self, workspace: &Workspace) -> Result<String> {
        let wanted = self.url().and_then(id::from_url).unwrap_or_else(|| id::from_name(&self.name));
        let ids = workspace.ids()?;
        Ok(unused(&wanted, |name| ids.iter().any(|id| id.eq_ignore_ascii_case(name))))
    }

    fn is_stored_as(&self, workspace: &Workspace, id: &str) -> bool {
        // A folder with no link of its own, made by hand, is known by the judge's short name.
        let short_name = self.url().and_then(id::from_url);
        let has_short_name = short_name.is_some_and(|name| name.eq_ignore_ascii_case(id));
        match workspace.settings(id) {
            Ok(Settings { url: Some(url), .. }) => {
                Some(id::identity(&url)) == self.url().map(id::identity)
            }
            Ok(Settings { title, .. }) => {
                has_short_name || self.url().is_none() && title.as_ref() == Some(&self.name)
            }
            // A problem.toml that is broken for now still holds the link.
            Err(_) => has_short_name || self.url().is_some_and(|url| mentions(workspace, id, url)),
        }
    }
}

fn limit(
    what: &str,
    value: Option<f64>,
    allowed: RangeInclusive<u64>,
    remarks: &mut Vec<String>,
) -> Option<u64> {
    let value = value.map(|value| value.round() as u64).filter(|value| allowed.contains(value));
    if value.is_none() {
        remarks.push(format!("the page gave no {what} limit"));
    }
    value
}

fn file_name(stream: Option<&Stream>, remarks: &mut Vec<String>) -> Option<String> {
    let stream = stream.filter(|stream| stream.r#type == "file")?;
    let name = stream.file_name.clone()?;
    if !is_file_name(&name) {
        remarks.push(format!("{name:?} is no file name, and was left out"));
        return None;
    }
    Some(name)
}

fn mentions(workspace: &Workspace, id: &str, url: &str) -> bool {
    let settings = workspace.folder(Place::Problems, id).join(Settings::FILE);
    text::read_to_string(&settings).is_ok_and(|text| text.contains(&format!("\"{url}\"")))
}
