//! Tells whether the workspace already has a problem that the browser sends.

use anyhow::Result;

use super::{Sent, id};
use crate::base::text;
use crate::model::Settings;
use crate::workspace::{Place, Workspace};

impl Sent {
    /// The ID of the same problem, if the workspace has it. The link says which problem it is,
    /// unless several share the link: then the name must agree too.
    pub fn known_id(&self, workspace: &Workspace, shares_link: bool) -> Result<Option<String>> {
        let mut ids = workspace.ids()?;
        ids.retain(|id| self.has_the_link_of(workspace, id));
        let has_name = |id: &&String| {
            workspace.settings(id).is_ok_and(|stored| stored.title.as_ref() == Some(&self.name))
        };
        if let Some(id) = ids.iter().find(has_name) {
            return Ok(Some(id.clone()));
        }
        let is_a_contests_link = ids.len() > 1 && self.short_name().is_none();
        Ok(if shares_link || is_a_contests_link { None } else { ids.into_iter().next() })
    }

    fn has_the_link_of(&self, workspace: &Workspace, id: &str) -> bool {
        // A folder with no link of its own, made by hand, is known by the judge's short name.
        let has_short_name = self.short_name().is_some_and(|name| name.eq_ignore_ascii_case(id));
        match workspace.settings(id) {
            Ok(Settings { url: Some(url), .. }) => {
                Some(id::identity(&url)) == self.url().as_deref().map(id::identity)
            }
            Ok(Settings { title, .. }) => {
                has_short_name || self.url().is_none() && title.as_ref() == Some(&self.name)
            }
            // A problem.toml that is broken for now still holds the link.
            Err(_) => has_short_name || self.url().is_some_and(|url| mentions(workspace, id, &url)),
        }
    }
}

fn mentions(workspace: &Workspace, id: &str, url: &str) -> bool {
    let settings = workspace.folder(Place::Problems, id).join(Settings::FILE);
    text::read_to_string(&settings).is_ok_and(|text| text.contains(&format!("\"{url}\"")))
}
