//! What manifests and flags say about a crate still holds in the one file.

use predicates::prelude::*;
use predicates::str::contains;

use super::*;

#[test]
fn what_changes_its_meaning_with_the_edition_is_pointed_out() {
    let borrows = "pub fn three() -> u8 {\nlet cell = std::cell::RefCell::new(Some(3));\n\
                   if let Some(n) = *cell.borrow() { return n } else { }\n0 }";
    let iterates = "pub fn three() -> usize {\nlet n =\n[1, 2, 3].into_iter().count(); n }";
    for (edition, library, words) in [
        (
            2024,
            borrows,
            "line 3 is written for edition 2024; in the solution's 2021, this `if let`",
        ),
        (2018, iterates, "line 3 is written for edition 2018; in the solution's 2021, an array's"),
    ] {
        let space = with_library("");
        space.write(MAIN, solution("", "lib::three()"));
        add_crate(&space, "lib", &format!("package.edition = '{edition}'"), library);
        space.run("copy sum").success().stderr(contains(words));
        add_crate(&space, "lib", "", library);
        space.run("copy sum").success().stderr(contains("is written for").not());
    }
}

#[test]
fn a_name_that_the_users_flags_define_is_not_defined_on_a_judge() {
    let space = Space::with(r#"println!("{}", a + b + i64::from(cfg!(not(local))));"#);
    space.write("grader.toml", "languages.rust.flags = ['--cfg', 'local']").expect("AC", "");
    space.run("copy sum").code(1).stdout("").stderr(contains("got 4"));
}

#[test]
fn a_crate_that_the_manifest_renames_is_found_under_the_judges_name() {
    let space = Space::with(SUM);
    add_crate(&space, "proconio", "package.version = '0.5.0'", "pub const N: u8 = 3;");
    publish(&space, &["proconio"]);
    space.write(MANIFEST, "dependencies.io = { package = 'proconio', version = '0.5' }");
    space.write(MAIN, solution("use io::N;", "N"));
    space.run("copy sum").success().stdout(contains("extern crate proconio as io;"));
}

#[test]
fn a_crate_is_found_under_any_of_its_names() {
    let space = with_library("");
    space.write(
        MANIFEST,
        "[dependencies]\nshort = { path = '../../long-name', package = 'long-name' }\n\
         tools-rs.path = '../../tools-rs'\nlib.path = '../../lib'",
    );
    add_crate(&space, "long-name", "", "pub fn one() -> u8 { 1 }");
    add_crate(&space, "tools-rs", "lib.name = 'tools'", "pub fn one() -> u8 { 1 }");
    add_crate(
        &space,
        "lib",
        "dependencies.long-name.path = '../long-name'",
        "extern crate long_name as other; extern crate self as me;
         pub mod m { pub fn one() -> u8 { other::one() * me::unit() } }
         fn unit() -> u8 { 1 }",
    );
    let items = "extern crate tools;\nextern crate lib as y;\nuse short::{self};\n\
                 mod mine { pub fn one() -> u8 { y::m::one() } }";
    let text = pasted(&space, &solution(items, "short::one() + tools::one() + mine::one()"));
    assert_eq!(text.matches("pub fn one() -> u8 { 1 }").count(), 2, "{text}");
}

#[test]
fn a_library_that_needs_its_own_edition_is_graded_in_it_and_that_is_said() {
    let space = with_library("");
    let library =
        "pub fn three(x: Option<u8>) -> u8 { if let Some(x) = x && x > 0 { x } else { 0 } }";
    add_crate(&space, "lib", "package.edition = '2024'", library);
    let run = space.write(MAIN, solution("", "lib::three(Some(3))")).run("copy sum").success();
    prints_three(&stdout(&run), "main.rs", &["rustc", "--edition=2024"]);
    run.stderr(predicates::str::contains("does not compile in edition 2021"));
}

#[test]
fn features_and_tests_are_decided_and_other_conditions_are_left_to_the_judge() {
    let space = with_library("");
    space.write(MANIFEST, "dependencies.lib = { path = '../../lib', features = ['on'] }");
    add_crate(
        &space,
        "lib",
        "[features]\non = []\noff = []",
        r#"#![cfg_attr(not(feature = "off"), no_std)]
        #![deny(missing_docs)]
        //! Unwanted.
        extern crate alloc;
        #[cfg(feature = "off")] mod unwanted_and_missing;
        #[cfg(test)] mod tests { #[test] fn unwanted() {} }
        mod whole { #![cfg(test)] impl Drop for super::Pair { fn drop(&mut self) { unwanted() } } }
        /** Unwanted. */
        #[cfg_attr(feature = "on", derive(Clone, Default))]
        pub struct Pair { #[cfg(feature = "off")] absent: Missing, items: alloc::vec::Vec<u8> }
        #[cfg(all(feature = "on", ONLINE_JUDGE))] fn one() -> usize { 1 }
        #[cfg(not(all(feature = "on", ONLINE_JUDGE)))] fn one() -> usize { elsewhere::ONE }
        mod elsewhere { pub const ONE: usize = 1; }
        /// Unwanted.
        pub fn three() -> usize {
            #[cfg(feature = "off")] let unwanted = 0;
            let on = usize::from(cfg!(feature = "on")) + usize::from(!cfg!(test));
            Pair::default().clone().items.len() + on + one()
        }"#,
    );
    assert_lean(&pasted(&space, &solution("", "lib::three()")));
}
