//! Finds the time limit of a package that leaves it to its accepted solutions.

use std::time::Duration;

use anyhow::{Result, bail};
use rayon::prelude::*;

use crate::base::text::escape;
use crate::judge::{Grader, Judge, Runnable, Trial};
use crate::model::{Problem, Verdict};
use crate::package::Timing;

/// A solution that takes longer is taken to hang.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Measured {
    pub limit_ms: u64,
    pub slowest: Duration,
    pub submission: String,
    pub multiplier: f64,
}

/// `None` if no accepted solution passes a case here.
pub fn measure(grader: &Grader, mut problem: Problem, timing: &Timing) -> Result<Option<Measured>> {
    problem.limits.cpu = PATIENCE;
    let problem = &problem;
    let progress = grader.observer.progress("building solutions", timing.solutions.len() as u64);
    // One that cannot be built bounds nothing. Verifying the problem will name it.
    let build = |name: &str| {
        let source =
            crate::package::import::making::source_of(grader, problem, name).ok().flatten()?;
        Runnable::build(problem, &source, &grader.builder).ok()
    };
    let built = timing.solutions.par_iter().map(|name| Some((name, build(name)?)));
    let built: Vec<_> = built.inspect(|_| progress.step()).flatten().collect();
    drop(progress);
    if built.is_empty() {
        return Ok(None);
    }

    let (judge, cases) = (&Judge::new(problem, &grader.builder)?, problem.cases()?);
    let fail_fast = problem.settings.checker_score.is_none();
    let trials: Vec<_> =
        built.iter().map(|(_, runnable)| Trial { judge, runnable, cases, fail_fast }).collect();
    let mut slowest = None;
    for ((name, _), judged) in built.iter().zip(grader.run_trials(&trials)) {
        for case in judged {
            match case.verdict() {
                Verdict::Ac | Verdict::Pc => slowest = slowest.max(Some((case.usage.cpu, *name))),
                Verdict::Fail => bail!(
                    "{} cannot be timed on case {}: {}",
                    escape(name),
                    escape(&case.name),
                    case.judgement.reason()
                ),
                _ => {}
            }
        }
    }
    // Every limit is scaled to this machine when it is used.
    let scale = grader.workspace.config.time_scale.unwrap_or(1.0);
    Ok(slowest.map(|(slowest, name)| Measured {
        limit_ms: limit_ms(slowest.div_f64(scale), timing),
        slowest,
        submission: name.clone(),
        multiplier: timing.multiplier,
    }))
}

fn limit_ms(slowest: Duration, timing: &Timing) -> u64 {
    let steps = (slowest.as_secs_f64() * timing.multiplier / timing.step.as_secs_f64()).ceil();
    (steps as u64).max(1).saturating_mul(timing.step.as_millis() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_multiple_rounded_up_to_a_step() {
        for (slowest, multiplier, step, limit) in [
            (0, 5.0, 1000, 1000),
            (200, 5.0, 1000, 1000),
            (201, 5.0, 1000, 2000),
            (260, 2.0, 250, 750),
        ] {
            let timing =
                Timing { solutions: Vec::new(), multiplier, step: Duration::from_millis(step) };
            assert_eq!(limit_ms(Duration::from_millis(slowest), &timing), limit);
        }
    }
}
