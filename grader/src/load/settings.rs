//! Reads `problem.toml`.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::toml_table::{self, Table, boolean, file_name, number, one_of, string, whole};
use crate::base::files::{entries, is_taken};
use crate::base::text::shown;
use crate::model::{Compare, Protocol, SIZE_LIMITS_MIB, Settings, TIME_LIMITS_MS};

/// The settings in a problem's folder; the defaults if it has none.
pub fn in_folder(folder: &Path) -> Result<Settings> {
    let file = folder.join(Settings::FILE);
    if is_taken(&file) {
        return toml_table::read(&file, read);
    }
    for (name, path) in entries(folder)? {
        if name.to_lowercase().starts_with(Settings::FILE) {
            bail!("{} is not read under that name; rename it {}", shown(&path), Settings::FILE);
        }
    }
    Ok(Settings::default())
}

fn read(table: &mut Table) -> Result<Settings> {
    let settings = Settings {
        title: table.get("title", string)?,
        url: table.get("url", string)?,
        submit_url: table.get("submit_url", string)?,
        time_limit_ms: table.get("time_limit_ms", whole(TIME_LIMITS_MS))?,
        memory_limit_mib: table.get("memory_limit_mib", whole(SIZE_LIMITS_MIB))?,
        output_limit_mib: table.get("output_limit_mib", whole(SIZE_LIMITS_MIB))?,
        helper_time_limit_ms: table.get("helper_time_limit_ms", whole(TIME_LIMITS_MS))?,
        compare: table.get("compare", one_of(&Compare::NAMED))?,
        abs_tolerance: table.get("abs_tolerance", number("1e-6"))?,
        rel_tolerance: table.get("rel_tolerance", number("1e-6"))?,
        ignore_case: table.get("ignore_case", boolean)?,
        raw_input: table.get("raw_input", boolean)?,
        protocol: table.get("protocol", one_of(&Protocol::NAMED))?,
        input_file: table.get("input_file", file_name)?,
        output_file: table.get("output_file", file_name)?,
        input_count: table.get("input_count", whole(1..=u32::MAX.into()))?,
    };
    let rule = settings.rule();
    ensure!(
        rule.tolerance.is_none() || rule.compare == Compare::Tokens,
        "{}: with a tolerance, compare must be \"tokens\" or be left out",
        table.place("compare")
    );
    Ok(settings)
}
