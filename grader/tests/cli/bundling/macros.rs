//! Each macro call finds the macro that it found before.

use super::*;

const LIBRARY: &str = "
    mod hidden {
        #[macro_export]
        macro_rules! one { () => { $crate::numbers::one() }; }
        #[macro_export(local_inner_macros)]
        macro_rules! two { () => { one!() + later!() }; }
        pub fn by_order() -> u8 { one!() }
    }
    #[macro_export]
    macro_rules! later { () => {{ use $crate::numbers::{one as unit}; unit() }}; }
    #[macro_export]
    macro_rules! unwanted { () => { $crate::numbers::unwanted() }; }
    #[macro_export]
    macro_rules! call { ($name:ident) => { $crate::open::$name() }; }
    pub mod open { pub fn zero() -> u8 { 0 } }
    pub mod numbers { pub fn one() -> u8 { 1 } pub fn unwanted() {} }
    pub mod prelude { pub use crate::{one, two}; }
    pub use hidden::by_order as one;";

#[test]
fn an_exported_macro_is_called_by_path_by_use_or_through_a_glob() {
    let space = with_library(LIBRARY);
    let items = "use lib::one;\nmod mine { use lib::prelude::*; pub fn two() -> u8 { two!() } }";
    let three = "one!() * one() + mine::two() + lib::call!(zero)";
    assert_lean(&pasted(&space, &solution(items, three)));
}

#[test]
fn macro_use_gives_a_crates_macros_to_every_module() {
    let space = with_library(LIBRARY);
    let items = "#[macro_use]\nextern crate lib;\nmod mine { pub fn two() -> u8 { two!() } }";
    let text = pasted(&space, &solution(items, "one!() + mine::two()"));
    assert!(text.contains("one!() + mine::two()"), "{text}");
    assert_lean(&text);
}

#[test]
fn macros_of_one_name_stay_apart_across_crates_and_by_their_order() {
    let space = with_library("");
    add_crate(&space, "other", "", "#[macro_export] macro_rules! value { () => { 0 }; }");
    add_crate(
        &space,
        "lib",
        "dependencies.other.path = '../other'",
        "#[macro_use] extern crate other;
         mod first { pub fn zero() -> u8 { value!() } }
         #[macro_use] mod kit { macro_rules! value { () => { crate::unit() }; } }
         mod second { pub fn one() -> u8 { value!() } }
         mod by_path { macro_rules! ten { () => { 10 }; } pub(crate) use ten; }
         #[macro_export] macro_rules! value { () => { 2 }; }
         fn unit() -> u8 { by_path::ten!() / 10 }
         pub fn digits() -> [u8; 3] { [first::zero(), second::one(), value!()] }",
    );
    let items = "macro_rules! value { () => { 1 }; }";
    let three = "if lib::digits() == [0, 1, 2] { value!() + lib::value!() } else { 0 }";
    pasted(&space, &solution(items, three));
}

#[test]
fn what_a_macro_defines_or_implements_is_pasted_when_it_is_used() {
    let space = with_library(
        "pub trait Size { fn size(&self) -> u8; }
         macro_rules! unit { ($name:ident) => {
             pub struct $name;
             impl From<$name> for Option<Box<dyn Size>> { fn from(_: $name) -> Self { None } }
         }; }
         impl Size for Unwanted { fn size(&self) -> u8 { 0 } }
         unit!(Point);
         unit!(Unwanted);
         mod sizes {
             macro_rules! size { ($($t:ty = $n:expr),*) => {
                 $(impl crate::Size for $t { fn size(&self) -> u8 { $n } })*
             }; }
             size!(u8 = 1, crate::Point = 2);
         }
         thread_local!(pub static ZERO: u8 = 0);",
    );
    let three = "0u8.size() + lib::Point.size() + lib::ZERO.with(|zero| *zero)";
    assert_lean(&pasted(&space, &solution("use lib::Size;", three)));
}
