#[test]
fn a_crate_that_only_an_unused_import_or_a_condition_names_gets_no_warning() {
    let space = with_registry(
        "use theirs::Thrice;
         pub struct Three;
         fn never_called() { impl Three { pub const N: u8 = 3; } }",
    );
    space.write(MAIN, solution("#[cfg(debug_assertions)] use theirs::three;", "lib::Three::N"));
    let run = space.run("copy sum").success().stderr(contains("warning").not());
    prints_three(&stdout(&run), "main.rs", &["rustc", "--edition=2021", "-O"]);
}
