//! Problems as the Competitive Companion browser extension sends them.

pub mod http;
mod id;
mod known;

use std::ops::RangeInclusive;

use anyhow::Result;
use serde::Deserialize;

use crate::base::files::is_file_name;
use crate::base::text::unused;
use crate::model::{MEASURABLE_MIB, SIZE_LIMITS_MIB, Settings, TIME_LIMITS_MS};
use crate::workspace::{USERS_TEMPLATE, Workspace};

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
    batch: Option<Batch>,
}

/// The problems of one click, which come in a request each.
#[derive(Deserialize)]
struct Batch {
    id: Option<String>,
    size: Option<u64>,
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

    /// The problem's own page, where that can be told from a contest's.
    fn url(&self) -> Option<String> {
        let url = self.url.as_deref().map(str::trim).filter(|url| !url.is_empty())?;
        Some(id::page_in_problemset(url, &self.name).unwrap_or_else(|| url.to_owned()))
    }

    fn short_name(&self) -> Option<String> {
        id::from_url(&self.url()?)
    }

    /// For a problem that came with others: the name of their batch, and its own link.
    pub fn batch_and_link(&self) -> Option<(String, String)> {
        let batch = self.batch.as_ref().filter(|batch| batch.size != Some(1))?;
        Some((batch.id.clone()?, id::identity(&self.url()?)))
    }

    /// What the page says. What it lacks, or has wrong, goes into `remarks`.
    pub fn settings(&self, remarks: &mut Vec<String>) -> Settings {
        Settings {
            title: Some(self.name.clone()),
            url: self.url(),
            time_limit_ms: limit("time", self.time_limit, TIME_LIMITS_MS, remarks),
            memory_limit_mib: memory_limit(self.memory_limit, remarks),
            input_file: file_name(self.input.as_ref(), remarks),
            output_file: file_name(self.output.as_ref(), remarks),
            ..Settings::default()
        }
    }

    pub fn free_id(&self, workspace: &Workspace) -> Result<String> {
        let wanted = self.short_name().unwrap_or_else(|| id::from_name(&self.name));
        let mut ids = workspace.ids()?;
        ids.push(USERS_TEMPLATE.to_owned());
        Ok(unused(&wanted, |name| ids.iter().any(|id| id.eq_ignore_ascii_case(name))))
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

fn memory_limit(value: Option<f64>, remarks: &mut Vec<String>) -> Option<u64> {
    let mib = limit("memory", value, SIZE_LIMITS_MIB, remarks)?;
    if mib < MEASURABLE_MIB {
        remarks.push(format!(
            "the page allows {mib} MiB; the limit here is {MEASURABLE_MIB} MiB, the least that can be judged"
        ));
    }
    Some(mib.max(MEASURABLE_MIB))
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
