//! The `{{name}}` sequences that a package's programs and settings may hold.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use memchr::memmem;

use crate::package::yaml::Node;

/// Of a name or a value. A small file could otherwise grow without bound.
const LONGEST: usize = 200;

#[derive(Default)]
pub struct Constants(HashMap<String, String>);

impl Constants {
    pub fn read(all: &Node) -> Result<Self> {
        let mut constants = Self::default();
        for constant in all.entries()? {
            let (name, value) = (&constant.key, constant.get("value").unwrap_or(constant));
            constants.add(name.to_string(), value)?;
            constants.add(format!("{name}.value"), value)?;
            for variant in constant.entries().into_iter().flatten() {
                constants.add(format!("{name}.{}", variant.key), variant)?;
            }
        }
        Ok(constants)
    }

    fn add(&mut self, name: String, value: &Node) -> Result<()> {
        ensure!(value.text()?.len() <= LONGEST, value.must_be(&format!("at most {LONGEST} bytes")));
        self.0.insert(name, value.text()?.to_owned());
        Ok(())
    }

    /// A sequence that names no constant stays as it is.
    pub fn fill(&self, mut text: &[u8]) -> Vec<u8> {
        let mut filled = Vec::new();
        while let Some(start) = memmem::find(text, b"{{") {
            let after = &text[start + 2..];
            let length = memmem::find(&after[..after.len().min(LONGEST)], b"}}");
            let name = length.and_then(|length| str::from_utf8(&after[..length]).ok());
            match name.and_then(|name| self.0.get_key_value(name)) {
                Some((name, value)) => {
                    filled.extend(&text[..start]);
                    filled.extend(value.bytes());
                    text = &after[name.len() + 2..];
                }
                None => {
                    filled.extend(&text[..=start]);
                    text = &text[start + 1..];
                }
            }
        }
        filled.extend(text);
        filled
    }
}
