//! Reads a package's own descriptions, within limits.

use anyhow::{Result, ensure};

use super::files::Folder;
use crate::base::text::{self, display};
use crate::model::Bytes;

const LARGEST: Bytes = Bytes::mib(8);
pub const DEEPEST: usize = 32;
pub const MAX_VALUES: usize = 1_000_000;

pub fn read(folder: &Folder, path: &str) -> Result<String> {
    let (name, bytes) = (folder.display(path), &folder.file(path)?.bytes);
    ensure!(bytes.metadata()?.len() <= LARGEST.0, "{name} is too large; the limit is {LARGEST}");
    // An unpacked file's own name is a number.
    let text = text::read_to_string(bytes)
        .map_err(|error| anyhow::anyhow!(format!("{error:#}").replace(&display(bytes), &name)))?;
    ensure!(!text.contains('\0'), "{name} holds a zero byte; save the file as UTF-8");
    Ok(text)
}

/// A finite number of 0 or more.
pub fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}
