//! Leaves out the headers of which the solution names nothing, as most of `<atcoder/all>` are.

use std::collections::HashSet;

use super::conditions::CONDITIONS;
use super::declarations::{self, Declared};
use super::lex::Line;
use super::paste::Pasted;

pub fn without_unused_headers(pasted: &Pasted) -> Vec<Line> {
    let mut by_file = vec![Vec::new(); pasted.files.len()];
    pasted.lines.iter().for_each(|line| by_file[line.origin.file].push(line));
    let guards = pasted.guards.iter().map(Option::as_deref);
    // By file, what it declares for as long as nothing uses it. A file that is used has `None`.
    let mut unused: Vec<_> =
        by_file.iter().zip(guards).map(|(it, guard)| declared(it, guard)).collect();
    unused[0] = None;

    let mut mentioned = HashSet::new();
    let mut newly_used: Vec<_> = (0..unused.len()).filter(|&file| unused[file].is_none()).collect();
    while let Some(file) = newly_used.pop() {
        mentioned.extend(by_file[file].iter().flat_map(|line| line.words()));
        for (other, declared) in unused.iter_mut().enumerate() {
            if declared.take_if(|it| it.names.iter().any(|name| mentioned.contains(name))).is_some()
            {
                newly_used.push(other);
            }
        }
    }

    let mut kept: Vec<Line> = Vec::new();
    for line in &pasted.lines {
        let Some(declared) = &unused[line.origin.file] else {
            kept.push(line.clone());
            continue;
        };
        // The solution may count on the standard headers that an unused one includes.
        match line.directive() {
            Some("define") => {}
            Some("endif") => close_condition(&mut kept, line),
            Some(_) => kept.push(line.clone()),
            None => {
                // It may also say `using namespace`, for which one declaration is enough.
                let name = line.text(1);
                let opens = line.text(0) == "namespace" && declared.namespaces.contains(&name);
                if opens && mentioned.remove(name) {
                    kept.push(Line::new(&format!("namespace {name} {{}}"), line.origin));
                }
            }
        }
    }
    without_guards(kept, pasted, &unused)
}

/// A branch may open a brace that is closed after the `#endif`, so the code is read twice: with
/// the first branch of each condition, and with the `#else`.
fn declared<'a>(lines: &[&'a Line], guard: Option<&'a str>) -> Option<Declared<'a>> {
    let (mut with_first, mut with_else) = (Vec::new(), Vec::new());
    // For each open condition, where its code starts in `with_else`, and whether `#else` has come.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for line in lines {
        match line.directive() {
            None => {
                with_else.extend(line.words());
                if !open.iter().any(|&(_, is_in_else)| is_in_else) {
                    with_first.extend(line.words());
                }
            }
            Some("define") if Some(line.text(2)) == guard => {}
            Some("include") => {}
            Some(word) if CONDITIONS.contains(&word) => open.push((with_else.len(), false)),
            Some("else") => {
                let (start, is_in_else) = open.last_mut()?;
                with_else.truncate(*start);
                *is_in_else = true;
            }
            Some("endif") => _ = open.pop(),
            Some(_) => return None,
        }
    }
    let mut declared = declarations::declared(&with_first)?;
    declared.names.extend(declarations::declared(&with_else)?.names);
    declared.names.extend(guard);
    Some(declared)
}

/// Adds an `#endif`, or takes back its `#if` where nothing is left between them.
fn close_condition(kept: &mut Vec<Line>, end: &Line) {
    let is_condition =
        |line: &Line| line.directive().is_some_and(|word| CONDITIONS.contains(&word));
    match kept.iter().rposition(|line| line.directive() != Some("else")) {
        Some(start) if is_condition(&kept[start]) => kept.truncate(start),
        _ => kept.push(end.clone()),
    }
}

/// Takes away the `#ifndef` and `#endif` that guarded each unused header.
fn without_guards(mut lines: Vec<Line>, pasted: &Pasted, unused: &[Option<Declared>]) -> Vec<Line> {
    let mut open = Vec::new();
    lines.retain(|line| match line.directive() {
        Some(word) if CONDITIONS.contains(&word) => {
            let stays = unused[line.origin.file].is_none() || !pasted.opens_guard(line);
            open.push(stays);
            stays
        }
        Some("endif") => open.pop().unwrap_or(true),
        _ => true,
    });
    lines
}
