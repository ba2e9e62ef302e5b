//! Paths, visibility and crates' names mean in the one file what they meant before.

use super::*;

#[test]
fn a_librarys_paths_to_itself_are_followed_but_not_inside_strings() {
    let space = with_library(
        r##"
        pub mod a {
            pub(crate) fn one() -> usize { 1 }
            pub mod b {
                pub(in crate::a) fn zero() -> usize { ::std::cmp::min(0, super::one()) }
                pub(super) fn unwanted() {}
            }
            pub fn text() -> usize {
                use crate::{a::b::{self as inner}, a::one};
                assert_eq!("crate::a // b", concat!("crate", ":", ":a /", r#"/ b"#));
                inner::zero() + one() + usize::from('"' == '/')
            }
        }
        pub fn three() -> usize { assert_eq!(crate::a::one(), 1); 2 * self::a::one() + a::text() }
        "##,
    );
    let nested = "mod mine { pub fn three() -> usize { ::lib::three().min(lib::three()) } }";
    assert_lean(&pasted(&space, &solution(nested, "mine::three().min(::lib::three())")));
}

#[test]
fn what_a_library_hides_stays_hidden_from_the_solution() {
    let space = with_library(
        "pub struct Number;
         impl Number { pub(crate) fn value(&self) -> u8 { 9 } pub fn own(&self) -> u8 { self.value() } }",
    );
    let items = "trait Value { fn value(&self) -> u8 { 3 } } impl Value for lib::Number {}";
    pasted(&space, &solution(items, "lib::Number.value().min(lib::Number.own())"));
}

#[test]
fn re_exports_and_globs_are_followed() {
    let space = with_library(
        "mod deep { pub mod er { pub fn one() -> u8 { 1 } pub fn unwanted() {} } pub use self::er::*; }
         mod colours { pub enum Colour { Red = 2 } pub use Colour::*; pub struct Unwanted; }
         pub use deep::{one as unit, unwanted};
         pub mod prelude {
             pub use crate::colours::*;
             pub use crate::cycle::*;
             pub use std::collections::*;
         }
         pub mod cycle { pub use crate::prelude::*; pub use super::unit; }",
    );
    let three = "unit() + Red as u8 + BTreeSet::<u8>::new().len() as u8";
    assert_lean(&pasted(&space, &solution("use lib::prelude::*;", three)));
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
fn a_crate_gives_way_to_a_module_or_an_import_of_its_name() {
    let space = with_library("pub mod lib { pub fn two() -> u8 { io::one() + 1 } }");
    add_crate(&space, "io", "", "pub fn one() -> u8 { 1 }");
    let manifest = space.read("lib/Cargo.toml") + "dependencies.io.path = '../io'";
    space.write("lib/Cargo.toml", manifest);
    let items = "use std::io;\nuse ::lib::lib;";
    pasted(
        &space,
        &solution(items, "lib::two() + u8::from(io::read_to_string(io::empty()).is_ok())"),
    );
}

#[test]
fn libraries_of_other_editions_are_respelled() {
    let space = with_library("");
    add_crate(
        &space,
        "lib",
        "package.edition = '2015'",
        "mod a { pub fn one() -> Result<u8, ()> { Ok(1) } }
         pub mod b {
             use a::one;
             use std::cmp;
             pub fn three() -> Result<u8, ()> {
                 let (async, gen) = (try!(one()), try!(::a::one()));
                 Ok(match cmp::max(async, gen) { 0...1 => 3, _ => 0 })
             }
         }",
    );
    pasted(&space, &solution("", "lib::b::three().unwrap()"));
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
