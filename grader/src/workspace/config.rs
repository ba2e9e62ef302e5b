//! Reads `grader.toml`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use toml::de::DeValue;

use super::toml_table::{self, Table, command, file_name, number, string, words};
use crate::base::files::is_taken;
use crate::base::text::{escape, nearest};
use crate::build::Languages;
use crate::model::{Config, CustomLanguage, Flags};

/// The defaults if the workspace has no such file.
pub fn in_folder(root: &Path) -> Result<Config> {
    let file = root.join(Config::FILE);
    if is_taken(&file) { toml_table::read(&file, read) } else { Ok(Config::default()) }
}

fn read(table: &mut Table) -> Result<Config> {
    let mut config = Config {
        language: table.get("language", string)?,
        time_scale: table.get("time_scale", time_scale)?,
        open: table.get("open", command)?.unwrap_or_default(),
        bundle: table.get("bundle", words)?.unwrap_or_default(),
        ..Config::default()
    };
    table.each_table("languages", |name, table| read_language(&mut config, name, table))?;
    if let Some(name) = &config.language {
        Languages::of(&config).named(name).with_context(|| table.place("language"))?;
    }
    Ok(config)
}

fn read_language(config: &mut Config, name: &str, table: &mut Table) -> Result<()> {
    let so_far = Languages::of(config);
    if so_far.named(name).is_ok() {
        let flags = Flags {
            always: table.get("flags", words)?.unwrap_or_default(),
            debug: table.get("debug_flags", words)?.unwrap_or_default(),
        };
        config.flags.insert(name.to_owned(), flags);
        return Ok(());
    }

    let extension = table.get("extension", extension)?;
    let file = table.get("file", file_name)?;
    let build = table.get("build", command)?;
    let run = table.get("run", command)?;
    let (Some(extension), Some(run)) = (extension, run) else {
        let meant = nearest(name, so_far.names()).unwrap_or_default();
        let (place, name) = (table.own_place(), escape(name));
        bail!("{place}: {name} is not built in, so it needs the keys extension and run{meant}");
    };
    if let Some(other) = so_far.with_extension(&extension) {
        bail!("{}: .{extension} is taken by {}", table.place("extension"), other.name());
    }
    let name = name.to_owned();
    config.custom_languages.push(CustomLanguage { name, extension, file, build, run });
    Ok(())
}

fn time_scale(value: &DeValue) -> Result<f64> {
    let scale = number("")(value).ok().filter(|scale| (0.1..=100.0).contains(scale));
    scale.context("a number from 0.1 to 100, such as 1.5")
}

fn extension(value: &DeValue) -> Result<String> {
    let text = value.as_str().unwrap_or_default();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "+-_".contains(c));
    ensure!(is_plain && !text.is_empty(), "an extension with no dot, such as \"java\"");
    Ok(text.to_owned())
}
