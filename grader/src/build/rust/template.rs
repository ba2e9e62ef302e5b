//! What a new Rust file holds.

use crate::build::Streams;
use crate::model::Role;

/// Works from the bottom of the file up, so that no name is taken for a piece of the template.
pub fn solution(streams: Streams) -> String {
    let Streams::Files { input, output } = streams else {
        return include_str!("../../../templates/interactive.rs").to_owned();
    };
    let mut source = include_str!("../../../templates/solution.rs").to_owned();
    if let Some(name) = output {
        let file = format!("std::fs::File::create({name:?}).unwrap()");
        source = source.replacen("io::stdout().lock()", &file, 1);
    }
    if let Some(name) = input {
        let file = format!("std::fs::File::open({name:?}).unwrap()");
        source = source.replacen("io::stdin()", &file, 1);
    }
    source
}

pub fn helper_template(role: Role) -> &'static str {
    match role {
        Role::Checker => include_str!("../../../templates/checker.rs"),
        Role::Interactor => include_str!("../../../templates/interactor.rs"),
        Role::Reference => include_str!("../../../templates/reference.rs"),
        Role::Generator => include_str!("../../../templates/generator.rs"),
        Role::Validator => include_str!("../../../templates/validator.rs"),
    }
}
