//! The report for scripts.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::cli::{suggest, terminal};
use crate::workflow::grade::Graded;

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    problems: Vec<Problem<'a>>,
}

#[derive(Serialize)]
struct Problem<'a> {
    id: &'a str,
    verdict: String,
    message: Option<String>,
    cases: Vec<Case<'a>>,
}

#[derive(Serialize)]
struct Case<'a> {
    name: &'a str,
    verdict: String,
    cpu_ms: f64,
    wall_ms: f64,
    memory_kib: u64,
    message: Option<&'a str>,
}

pub fn print(graded: &[Graded]) -> Result<()> {
    let ms = |time: Duration| time.as_micros() as f64 / 1000.0;
    let problems = graded.iter().map(|problem| {
        let cases = problem.cases.iter().map(|case| Case {
            name: &case.name,
            verdict: case.verdict().to_string(),
            cpu_ms: ms(case.usage.cpu),
            wall_ms: ms(case.usage.wall),
            memory_kib: case.usage.memory.0 / 1024,
            message: case.judgement.reason.as_deref(),
        });
        Problem {
            id: &problem.entry.id,
            verdict: problem.verdict().to_string(),
            message: problem.fault.as_ref().map(suggest::message_of),
            cases: cases.collect(),
        }
    });
    let json = serde_json::to_string(&Report { format: 1, problems: problems.collect() })?;
    // JSON lets DEL and the C1 controls stand bare, but a terminal would obey them.
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        match c.is_control() {
            true => safe += &format!("\\u{:04x}", c as u32),
            false => safe.push(c),
        }
    }
    terminal::print_raw((safe + "\n").as_bytes())
}
