//! What a new solution holds, and whether a file is still just that: untouched.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Place, Workspace};
use crate::base::files::is_taken;
use crate::base::text::{self, escape};
use crate::build::{Language, Streams, TITLE, rust};
use crate::model::{Role, Settings};

/// `solutions/template.EXT` is what a new solution starts as, and no problem's solution.
pub const USERS_TEMPLATE: &str = "template";

impl Workspace {
    /// The text of a new solution.
    pub fn new_solution(
        &self,
        language: &dyn Language,
        id: &str,
        settings: &Settings,
        is_interactive: bool,
    ) -> Result<String> {
        if let Some(template) = self.users_template(language) {
            return text::read_to_string(&template);
        }
        let streams = if is_interactive { Streams::Dialogue } else { files_of(settings) };
        let title = settings.title.as_deref().unwrap_or(id);
        let link = settings.url.as_ref().map(|url| format!(": {url}")).unwrap_or_default();
        let heading = escape(format!("{title}{link}"));
        Ok(language.template(streams).replacen(TITLE, heading.trim(), 1))
    }

    /// Whether a solution is still as it was made. One that cannot be read is not.
    pub(super) fn is_untouched(&self, solution: &Path, settings: &Settings) -> bool {
        let Ok(language) = self.languages.of_file(solution) else { return false };
        let Ok(source) = text::read_to_string(solution) else { return false };
        // The problem may have been given its files' names since.
        let plain = Streams::Files { input: None, output: None };
        let mut all_streams = [files_of(settings), plain, Streams::Dialogue].into_iter();
        if all_streams.any(|streams| is_made_from(&language.template(streams), &source)) {
            return true;
        }
        let template = self.users_template(language);
        template.is_some_and(|file| text::read_to_string(&file).is_ok_and(|text| text == source))
    }

    fn users_template(&self, language: &dyn Language) -> Option<PathBuf> {
        let stem = self.place(Place::Solutions).join(USERS_TEMPLATE);
        let mut files = language.extensions().into_iter().map(|end| stem.with_extension(end));
        files.find(|file| is_taken(file))
    }
}

/// Whether a helper is still as it was made, and so gives way to another file for the same job.
pub fn is_untouched_helper(role: Role, file: &Path) -> bool {
    text::read_to_string(file).is_ok_and(|source| source == rust::helper_template(role))
}

fn files_of(settings: &Settings) -> Streams<'_> {
    Streams::Files {
        input: settings.input_file.as_deref(),
        output: settings.output_file.as_deref(),
    }
}

/// Any title will do, as the problem's may have changed since.
fn is_made_from(template: &str, source: &str) -> bool {
    let Some((before, after)) = template.split_once(TITLE) else { return template == source };
    let title = source.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    title.is_some_and(|title| !title.contains('\n'))
}
