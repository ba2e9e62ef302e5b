//! Takes the cases of a judge's download into a problem.

use std::path::Path;

use anyhow::Result;

use crate::base::staging::Staging;
use crate::load::download::Download;
use crate::model::Problem;
use crate::store::Additions;
use crate::store::case::{CaseStore, Stored};

pub struct Imported {
    pub taken: Vec<String>,
    pub already_there: usize,
    /// What was not taken, and why.
    pub left: Vec<(String, String)>,
}

pub fn cases(problem: &Problem, path: &Path) -> Result<Imported> {
    let needs_answers = !problem.needs_no_answer()?;
    let store = CaseStore::open(&problem.folders.testdata)?;
    let staging = Staging::inside(&problem.folders.testdata)?;
    let Download { cases, left } = Download::read(path, &staging.path)?;

    let mut imported = Imported { taken: Vec::new(), already_there: 0, left };
    let mut additions = Additions::default();
    for case in cases {
        let mut leave = |why: &str| imported.left.push((case.name.clone(), why.to_owned()));
        if let Err(error) = store.check_name(&case.name) {
            leave(&error.to_string());
        } else if case.answer.is_none() && needs_answers {
            leave("an input without an answer, and there is no checker");
        } else {
            match store.put(&mut additions, &case.name, &case.input, case.answer.as_deref())? {
                Stored::New => imported.taken.push(case.name),
                Stored::Same => imported.already_there += 1,
                Stored::Conflict => leave("a case of that name exists with other content"),
            }
        }
    }
    additions.keep();
    Ok(imported)
}
