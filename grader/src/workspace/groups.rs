//! Finds which cases each group holds.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glob::Pattern;

use crate::base::text::{display, escape};
use crate::model::{Case, Group, GroupCases};

/// The groups are from `file`. A pattern that matches no case goes into `warnings`.
pub fn resolve(
    file: &Path,
    groups: &[Group],
    cases: &[Case],
    warnings: &mut Vec<String>,
) -> Result<Vec<GroupCases>> {
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let names: HashSet<_> = cases.iter().map(|case| case.name.as_str()).collect();
    let mut subtasks = Vec::new();
    for group in groups {
        let subject = format!("{}: the group {}", display(file), escape(&group.name));
        let usual = [format!("{}/*", Pattern::escape(&group.name))];
        let patterns = group.cases.as_deref().unwrap_or(&usual);

        let (mut members, mut idle) = (HashSet::new(), Vec::new());
        for pattern in patterns {
            let matched = matching(&names, pattern).with_context(|| subject.clone())?;
            if matched.is_empty() {
                idle.push(escape(pattern));
            }
            members.extend(matched.into_iter().map(str::to_owned));
        }
        let idle = idle.join(" or ");
        ensure!(!patterns.is_empty(), "{subject} has no case");
        ensure!(!members.is_empty(), "{subject} has no case: none matches {idle}");
        if !idle.is_empty() {
            warnings.push(format!("{subject} has no case that matches {idle}"));
        }
        subtasks.push(GroupCases { group: group.clone(), cases: members });
    }
    Ok(subtasks)
}

/// The names that a pattern matches. A case's own name is that case, whatever signs it holds.
pub fn matching<'a>(names: &HashSet<&'a str>, pattern: &str) -> Result<Vec<&'a str>> {
    if let Some(name) = names.get(pattern) {
        return Ok(vec![name]);
    }
    let pattern = Pattern::new(pattern).with_context(|| format!("pattern {}", escape(pattern)))?;
    Ok(names.iter().copied().filter(|name| pattern.matches(name)).collect())
}
