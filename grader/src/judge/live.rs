//! Runs a solution on the user's own streams, with no verdict and no limit but memory.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::Result;

use super::Entrant;
use super::named_files::NamedFiles;
use crate::model::{Bytes, Judgement, Limits, Problem};
use crate::process::{Mode, Runner, Usage};

pub struct LiveRun {
    pub usage: Usage,
    pub failure: Option<Judgement>,
    /// Where the problem names an output file: that file, or why there is none.
    pub output_file: Option<Result<File>>,
}

pub fn run(problem: &Problem, mut entrant: Entrant, stdin: File) -> Result<LiveRun> {
    entrant.limits = Limits { cpu: Duration::MAX, output: Bytes(1 << 62), ..entrant.limits };
    let mut runner = Runner::take()?;
    let group = rustix::process::getpgrp().as_raw_pid();
    let job = entrant.job(&mut runner, Mode::Live { group })?;
    let named = NamedFiles::of(&problem.settings, &job);
    let stdin = if stdin.metadata()?.is_file() { runner.private_stream(&stdin)? } else { stdin };
    named.put_input(&stdin)?;

    runner.start(job, &[stdin.as_fd(), io::stdout().as_fd(), io::stderr().as_fd()])?;
    let outcome = runner.finish()?;
    Ok(LiveRun {
        usage: outcome.usage,
        failure: entrant.failure(&outcome),
        output_file: named.output(),
    })
}
