//! Code that would compile in the one file, and mean something else there.

use predicates::prelude::*;
use predicates::str::contains;

use super::*;

#[test]
fn in_an_exported_macro_features_and_crate_and_other_macros_are_the_callers() {
    let space = with_library(
        r#"pub const N: u8 = 10;
        #[macro_export] macro_rules! step { () => { 10 }; }
        #[macro_export] macro_rules! total {
            () => { crate::N + step!() + cfg!(feature = "big") as u8 };
        }"#,
    );
    let manifest =
        "dependencies.lib.path = '../../lib'\nfeatures = { default = ['big'], big = [] }";
    space.write(MANIFEST, manifest);
    pasted(
        &space,
        &solution("const N: u8 = 1;\nmacro_rules! step { () => { 1 }; }", "lib::total!()"),
    );
}

#[test]
fn the_arms_of_cfg_select_are_decided_by_the_librarys_features() {
    let space = with_library("");
    let library = r#"macro_rules! cfg_select {
            ($key:ident $(= $value:literal)? $(($($inner:tt)*))? => $yes:expr, _ => $no:expr) => {
                if cfg!($key $(= $value)? $(($($inner)*))?) { $yes } else { $no }
            };
        }
        pub fn three() -> u8 { cfg_select! { feature = "big" => 3, _ => 4 } }"#;
    add_crate(&space, "lib", "features = { default = ['big'], big = [] }", library);
    pasted(&space, &solution("", "lib::three()"));
}

#[test]
fn a_drop_is_kept_wherever_it_is_written() {
    let drop = r#"impl Drop for TYPE { fn drop(&mut self) { print!("3") } }"#;
    let in_a_macro = format!(
        "macro_rules! kit {{ (new $t:ident) => {{ pub struct $t; }}; (flush $t:ident) => {{ {} }}; }}
         kit!(flush Out);",
        drop.replace("TYPE", "$t")
    );
    let in_a_function = format!("fn never() {{ {} }}", drop.replace("TYPE", "Out"));
    for code in [in_a_macro, in_a_function] {
        let space = with_library(&format!("pub struct Out;\n{code}"));
        pasted(&space, &solution("", "{ drop(lib::Out); \"\" }"));
    }
}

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
