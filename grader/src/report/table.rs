//! The top of `grade`'s report: a line a problem, with its groups and cases below it.

use super::terminal::{BOLD, DIM, DOUBTFUL, PLAIN, Page, width};
use super::{column_widths, failure, style, suggest};
use crate::base::text::{clip, escape, millis};
use crate::judge::{Graded, GroupScore, Judged};
use crate::model::{Limits, Verdict};

/// A passing case that used this share of a limit may fail on a slower judge.
const NEAR_LIMIT: f64 = 0.8;

pub fn show(page: &mut Page, graded: &[Graded], verbose: bool) {
    let rows: Vec<_> = graded.iter().map(row).collect();
    let widths = column_widths(&rows);
    for (problem, [id, title, verdict, figures @ ..]) in graded.iter().zip(&rows) {
        page.cell(BOLD, id, widths[0]).cell(PLAIN, title, widths[1]);
        page.cell(style(problem.verdict()), verdict, widths[2]);
        match &problem.fault {
            Some(fault) if fault.verdict == Verdict::Skip => {
                page.put(DIM, suggest::message_of(fault)).end();
            }
            Some(_) => _ = page.end(),
            None if problem.is_not_started() => _ = page.put(DIM, "not started").end(),
            None => {
                right_aligned(page, figures, &widths[3..]);
                page.end();
                if let Some(score) = problem.score() {
                    every_group(page, &score.groups);
                }
            }
        }
        if verbose {
            every_case(page, problem);
            failure::warnings(page, &problem.warnings);
        }
        near_limits(page, problem);
    }
}

fn right_aligned(page: &mut Page, cells: &[String], widths: &[usize]) {
    for (cell, &columns) in cells.iter().zip(widths).filter(|&(_, &columns)| columns > 0) {
        page.pad(columns - 2 - width(cell)).plain(cell).pad(2);
    }
}

pub fn passed(cases: &[Judged]) -> usize {
    cases.iter().filter(|case| case.verdict() == Verdict::Ac).count()
}

fn row(graded: &Graded) -> [String; 7] {
    let title =
        graded.entry.problem.as_ref().ok().and_then(|problem| problem.settings.title.as_ref());
    [
        graded.entry.id.clone(),
        title.map(|title| clip(&escape(title), 40)).unwrap_or_default(),
        graded.verdict().to_string(),
        format!("{}/{}", passed(&graded.cases), graded.entry.cases().len()),
        graded.score().map(|score| points(score.points, score.max_points)).unwrap_or_default(),
        millis(graded.peak().cpu),
        graded.peak().memory.to_string(),
    ]
}

pub fn points(points: f64, max_points: f64) -> String {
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
        failure::short_stderr(page, case);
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
