//! The problems of one run, and which of their cases it takes.

use std::collections::HashSet;

use anyhow::{Result, anyhow, bail};

use crate::base::text::nearest;
use crate::load::{Choice, cases, groups};
use crate::model::{Case, Doubt, Fault, Found, Problem, Verdict};
use crate::workflow::Grader;

/// One problem to grade, as far as it could be read.
pub struct Entry {
    pub id: String,
    /// Asked for by itself, and not as one of many.
    pub by_name: bool,
    pub problem: Found<Problem>,
}

impl Entry {
    pub fn load(grader: &Grader, Choice { id, by_name }: Choice) -> Self {
        let problem = grader.problem(&id).map_err(Doubt::from);
        Self { id, by_name, problem }
    }

    pub fn named(problem: Problem) -> Self {
        Self { id: problem.id.clone(), by_name: true, problem: Ok(problem) }
    }

    pub fn problem(&self) -> Found<&Problem> {
        self.problem.as_ref().map_err(Doubt::clone)
    }

    /// None if they cannot be read.
    pub fn cases(&self) -> &[Case] {
        self.problem().and_then(Problem::cases).unwrap_or_default()
    }

    /// The names of the cases that a word means: a case, a group, a folder or a pattern.
    fn cases_meant_by(&self, word: &str) -> Vec<&str> {
        if let Some(case) = cases::pick(self.cases(), word) {
            return vec![&case.name];
        }
        let subtasks = self.problem().and_then(Problem::subtasks).unwrap_or_default();
        if let Some(subtask) = subtasks.iter().find(|subtask| subtask.group.name == word) {
            return subtask.cases.iter().map(String::as_str).collect();
        }
        let names: HashSet<_> = self.cases().iter().map(|case| case.name.as_str()).collect();
        let folder = format!("{}/*", glob::Pattern::escape(word.trim_end_matches('/')));
        // A word that is no pattern at all is reported as a case that does not exist.
        let matched = [&folder, word].map(|pattern| groups::matching(&names, pattern));
        matched.into_iter().flatten().flatten().collect()
    }

    /// A problem that is not ready is skipped among many, but is FAIL if it was asked for.
    pub fn weigh(&self, fault: Fault) -> Fault {
        if fault.verdict == Verdict::Skip && self.by_name {
            return Fault { verdict: Verdict::Fail, ..fault };
        }
        fault
    }
}

/// Keeps the cases that the words name. A problem that has only others is left out, unless it was
/// named too.
pub fn keep_cases(entries: &mut Vec<Entry>, words: &[String]) -> Result<()> {
    if entries.iter().all(|entry| entry.cases().is_empty()) {
        return Ok(());
    }
    for word in words {
        if entries.iter().all(|entry| entry.cases_meant_by(word).is_empty()) {
            let names = entries.iter().flat_map(Entry::cases).map(|case| case.name.as_str());
            bail!("there is no case {word}{}", nearest(word, names).unwrap_or_default());
        }
    }
    entries.retain_mut(|entry| {
        let all = entry.cases();
        if all.is_empty() {
            return true;
        }
        let meant: HashSet<_> = words.iter().flat_map(|word| entry.cases_meant_by(word)).collect();
        let is_picked = |case: &&Case| meant.contains(case.name.as_str());
        let kept: Vec<_> = all.iter().filter(is_picked).cloned().collect();
        let has_any = !kept.is_empty();
        if let Ok(problem) = &mut entry.problem {
            let none = anyhow!("it has no case {}", words.join(" or "));
            problem.cases = if has_any { Ok(kept) } else { Err(none.into()) };
        }
        has_any || entry.by_name
    });
    Ok(())
}
