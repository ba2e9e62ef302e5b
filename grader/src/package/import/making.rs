//! Makes what a package leaves out, by running its programs: inputs by its generators, answers by
//! its main solution, and the time limit by timing its solutions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::base::text::{self, escape};
use crate::judge::{Grader, HelperProgram, Judge, Runnable, Trial, making};
use crate::model::{Bytes, Limits, Problem, Role, Source, Submission, Verdict};
use crate::package::description::{Input, Package, Timed, Timing};
use crate::workspace::Draft;

/// A solution that takes longer while it is timed is taken to hang.
const TIMING_TIMEOUT: Duration = Duration::from_secs(60);

/// No package states any for its generators, and they may be slow.
const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(120),
    memory: Bytes::mib(4096),
    stack: Bytes::mib(1024),
    output: Bytes::mib(1024),
};

fn build(grader: &Grader, source: &Source) -> Result<Runnable> {
    let program = grader.builder.build(source).map_err(|fault| anyhow!(fault.message))?;
    Ok(Runnable { program, limits: LIMITS })
}

/// Returns how many were made.
pub fn inputs(
    grader: &Grader,
    draft: &Draft,
    problem: &Problem,
    package: &Package,
) -> Result<usize> {
    let mut wanted = Vec::new();
    for case in &package.cases {
        if let Input::Generated(command) = &case.input {
            wanted.push((case, command));
        }
    }
    if wanted.is_empty() {
        return Ok(0);
    }
    let folder = draft.add_generators(&package.generators.files)?;
    let mut names: Vec<&String> = wanted.iter().map(|(_, command)| &command.generator).collect();
    names.extend(wanted.iter().flat_map(|(_, command)| &command.solution));
    names.sort();
    names.dedup();
    let progress = grader.observer.progress("building generators", names.len() as u64);
    let build_one = |name: &String| {
        let source = grader.workspace.source(&folder.join(name));
        let generator = source.and_then(|source| build(grader, &source));
        progress.step();
        Ok((name.clone(), generator.context("a generator cannot be built")?))
    };
    let generators: HashMap<_, _> = names.into_par_iter().map(build_one).collect::<Result<_>>()?;
    drop(progress);

    let progress = grader.observer.progress("generating inputs", wanted.len() as u64);
    wanted.par_iter().with_max_len(1).try_for_each(|(case, command)| {
        let generator = &generators[&command.generator];
        let made = making::input(generator, &command.args, command.file.as_deref());
        let (input, mut answer) = made.with_context(|| {
            let line = escape(format!("{} {}", command.generator, command.args.join(" ")));
            format!("case {}: the generator {}", escape(&case.name), line.trim_end())
        })?;
        if let (None, Some(name)) = (&answer, &command.solution) {
            let made = making::answer(problem, &generators[name], None, &input);
            answer = Some(made.with_context(|| no_answer(&case.name, name))?);
        }
        progress.step();
        draft.add_case(&case.name, &input, case.answer.as_deref().or(answer.as_deref()))
    })?;
    Ok(wanted.len())
}

/// Returns how many were made, and by which submission.
pub fn answers(
    grader: &Grader,
    draft: &Draft,
    problem: &Problem,
    package: &Package,
) -> Result<Option<(usize, String)>> {
    let mut names: Vec<&str> = package.cases.iter().map(|case| case.name.as_str()).collect();
    names.retain(|name| !draft.case_file(name, "out").exists());
    if names.is_empty() || package.answer_makers.is_empty() {
        return Ok(None);
    }
    let progress = grader.observer.progress("making answers", names.len() as u64);
    let (maker, source) = first_that_runs(grader, problem, &package.answer_makers)?;
    let (solution, interactor) = rayon::join(
        || build(grader, &source),
        || HelperProgram::build(problem, Role::Interactor, &grader.builder),
    );
    let (solution, interactor) = (solution?, interactor?);
    names.par_iter().with_max_len(1).try_for_each(|name| {
        let input = draft.case_file(name, "in");
        let answer = making::answer(problem, &solution, interactor.as_ref(), &input)
            .with_context(|| no_answer(name, maker))?;
        progress.step();
        draft.add_answer(name, &answer)
    })?;
    Ok(Some((names.len(), maker.to_owned())))
}

fn no_answer(case: &str, maker: &str) -> String {
    format!("case {}: {} makes no answer", escape(case), escape(maker))
}

/// Of a submission that the package trusts; `None` if it cannot run here.
fn source_of(grader: &Grader, problem: &Problem, name: &str) -> Result<Option<Source>> {
    match grader.workspace.submission(problem, &Submission::at(name), &grader.options)? {
        Ok(source) if grader.builder.is_set_up(&source) => Ok(Some(source)),
        _ => Ok(None),
    }
}

fn first_that_runs<'a>(
    grader: &Grader,
    problem: &Problem,
    names: &'a [String],
) -> Result<(&'a str, Source)> {
    for name in names {
        if let Some(source) = source_of(grader, problem, name)? {
            return Ok((name, source));
        }
    }
    bail!("the answers come from {}, whose language is not set up", escape(&names[0]))
}

/// A generator may print something else on another compiler or system.
pub fn compare_checksums(draft: &Draft, package: &Package) -> Result<()> {
    package.cases.par_iter().try_for_each(|case| {
        for end in ["in", "out"] {
            let file = format!("{}.{end}", case.name);
            let Some(stated) = package.checksums.get(&file) else { continue };
            let is_made = if end == "in" { case.is_generated() } else { case.answer.is_none() };
            ensure!(
                !is_made || sha256(&draft.case_file(&case.name, end))? == *stated,
                "{} comes out differently here than on the judge, by the package's checksum",
                escape(&file)
            );
        }
        Ok(())
    })
}

fn sha256(path: &Path) -> Result<String> {
    let (mut file, mut hash, mut buffer) = (text::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let length @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..length]);
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

pub struct Measured {
    pub limit_ms: u64,
    pub slowest: Duration,
    pub submission: String,
    pub multiplier: f64,
}

/// `None` if no accepted solution passes a case here. A submission that cannot be timed might have
/// been the slowest, so `notes` gets its name.
pub fn time_limit(
    grader: &Grader,
    mut problem: Problem,
    timing: &Timing,
    notes: &mut Vec<String>,
) -> Result<Option<Measured>> {
    problem.limits.cpu = TIMING_TIMEOUT;
    let problem = &problem;
    let mut leave = |names: &str, why: &str| {
        notes.push(format!("the time limit may be too short: not timed ({why}): {names}"));
    };
    let mut unbuilt = BTreeMap::<_, Vec<_>>::new();
    let mut built = Vec::new();
    for (timed, runnable) in timing.solutions.iter().zip(build_timed(grader, problem, timing)) {
        let names: HashSet<_> = timed.cases.iter().collect();
        let mut cases = problem.cases()?.to_vec();
        cases.retain(|case| names.contains(&case.name));
        match runnable {
            Ok(runnable) => built.push((timed, runnable, cases)),
            Err(why) => unbuilt.entry(why).or_default().push(escape(&timed.name)),
        }
    }
    for (why, names) in unbuilt {
        leave(&names.join(" "), why);
    }
    if built.is_empty() {
        return Ok(None);
    }

    let judge = &Judge::new(problem, &grader.builder)?;
    let mut trials = Vec::new();
    for (timed, runnable, cases) in &built {
        let fail_fast = timed.must_pass && problem.settings.checker_score.is_none();
        trials.push(Trial { judge, runnable, cases, fail_fast });
    }
    let mut slowest = None;
    let mut has_accepted_run = timing.solutions.iter().all(|timed| !timed.must_pass);
    for ((timed, ..), judged) in built.iter().zip(grader.run_trials(&trials)) {
        let (counted, failed): (Vec<_>, Vec<_>) =
            judged.iter().partition(|case| match case.verdict() {
                Verdict::Ac | Verdict::Pc => true,
                Verdict::Tle | Verdict::Fail => false,
                _ => !timed.must_pass,
            });
        let broken = failed.iter().find(|case| case.verdict() == Verdict::Fail);
        if let Some(case) = broken.filter(|_| timed.must_pass) {
            let (name, reason) = (escape(&timed.name), case.judgement.reason());
            bail!("{name} cannot be timed on case {}: {reason}", escape(&case.name));
        }
        if let Some(case) = failed.first() {
            let why = format!("{} here on {}", case.verdict(), escape(&case.name));
            leave(&escape(&timed.name), &why);
        }
        has_accepted_run |= timed.must_pass && !counted.is_empty();
        slowest = slowest.max(counted.iter().map(|case| (case.usage.cpu, &timed.name)).max());
    }
    if !has_accepted_run {
        return Ok(None);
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

/// For each timed submission, its program or why there is none.
fn build_timed(
    grader: &Grader,
    problem: &Problem,
    timing: &Timing,
) -> Vec<Result<Runnable, &'static str>> {
    let progress = grader.observer.progress("building solutions", timing.solutions.len() as u64);
    let build = |timed: &Timed| {
        let source = source_of(grader, problem, &timed.name).ok().flatten();
        let source = source.ok_or(Submission::NOT_SET_UP)?;
        Runnable::build(problem, &source, &grader.builder).map_err(|_| "it does not compile here")
    };
    timing.solutions.par_iter().map(build).inspect(|_| progress.step()).collect()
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
