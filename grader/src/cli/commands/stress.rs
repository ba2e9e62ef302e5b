use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::value_parser;

use super::options::{One, Running};
use crate::base::parallel;
use crate::base::text::{count, shown, unused};
use crate::cli::report::{self, failure, summary};
use crate::cli::suggest;
use crate::cli::terminal::{self, Page, Progress};
use crate::judge::generated::{Counterexample, Source};
use crate::judge::{self, Entrant, Judge};
use crate::lang::Builder;
use crate::load::problem::Problem;
use crate::load::workspace::Workspace;
use crate::model::verdict::{Exit, Fault};
use crate::store::Additions;
use crate::store::case::{Shelf, Stored};

const USUAL_TIME: Duration = Duration::from_secs(10);
/// How many inputs after a failing one are searched for a smaller failure, and, unless the result
/// must be repeatable, for how long.
const FURTHER_INPUTS: u64 = 500;
const FURTHER_TIME: Duration = Duration::from_secs(3);

/// Look for a failing input among the generator's, and save it as a case
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader stress poj1753                       for 10 seconds
  grader stress poj1753 --runs 5000           inputs 0 to 4999
  grader stress poj1753 --from 5000 --seconds 60")]
pub struct Args {
    #[command(flatten)]
    problem: One,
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
        let (builder, instead) = self.running.start(workspace)?;
        self.stress(&builder, &id, instead.as_ref()).or_else(|fault| {
            let mut page = Page::default();
            report::headline(&mut page, &id, fault.verdict, &fault.message);
            page.print().map(|()| fault.verdict.exit())
        })
    }

    fn stress(
        &self,
        builder: &Builder,
        id: &str,
        instead: Option<&PathBuf>,
    ) -> Result<Exit, Fault> {
        let workspace = builder.workspace;
        let problem = Problem::load(workspace, id)?;
        let file = judge::source(&problem, instead).map_err(anyhow::Error::from)?;
        let judge = Judge::new(&problem, builder)?;
        let (source, entrant) = rayon::join(
            || Source::new(&judge, builder),
            || Entrant::build(&problem, &file, builder),
        );
        let (source, entrant) = (source?, entrant?);

        let (started, numbers) = (Instant::now(), self.numbers(&problem)?);
        let time = self.seconds.or(self.runs.is_none().then_some(USUAL_TIME));
        let progress = Progress::new("stressing", 1000);
        let go_on = || time.is_none_or(|time| started.elapsed() < time);
        let (found, next) = parallel::find_first(numbers.clone(), go_on, |k| {
            let by_time = time.map_or(0.0, |time| started.elapsed().div_duration_f64(time));
            let by_count = (k - numbers.start) as f64 / (numbers.end - numbers.start) as f64;
            progress.set((by_time.max(by_count) * 1000.0) as u64);
            source.input(k).and_then(|input| source.test(&entrant, k, input)).transpose()
        });
        let Some((first, found)) = found else {
            drop(progress);
            return Ok(self.all_passed(
                workspace,
                &problem,
                numbers.start..next,
                started.elapsed(),
            )?);
        };
        let further = first + 1..numbers.end.min(first.saturating_add(1 + FURTHER_INPUTS));
        let found = found?;
        let smaller = smaller(&source, &entrant, &found, further, time.map(|_| FURTHER_TIME));
        let (k, mut found) = smaller.unwrap_or((first, found));
        drop(progress);

        let saved = save(&problem, k, &found);
        if let Ok((name, _)) = &saved {
            found.judged.name.clone_from(name);
        }
        let mut page = Page::default();
        failure::show(&mut page, &problem, &found.judged);
        let which =
            if k == first { String::new() } else { format!("; {k} is a smaller one that does") };
        page.pad(2).line(format!("input {first} of the generator is the first to fail{which}"));
        if let Ok((name, remark)) = &saved {
            page.pad(2).line(remark);
            summary::see_more(&mut page, &[id, name], &self.running.flags(workspace));
        }
        page.print()?;
        saved?;
        Ok(Exit::SolutionFailed)
    }

    fn numbers(&self, problem: &Problem) -> Result<Range<u64>> {
        let all = problem.config.input_count.unwrap_or(u64::MAX);
        ensure!(self.from < all, "--from {} is past the last input, {}", self.from, all - 1);
        Ok(self.from..all.min(self.from.saturating_add(self.runs.unwrap_or(all))))
    }

    fn all_passed(
        &self,
        workspace: &Workspace,
        problem: &Problem,
        tried: Range<u64>,
        took: Duration,
    ) -> Result<Exit> {
        ensure!(!tried.is_empty(), "the time was too short for a single input");
        let mut flags = vec!["--from".to_owned(), tried.end.to_string()];
        flags.extend(self.runs.iter().flat_map(|runs| ["--runs".into(), runs.to_string()]));
        flags.extend(
            self.seconds.iter().flat_map(|s| ["--seconds".into(), s.as_secs_f64().to_string()]),
        );
        flags.extend(self.running.flags(workspace));
        let next = match problem.config.input_count == Some(tried.end) {
            true if tried.start == 0 => "those are all the inputs there are".into(),
            true => "the generator has no inputs after those".into(),
            false => format!("go on with: {}", suggest::command("stress", &[&problem.id], &flags)),
        };
        let inputs = count((tried.end - tried.start) as usize, "input");
        let (first, last, took) = (tried.start, tried.end - 1, took.as_secs_f64());
        terminal::say(format!(
            "{}: AC on {inputs} ({first} to {last}) in {took:.1} s\n{next}",
            problem.id
        ))?;
        Ok(Exit::Success)
    }
}

/// The failing input of fewest bytes among the numbers, if it has fewer than the one known.
/// Candidates are judged from the smallest up, so a slow failure is met once and not each time.
fn smaller(
    source: &Source,
    entrant: &Entrant,
    known: &Counterexample,
    numbers: Range<u64>,
    time: Option<Duration>,
) -> Option<(u64, Counterexample)> {
    let size = |file: &Path| file.metadata().ok().map(|file| file.len());
    let in_time = || {
        let started = Instant::now();
        move || time.is_none_or(|time| started.elapsed() < time / 2)
    };
    let limit = size(&known.case.input)?;
    let measure = |k| size(&source.input(k).ok()?).filter(|&bytes| bytes < limit);
    let (mut candidates, _) = parallel::in_order(numbers, in_time(), measure);
    candidates.sort_by_key(|&(k, bytes)| (bytes, k));
    let (found, _) = parallel::find_first(0..candidates.len() as u64, in_time(), |index| {
        let (k, _) = candidates[index as usize];
        Some((k, source.test(entrant, k, source.input(k).ok()?).ok()??))
    });
    found.map(|(_, found)| found)
}

/// Returns the case's name, and what to tell the user.
fn save(problem: &Problem, k: u64, found: &Counterexample) -> Result<(String, String)> {
    let (shelf, mut additions) = (Shelf::open(&problem.testdata)?, Additions::default());
    let mut stored = Ok(Stored::Conflict);
    let name = unused(&format!("stress-{k}"), |name| {
        stored = shelf.put(&mut additions, name, &found.case.input, found.case.answer.as_deref());
        matches!(stored, Ok(Stored::Conflict))
    });
    let already = if stored? == Stored::Same { "already " } else { "" };
    additions.keep();
    let remark = format!("{already}saved as {}", shown(&shelf.path(&name, "in")));
    Ok((name, remark))
}
