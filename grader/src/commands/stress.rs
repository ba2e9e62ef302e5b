use std::time::Duration;

use anyhow::{Result, ensure};
use clap::value_parser;

use super::options::{One, Running};
use crate::base::text::{count, display};
use crate::inputs::{self, Failure, Pass, Search, Stressed};
use crate::judge::Grader;
use crate::model::{Exit, Fault, Problem, Role};
use crate::report::terminal::{self, Page};
use crate::report::{self, failure, suggest, summary};
use crate::workspace::Workspace;

const USUAL_TIME: Duration = Duration::from_secs(10);
/// An input of no more bytes needs no advice on making it smaller.
const EASY_TO_READ: u64 = 100;

/// Look for a failing input among the generator's, and save it as a case
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader stress poj1753                       for 10 seconds
  grader stress poj1753 --runs 5000           inputs 0 to 4999
  grader stress poj1753 --from 5000 --seconds 60")]
pub struct Args {
    #[command(flatten)]
    pub problem: One,
    /// Try this many inputs, however long it takes; the result is always the same
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Try inputs for this long [default: 10, unless --runs is given]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// The number of the first input
    #[arg(long, value_name = "K", default_value_t = 0)]
    from: u64,
    #[command(flatten)]
    running: Running,
}

fn seconds(word: &str) -> Result<Duration> {
    let time = Duration::try_from_secs_f64(word.parse()?)?;
    ensure!(!time.is_zero(), "it must be more than 0");
    Ok(time)
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let id = self.problem.select(workspace)?;
        let grader = self.running.start(workspace)?;
        self.stress(&grader, &id).or_else(|fault| {
            report::fault_page(&id, &fault).print()?;
            Ok(fault.verdict.exit())
        })
    }

    fn stress(&self, grader: &Grader, id: &str) -> Result<Exit, Fault> {
        let problem = grader.problem(id)?;
        match inputs::stress(grader, &problem, &self.search(&problem)?)? {
            Stressed::Passed(pass) => {
                self.show_pass(&problem, pass)?;
                Ok(Exit::Success)
            }
            Stressed::Failed(failure) => {
                show_failure(&problem, *failure)?;
                Ok(Exit::SolutionFailed)
            }
        }
    }

    fn search(&self, problem: &Problem) -> Result<Search> {
        let all = problem.settings.input_count.unwrap_or(u64::MAX);
        ensure!(self.from < all, "--from {} is past the last input, {}", self.from, all - 1);
        let end = self.from.saturating_add(self.runs.unwrap_or(all)).min(all);
        let time =
            if self.runs.is_some() { self.seconds } else { self.seconds.or(Some(USUAL_TIME)) };
        Ok(Search { numbers: self.from..end, time })
    }

    fn show_pass(&self, problem: &Problem, Pass { tried, different, took }: Pass) -> Result<()> {
        ensure!(!tried.is_empty(), "the time was too short for a single input");
        let next = if problem.settings.input_count != Some(tried.end) {
            format!("go on with: {}", self.continuation(&problem.id, tried.end))
        } else if tried.start == 0 {
            "those are all the inputs there are".into()
        } else {
            "the generator has no inputs after those".into()
        };
        let inputs = count((tried.end - tried.start) as usize, "input");
        let (first, last, took) = (tried.start, tried.end - 1, took.as_secs_f64());
        let id = &problem.id;
        let repeats = match different {
            _ if different as u64 == tried.end - tried.start => String::new(),
            1 => "\nthey are all the same input: does the generator use its argument?".into(),
            _ => format!("\nonly {different} of them are different"),
        };
        terminal::say(format!(
            "{id}: AC on {inputs} ({first} to {last}) in {took:.1} s{repeats}\n{next}"
        ))
    }

    /// The same command, from another input on.
    fn continuation(&self, id: &str, from: u64) -> String {
        let mut flags = vec!["--from".into(), from.to_string()];
        if let Some(runs) = self.runs {
            flags.extend(["--runs".into(), runs.to_string()]);
        }
        if let Some(seconds) = self.seconds {
            flags.extend(["--seconds".into(), seconds.as_secs_f64().to_string()]);
        }
        suggest::rerun("stress", &[id], &flags.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

fn show_failure(
    problem: &Problem,
    Failure { first, number, bytes, shrunk_bytes, judged, saved }: Failure,
) -> Result<()> {
    let mut page = Page::default();
    failure::show(&mut page, problem, &judged, None);
    page.plain(format!("  input {first} of the generator is the first to fail"));
    if number != first {
        page.plain(format!("; {number} is a smaller one that does"));
    }
    page.end();
    if let Some(shrunk) = shrunk_bytes {
        page.line(format!("  shrunk from {bytes} bytes to {shrunk}"));
    }
    if shrunk_bytes.unwrap_or(bytes) > EASY_TO_READ && !problem.has(Role::Validator)? {
        page.line("  with a validator, its lists and numbers would be shrunk too");
    }
    if let Ok(saved) = &saved {
        let already = if saved.was_there { "already " } else { "" };
        page.line(format!("  {already}saved as {}", display(&saved.file)));
        summary::see_more(&mut page, &[&problem.id, &judged.name]);
    }
    page.print()?;
    saved.map(drop)
}
