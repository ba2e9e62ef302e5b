//! Writes `problem.toml`.

use anyhow::Result;

use crate::model::Settings;

/// The file's text. It always shows the two limits, which are what users come to edit.
pub fn text(settings: &Settings) -> Result<String> {
    let mut settings = settings.clone();
    settings.time_limit_ms.get_or_insert(Settings::USUAL_TIME_LIMIT_MS);
    settings.memory_limit_mib.get_or_insert(Settings::USUAL_MEMORY_LIMIT_MIB);
    Ok(toml::to_string(&settings)?)
}

/// The lines about limits and files in which `new` differs from a problem that exists.
pub fn differences(new: &Settings, stored: &Settings) -> Result<Vec<String>> {
    let updated = Settings {
        time_limit_ms: new.time_limit_ms.or(stored.time_limit_ms),
        memory_limit_mib: new.memory_limit_mib.or(stored.memory_limit_mib),
        input_file: new.input_file.clone(),
        output_file: new.output_file.clone(),
        ..stored.clone()
    };
    let (updated, stored) = (text(&updated)?, text(stored)?);
    let is_new = |line: &&str| !stored.lines().any(|old| old == *line);
    Ok(updated.lines().filter(is_new).map(str::to_owned).collect())
}
