//! The arguments that several commands share.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::base::text::shown;
use crate::lang::{Builder, Language};
use crate::load::problem::{Case, Problem};
use crate::load::workspace::Workspace;

/// For every command that runs a solution.
#[derive(clap::Args)]
pub struct Running {
    /// Use this file (.rs, .cpp, .c or .py) in place of the solution
    #[arg(long, value_name = "FILE")]
    solution: Option<PathBuf>,
    /// Build the solution with overflow checks and assertions
    #[arg(long)]
    debug: bool,
    /// How many programs run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Running {
    /// Starts the threads. Returns the builder, and the file that stands in for the solution.
    pub fn start<'a>(&self, workspace: &'a Workspace) -> Result<(Builder<'a>, Option<PathBuf>)> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, usize::from));
        threads.build_global().context("cannot start threads")?;
        Ok((Builder::new(workspace, self.debug), self.instead()?))
    }

    pub fn instead(&self) -> Result<Option<PathBuf>> {
        let file = self.solution.as_ref().map(|file| {
            ensure!(file.is_file(), "--solution {}: there is no such file", shown(file));
            Language::of(file)?;
            Ok(std::path::absolute(file)?)
        });
        file.transpose()
    }

    /// The flags that another command needs to run the same program.
    pub fn flags(&self, workspace: &Workspace) -> Vec<String> {
        let mut flags = workspace.flags.clone();
        if let Some(file) = &self.solution {
            flags.extend(["--solution".into(), file.to_string_lossy().into_owned()]);
        }
        flags.extend(self.debug.then(|| "--debug".into()));
        flags
    }

    pub fn jobs_flag(&self) -> Option<String> {
        self.jobs.map(|jobs| format!("--jobs={jobs}"))
    }
}

#[derive(clap::Args)]
pub struct Several {
    /// IDs, folders or patterns [default: the problem you stand in, else all]
    #[arg(value_name = "ID", value_hint = clap::ValueHint::DirPath)]
    pub ids: Vec<String>,
}

#[derive(clap::Args)]
pub struct One {
    /// The problem's ID or folder [default: the problem you stand in]
    #[arg(value_name = "ID", value_hint = clap::ValueHint::DirPath)]
    pub id: Option<String>,
}

impl One {
    pub fn select(&self, workspace: &Workspace) -> Result<String> {
        workspace.select_one(self.id.as_ref())
    }

    pub fn load(&self, workspace: &Workspace) -> Result<Problem> {
        Problem::load(workspace, &self.select(workspace)?)
    }

    /// `ID [CASE]`. In a problem's folder, a case's name alone is enough.
    pub fn with_case(
        &self,
        workspace: &Workspace,
        case: Option<&String>,
    ) -> Result<(String, Option<Case>)> {
        let case_of = |id: &str, word| Problem::load(workspace, id)?.case(word);
        match (self.select(workspace), case) {
            (Ok(id), Some(word)) => case_of(&id, word).map(|case| (id, Some(case))),
            (Ok(id), None) => Ok((id, None)),
            (Err(error), _) => {
                let alone = workspace.id_here().zip(self.id.as_ref()).filter(|_| case.is_none());
                let found = alone.and_then(|(id, word)| Some((case_of(&id, word).ok()?, id)));
                found.map(|(case, id)| (id, Some(case))).ok_or(error)
            }
        }
    }
}
