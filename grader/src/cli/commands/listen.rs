use anyhow::Result;

use crate::base::text::{clip, count, escape, shown};
use crate::cli::terminal::{self, BOLD, Page};
use crate::load::companion::http;
use crate::load::workspace::{Place, Workspace};
use crate::model::verdict::Exit;

/// Take problems from the Competitive Companion browser extension
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader listen                 then click the extension's + on a problem or a contest
  grader listen --port 10043    if another tool has the usual port")]
pub struct Args {
    /// The port on localhost
    #[arg(long, value_name = "N", default_value_t = 27121)]
    port: u16,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let (port, requests) = http::serve(self.port)?;
        terminal::say(format!(
            "listening on 127.0.0.1:{port}; click Competitive Companion's + on a problem (Ctrl-C stops)"
        ))?;
        for request in requests {
            let sent = match request {
                Ok(sent) => sent,
                Err(refusal) => {
                    terminal::warn(format!("refused a request: {}", escape(refusal.reason)));
                    continue;
                }
            };
            let title = clip(&escape(&sent.name), 60);
            match sent.store(workspace) {
                Err(error) => terminal::error(&error.context(format!("cannot store {title}"))),
                Ok(got) => {
                    let (state, noun) = if got.was_known {
                        ("already here, ", "new sample")
                    } else {
                        ("", "sample")
                    };
                    let main = workspace.folder(Place::Solutions, &got.id).join("src/main.rs");
                    let mut page = Page::default();
                    page.put(BOLD, &got.id).plain(format!("  {title}: {state}"));
                    page.line(format!("{}; edit {}", count(got.new_samples, noun), shown(&main)));
                    for remark in got.remarks {
                        page.pad(2).line(remark);
                    }
                    page.print()?;
                }
            }
        }
        Ok(Exit::Success)
    }
}
