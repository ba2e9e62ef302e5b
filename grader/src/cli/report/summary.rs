//! The report of `grade`: a line a problem, then what failed, then the totals.

use std::time::Duration;

use super::{column_widths, failure, headline, style};
use crate::base::text::{clip, count, escape, millis, some_of};
use crate::cli::suggest;
use crate::cli::terminal::{BOLD, DIM, DOUBTFUL, PLAIN, Page, width};
use crate::judge::Judged;
use crate::judge::scores::GroupScore;
use crate::model::{Exit, Limits, Verdict};
use crate::workflow::grade::Graded;

/// A passing case that used this share of a limit may fail on a slower judge.
const NEAR_LIMIT: f64 = 0.8;

pub fn page(graded: &[Graded], verbose: bool, took: Duration) -> Page {
    let mut page = Page::default();
    let rows: Vec<_> = graded.iter().map(row).collect();
    let widths = column_widths(&rows);
    for (problem, [id, title, verdict, figures @ ..]) in graded.iter().zip(&rows) {
        page.cell(BOLD, id, widths[0]).cell(PLAIN, title, widths[1]);
        page.cell(style(problem.verdict()), verdict, widths[2]);
        match &problem.fault {
            Some(fault) if fault.verdict == Verdict::Skip => {
                _ = page.put(DIM, suggest::message_of(fault))
            }
            Some(_) => {}
            None => right_aligned(&mut page, figures, &widths[3..]),
        }
        page.end();
        if let Some(score) = problem.score().filter(|_| problem.fault.is_none()) {
            every_group(&mut page, &score.groups);
        }
        if verbose {
            every_case(&mut page, problem);
        }
        near_limits(&mut page, problem);
    }
    for problem in graded {
        failures(&mut page, problem);
    }
    if !graded.is_empty() {
        page.end();
    }
    page.line(totals(graded, took));
    page
}

fn right_aligned(page: &mut Page, cells: &[String], widths: &[usize]) {
    for (cell, &columns) in cells.iter().zip(widths).filter(|&(_, &columns)| columns > 0) {
        page.pad(columns - 2 - width(cell)).plain(cell).pad(2);
    }
}

fn passed(cases: &[Judged]) -> usize {
    cases.iter().filter(|case| case.verdict() == Verdict::Ac).count()
}

/// With `--fail-fast` this is more than the cases that ran.
fn case_count(problem: &Graded) -> usize {
    if problem.fault.is_some() { 0 } else { problem.entry.cases().len() }
}

fn row(graded: &Graded) -> [String; 7] {
    let title =
        graded.entry.problem.as_ref().ok().and_then(|problem| problem.settings.title.as_ref());
    [
        graded.entry.id.clone(),
        title.map(|title| clip(&escape(title), 40)).unwrap_or_default(),
        graded.verdict().to_string(),
        format!("{}/{}", passed(&graded.cases), case_count(graded)),
        graded.score().map(|score| points(score.points, score.max_points)).unwrap_or_default(),
        millis(graded.peak().cpu),
        graded.peak().memory.to_string(),
    ]
}

fn points(points: f64, max_points: f64) -> String {
    format!("{points}/{max_points} points")
}

fn every_group(page: &mut Page, groups: &[GroupScore]) {
    let row = |group: &GroupScore| {
        let passed = format!("{}/{}", group.passed, group.size);
        [
            group.name.clone(),
            group.verdict.to_string(),
            passed,
            points(group.points, group.max_points),
        ]
    };
    let rows: Vec<_> = groups.iter().map(row).collect();
    let widths = column_widths(&rows);
    for (group, [name, verdict, figures @ ..]) in groups.iter().zip(&rows) {
        page.pad(2).cell(PLAIN, name, widths[0]).cell(style(group.verdict), verdict, widths[1]);
        right_aligned(page, figures, &widths[2..]);
        if let Some((case, judgement)) = &group.first_failure {
            let reason = judgement.reason().lines().next().unwrap_or_default();
            page.plain(format!("{case}: {}", clip(reason, 80)));
        } else if group.verdict == Verdict::Skip {
            page.put(DIM, "not all of its cases were run");
        } else if let Some(need) = &group.unmet_need {
            page.plain(format!("it needs {need}, which is not all AC"));
        }
        page.end();
    }
}

fn every_case(page: &mut Page, problem: &Graded) {
    if let Some(url) = problem.entry.problem.as_ref().ok().and_then(|p| p.settings.url.as_ref()) {
        page.pad(2).put(DIM, url).end();
    }
    let row = |case: &Judged| {
        let (usage, wall) = (case.usage, format!("{} wall", millis(case.usage.wall)));
        [
            case.name.clone(),
            case.verdict().to_string(),
            millis(usage.cpu),
            wall,
            usage.memory.to_string(),
        ]
    };
    let rows: Vec<_> = problem.cases.iter().map(row).collect();
    let widths = column_widths(&rows);
    for (case, [name, verdict, figures @ ..]) in problem.cases.iter().zip(&rows) {
        page.pad(2).cell(PLAIN, name, widths[0]).cell(style(case.verdict()), verdict, widths[1]);
        right_aligned(page, figures, &widths[2..]);
        if let Some(reason) = case.judgement.reason().lines().next() {
            page.plain(clip(reason, 100)).pad(2);
        }
        if !case.cleaned.is_empty() {
            page.put(DIM, format!("(input cleaned: {})", case.cleaned.join(", ")));
        }
        page.end();
    }
}

fn near_limits(page: &mut Page, graded: &Graded) {
    let Ok(problem) = &graded.entry.problem else { return };
    let Limits { cpu, memory, .. } = problem.limits;
    let passing = || graded.cases.iter().filter(|case| case.verdict() == Verdict::Ac);
    let mut point_out = |limit: &str, case: &Judged, used: String, allowed: String| {
        let line = format!("near the {limit} limit: {} used {used} of {allowed}", case.name);
        page.pad(2).put(DOUBTFUL, line).end();
    };
    if let Some(case) = passing().max_by_key(|case| case.usage.cpu)
        && case.usage.cpu >= cpu.mul_f64(NEAR_LIMIT)
    {
        point_out("time", case, millis(case.usage.cpu), millis(cpu));
    }
    if let Some(case) = passing().max_by_key(|case| case.usage.memory)
        && case.usage.memory.0 as f64 >= memory.0 as f64 * NEAR_LIMIT
    {
        point_out("memory", case, case.usage.memory.to_string(), memory.to_string());
    }
}

/// The first case that failed and the first that could not be judged, each with those like it.
fn failures(page: &mut Page, graded: &Graded) {
    let id = &graded.entry.id;
    if let Some(fault) = graded.fault.as_ref().filter(|fault| fault.verdict != Verdict::Skip) {
        headline(page.end(), id, fault.verdict, &suggest::message_of(fault));
        if fault.message.lines().count() > super::MESSAGE_LINES {
            see_more(page, &[id]);
        }
    }
    let Ok(problem) = &graded.entry.problem else { return };
    let mut kinds = [(Exit::SolutionFailed, "failed"), (Exit::CannotJudge, "could not be judged")];
    kinds.sort_by_key(|(kind, _)| *kind != graded.verdict().exit());
    for (kind, did) in kinds {
        let alike: Vec<_> =
            graded.cases.iter().filter(|case| case.verdict().exit() == kind).collect();
        let Some((first, more)) = alike.split_first() else { continue };
        failure::show(page.end(), problem, first);
        if !more.is_empty() {
            let names = some_of(more.iter().map(|case| case.name.as_str()));
            page.pad(2).line(format!("{} more {did}: {names}", more.len()));
        }
        see_more(page, &[id, &first.name]);
    }
}

pub fn see_more(page: &mut Page, what: &[&str]) {
    page.plain("  see all of it: ").put(BOLD, suggest::rerun("diff", what, &[])).end();
}

pub fn skipped(problems: usize) -> String {
    if problems == 0 { String::new() } else { format!(", {problems} skipped") }
}

fn totals(graded: &[Graded], took: Duration) -> String {
    let with = |verdict| graded.iter().filter(|problem| problem.verdict() == verdict).count();
    let skipped = skipped(with(Verdict::Skip));
    if graded.len() == with(Verdict::Skip) {
        let new = suggest::command("new", &["ID"], &[]);
        let advice = if graded.is_empty() { format!(": `{new}` adds a problem") } else { skipped };
        return format!("nothing was graded{advice}");
    }
    format!(
        "{} of {} passed ({} of {}){skipped} in {:.2} s",
        with(Verdict::Ac),
        count(graded.len() - with(Verdict::Skip), "problem"),
        graded.iter().map(|problem| passed(&problem.cases)).sum::<usize>(),
        count(graded.iter().map(case_count).sum(), "case"),
        took.as_secs_f64()
    )
}
