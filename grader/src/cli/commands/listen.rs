use anyhow::Result;

use super::options::NewLanguage;
use crate::base::text::{clip, count, escape, shown};
use crate::cli::terminal::{self, BOLD, Page};
use crate::load::Workspace;
use crate::load::companion::http;
use crate::model::Exit;
use crate::workflow::listen::{Inbox, Received};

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
    #[command(flatten)]
    language: NewLanguage,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let language = self.language.name(workspace)?;
        let (port, requests) = http::serve(self.port)?;
        terminal::say(format!(
            "listening on 127.0.0.1:{port}; click Competitive Companion's + on a problem (Ctrl-C stops)"
        ))?;
        let mut inbox = Inbox::default();
        for request in requests {
            let sent = match request {
                Ok(sent) => sent,
                Err(refusal) => {
                    terminal::warn(format!("refused a request: {}", escape(refusal.reason)));
                    continue;
                }
            };
            let title = clip(&escape(&sent.name), 60);
            match inbox.receive(workspace, &sent, language) {
                Ok(received) => page(&title, &received).print()?,
                Err(error) => terminal::error(format!("cannot store {title}: {error:#}")),
            }
        }
        Ok(Exit::Success)
    }
}

fn page(title: &str, received: &Received) -> Page {
    let samples = if received.was_known {
        format!("already here, {}", count(received.new_samples, "new sample"))
    } else {
        count(received.new_samples, "sample")
    };
    let mut page = Page::default();
    page.put(BOLD, &received.id);
    page.line(format!("  {title}: {samples}; edit {}", shown(&received.solution)));
    for remark in &received.remarks {
        page.pad(2).line(remark);
    }
    page
}
