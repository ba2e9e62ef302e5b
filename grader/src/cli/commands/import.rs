use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::options::plain_grader;
use crate::base::text::shown;
use crate::cli::report::import as report;
use crate::cli::terminal;
use crate::load::Workspace;
use crate::model::Exit;
use crate::workflow::import::{self, Outcome, Request};

/// Make a problem of a contest package, or take a download's cases into one that exists
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "\
Examples:
  grader import hello ~/Downloads/hello.zip    a new ID: limits, cases, checker, submissions
  grader import ncpc ~/Downloads/ncpc2024      a folder of packages: ncpc-NAME for each
  grader import usaco-rock rock.zip            an ID that exists: only the cases

It reads Kattis, Polygon, library-checker, Hydro and Luogu packages. To make what one leaves out,
it runs the package's generators and solutions, with your rights."
)]
pub struct Args {
    /// The problem's ID or folder [default: the problem you stand in]
    id: Option<String>,
    /// The folder, zip file or .tar.gz
    path: PathBuf,
    /// Start none of the package's programs, and say what is then missing
    #[arg(long)]
    no_run: bool,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let id = match &self.id {
            Some(word) if !word.contains(['*', '?', '[']) => workspace.id_from(word),
            pattern => workspace.select_one(pattern.as_ref())?,
        };
        let path = self.path.canonicalize();
        let path = path.with_context(|| format!("cannot read {}", shown(&self.path)))?;
        let request = Request { id: &id, path: &path, may_run: !self.no_run };

        let (mut made, mut tried, mut failed) = (Vec::new(), 0, 0);
        import::run(&plain_grader(workspace), &request, &mut |one, outcome| {
            tried += 1;
            match outcome {
                Outcome::Made(problem) => {
                    made.push(one.to_owned());
                    report::made(&problem)?.print()
                }
                Outcome::Taken(taken) => {
                    report::taken(one, &workspace.folders(one), &taken, &self.path).print()?;
                    let has_any = !taken.names.is_empty() || taken.already_there > 0;
                    ensure!(has_any || one != id, "nothing was taken from {}", shown(&path));
                    failed += usize::from(!has_any);
                    Ok(())
                }
                Outcome::Refused(reasons) => {
                    failed += 1;
                    terminal::error(report::refusal(one, &reasons));
                    Ok(())
                }
            }
        })?;
        report::next(&id, &made).print()?;
        match failed {
            0 => Ok(Exit::Success),
            _ if tried == 1 => Ok(Exit::CannotJudge),
            _ => bail!("{failed} of the {tried} packages were not imported"),
        }
    }
}
