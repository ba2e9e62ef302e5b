use std::fs;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::options::{One, Running};
use crate::base::cleanup::Staging;
use crate::base::text::{self, shown};
use crate::cli::clipboard::{self, Delivery};
use crate::cli::report::{self, summary};
use crate::cli::terminal::{self, Page};
use crate::judge::batch::{self, Entry};
use crate::judge::{self, Entrant};
use crate::lang::{self, Builder, Language, Manifest};
use crate::load::problem::Problem;
use crate::load::workspace::{Choice, Workspace};
use crate::model::verdict::{Exit, Fault, Verdict};

const EDITIONS: [&str; 3] = ["2018", "2021", "2024"];
const USUAL_SIZE_LIMIT: usize = 64 << 10;

/// Check a solution's file as a judge would, then copy it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader copy poj1753                to the clipboard
  grader copy poj1753 > submit.rs    its exact bytes; messages go to stderr")]
pub struct Args {
    #[command(flatten)]
    problem: One,
    /// Print the file [default where stdout is not a terminal]
    #[arg(long, conflicts_with = "clipboard")]
    stdout: bool,
    /// Use the clipboard [default on a terminal]
    #[arg(long)]
    clipboard: bool,
    /// Copy it even if the check fails
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let (builder, instead) = self.running.start(workspace)?;
        let problem = self.problem.load(workspace)?;
        let source = judge::source(&problem, instead.as_ref())?;
        let name = shown(&source);
        let bytes = fs::read(&source).with_context(|| format!("cannot read {name}"))?;

        let exit = self.check(&builder, &problem, &source, &bytes).unwrap_or_else(|fault| {
            let mut page = Page::default();
            report::headline(&mut page, &problem.id, fault.verdict, &fault.message);
            page.eprint();
            fault.verdict.exit()
        });
        if exit != Exit::Success {
            if !self.force {
                terminal::note(format!("refused: {name} did not pass; --force takes it as it is"));
                return Ok(exit);
            }
            terminal::warn(format!("{name} did not pass, and goes out because of --force"));
        }
        if bytes.len() > USUAL_SIZE_LIMIT {
            let size = bytes.len().div_ceil(1024);
            terminal::warn(format!("the file has {size} KiB; many judges take at most 64 KiB"));
        }

        if self.stdout || !self.clipboard && !io::stdout().is_terminal() {
            terminal::print_raw(&bytes)?;
        } else {
            terminal::note(match clipboard::put(&bytes)? {
                Delivery::Copied(program) => {
                    format!("copied {name} to the clipboard, with {program}")
                }
                Delivery::Sent => format!(
                    "{name} was sent to the terminal (OSC 52); if it does not paste, use --stdout"
                ),
            });
        }
        terminal::note(match problem.config.submit_url.as_ref().or(problem.config.url.as_ref()) {
            Some(url) => format!("submit it at {}", text::escape(url)),
            None => "problem.toml names no url to submit at".into(),
        });
        Ok(Exit::Success)
    }

    /// Grades the very bytes that will be pasted, from a folder that holds nothing else.
    fn check(
        &self,
        builder: &Builder,
        problem: &Problem,
        source: &Path,
        bytes: &[u8],
    ) -> Result<Exit, Fault> {
        let (started, workspace) = (Instant::now(), builder.workspace);
        // The build in place knows which other files were read, and names the user's own path.
        let includes = Entrant::build(problem, source, builder)?.program.includes;
        if !includes.is_empty() {
            let files = includes.iter().map(|file| shown(file)).collect::<Vec<_>>().join(", ");
            let message = format!("a judge gets {} alone, but it needs {files}", shown(source));
            return Err(Fault::new(Verdict::Ce, message));
        }
        let alone = workspace.cache().join("paste").join(lang::digest(&bytes));
        let alone = alone.join(source.file_name().unwrap_or_default());
        Staging::place(&alone, |file| fs::write(file, bytes))?;

        let entry = Entry::load(workspace, Choice::named(problem.id.clone()));
        let graded = batch::grade(builder, vec![entry], Some(&alone), false);
        summary::page(&graded, false, &self.running.flags(workspace), started.elapsed()).eprint();
        if Language::of(source)? == Language::Rust {
            warn_of_needs(builder, &alone, &judge::manifest(problem, builder)?);
        }
        Ok(batch::exit(&graded))
    }
}

/// What the judge must offer for this Rust file.
fn warn_of_needs(builder: &Builder, file: &Path, manifest: &Manifest) {
    if !manifest.crates.is_empty() {
        terminal::warn(format!("the judge must have these crates: {}", manifest.crates.join(", ")));
    }
    let fails = |edition: &&str| {
        let mut other = manifest.clone();
        other.edition = (*edition).into();
        builder.solution(file, &other).is_err_and(|fault| fault.verdict == Verdict::Ce)
    };
    for edition in EDITIONS.into_par_iter().filter(fails).collect::<Vec<_>>() {
        terminal::warn(format!(
            "the file does not compile in edition {edition}; check the judge's"
        ));
    }
}
