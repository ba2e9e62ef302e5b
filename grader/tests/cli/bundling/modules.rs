//! Files, conditions and attributes.

use super::*;

#[test]
fn modules_and_included_files_are_found_where_rustc_finds_them() {
    let space = with_library(
        "pub mod a; pub mod b; #[path = \"../odd/place.rs\"] pub mod c; include!(\"items.in\");",
    );
    space.write("lib/src/a/mod.rs", "pub mod x; pub mod inline { pub mod y; }");
    space.write("lib/src/a/x.rs", "pub const N: usize = include!(\"sum.in\") * 0;");
    space.write("lib/src/a/sum.in", "1 + 1 // two");
    space.write("lib/src/a/inline/y.rs", "pub const TEXT: &str = include_str!(\"text\");");
    space.write("lib/src/a/inline/text", "\"\\\r\né");
    space.write("lib/src/b.rs", "pub mod z; #[path = \"beside.rs\"] pub mod w;");
    space.write("lib/src/b/z.rs", "pub const N: usize = 1;");
    space.write("lib/src/beside.rs", "pub const N: usize = 1;");
    space.write("lib/odd/place.rs", "pub mod child;");
    let bytes = "include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/bytes\"))";
    space.write("lib/odd/child.rs", format!("pub const BYTES: &[u8] = {bytes};"));
    space.write("lib/bytes", b"\xff\0\"");
    space.write("lib/src/items.in", "pub const N: usize = 1; pub fn unwanted() {}");

    let items = r#"use lib::*; fn check() -> usize {
        assert_eq!((a::inline::y::TEXT, c::child::BYTES), ("\"\\\r\né", &b"\xff\0\""[..])); 0 }"#;
    assert_lean(&pasted(&space, &solution(items, "check() + a::x::N + b::z::N + b::w::N + N")));
}

#[test]
fn the_solution_comes_first_as_it_was_written_and_its_modules_follow() {
    let space = Space::with(SUM);
    space.write("solutions/sum/src/kit.rs", "macro_rules! one { () => { 1 }; }");
    space.write(
        "shared/two.rs",
        "/// Unwanted.\npub fn two() -> u8 { one!() + crate::ONE } // unwanted",
    );
    let rest = solution("\r\n// Mine.\r\nconst  ONE: u8 = one!();", "two::two() + ONE");
    let source =
        format!("#[macro_use]\nmod kit;\n#[path = \"../../../shared/two.rs\"]\nmod two;{rest}");
    let text = pasted(&space, &source);
    assert!(text.find(&rest).is_some_and(|at| Some(at) < text.find("pub fn two")), "{text}");
    assert_lean(&text);
}

#[test]
fn a_module_stays_in_place_where_a_later_macro_would_change_its_meaning() {
    let space = Space::with(SUM);
    space.write("solutions/sum/src/early.rs", "pub const N: u8 = n!();");
    let items = "macro_rules! n { () => { 1 }; }\nmod early;\nmacro_rules! n { () => { 2 }; }";
    pasted(&space, &solution(items, "early::N + n!()"));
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

#[test]
fn code_that_a_feature_turns_off_needs_nothing() {
    let space = with_library("pub fn debug() {}");
    let local = "#[cfg(feature = \"local\")]";
    let three =
        format!("{{ {local} let _ = include_str!(\"main.rs\"); {local} lib::debug!(); 3 }}");
    let source = solution(&format!("{local} mod missing;"), &three);
    assert_eq!(pasted(&space, &source), source);
}

#[test]
fn a_library_saved_on_windows_keeps_the_values_of_its_strings() {
    let library = "\u{feff}//! é\npub const TEXT: &str = \"a\nb\"; // unwanted\n";
    let space = with_library(&library.replace('\n', "\r\n"));
    let source = "\u{feff}".to_owned() + &solution("", "lib::TEXT.len()").replace('\n', "\r\n");
    let text = pasted(&space, &source);
    assert!(text.starts_with(&source));
    assert_lean(&text);
}

#[test]
fn minifying_joins_no_tokens_that_must_stay_apart() {
    let space = with_library(
        "pub fn three<'a>(x: &'a f64) -> u8 {
             let range = 1. ..*x;
             let pair = ((1, 2), 0);
             let less = 0 < -*x as i8 || 4. / *x > 9. || true & &false;
             'outer: loop { break 'outer }
             (range.end - range.start) as u8 + pair.0 .0 + 1 .max(0) * 1. as u8 + less as u8
         }",
    );
    let text = pasted(&space, &solution("", "lib::three(&2.)"));
    let minified = stdout(&space.run("copy sum --minify").success());
    assert!(minified.contains("let range=1. ..*x;") && text.contains("let range = 1. ..*x;"));
}
