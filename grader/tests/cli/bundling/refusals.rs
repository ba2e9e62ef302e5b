//! What cannot be pasted is refused by name, and a failure names the user's own file.

use predicates::prelude::*;
use predicates::str::contains;

use super::*;

#[test]
fn a_procedural_macro_is_refused_if_it_is_used() {
    let space = with_library("");
    let derive = "use proc_macro::TokenStream;
                  #[proc_macro] pub fn three(_: TokenStream) -> TokenStream { \"3\".parse().unwrap() }";
    add_crate(&space, "magic", "lib.proc-macro = true", derive);
    let library = "pub use magic::*;\npub fn plain() -> u8 { 3 }";
    add_crate(&space, "lib", "dependencies.magic.path = '../magic'", library);

    space.write(MAIN, solution("use lib::*;", "plain()")).run("copy sum").success();
    for source in [solution("", "lib::three!()"), solution("use lib::*;", "three!()")] {
        let run = space.write(MAIN, source).run("copy sum").code(2).stdout("");
        run.stderr(contains("main.rs line 2 uses magic, and a procedural macro cannot be pasted"));
    }
}

#[test]
fn a_build_script_and_a_variable_of_this_machine_are_refused() {
    let space = with_library("pub const N: usize = 3;\npub const PATH: &str = env!(\"PATH\");");
    space.write(MAIN, solution("", "lib::N.min(lib::PATH.len())"));
    let run = space.run("copy sum").code(2).stdout("");
    run.stderr(contains("lib/src/lib.rs line 2: env!(\"PATH\") reads a variable"));

    space.write(MAIN, solution("", "lib::N")).write("lib/build.rs", "fn main() {}");
    space.run("copy sum").code(2).stdout("").stderr(contains("lib has a build script"));
}

#[test]
fn a_python_module_of_the_users_is_refused() {
    if lacks("python3") {
        return;
    }
    let space = Space::with(SUM);
    space.write("mine/tools.py", "THREE = 3");
    space.write("mine/main.py", "import sys\ndef unused():\n    from tools import THREE\nprint(3)");
    let run = space.run("copy sum --solution mine/main.py").code(2).stdout("");
    run.stderr(contains("mine/main.py line 3 imports mine/tools.py"));

    let optional = "try:\n    import tools\nexcept ImportError:\n    pass\nprint(3)";
    let run = space.write("mine/main.py", optional).run("copy sum --solution mine/main.py");
    run.success().stdout(optional);
}

#[test]
fn a_panic_or_an_error_names_the_users_own_file_and_line() {
    let space = with_library("mod deep;\npub use deep::*;");
    let library = "// One.\n\n/// Three.\npub fn three() -> u8 {\n    None::<u8>.unwrap()\n}";
    space.write("lib/src/deep.rs", library).write(MAIN, solution("", "lib::three()"));
    for command in ["copy sum", "copy sum --minify"] {
        let run = space.run(command).code(1).stdout("");
        run.stderr(contains("panicked at lib/src/deep.rs:5:16").and(contains("target/").not()));
    }
    for mistake in ["missing()", "(\""] {
        space.write("lib/src/deep.rs", library.replace("None::<u8>.unwrap()", mistake));
        let run = space.run("copy sum").code(1).stdout("");
        run.stderr(contains("CE").and(contains("deep.rs:5:")).and(contains("target/").not()));
    }
}

#[test]
fn a_python_module_is_found_on_one_line_and_through_sys_path_but_a_standard_one_is_let_be() {
    if lacks("python3") {
        return;
    }
    let space = Space::empty();
    space.case("1", "", "3").write("solutions/queue.py", "").write("solutions/tools.py", "");
    let copy = |source: &str| space.write("solutions/sum.py", source).run("copy sum");
    copy("import queue\nprint(3)").success();
    copy("if True: print(3)\nelse: import tools").code(2).stderr(contains("solutions/tools.py"));
    let far = "import sys\nsys.path.append('/far')\nprint(3)\nif False:\n    import dsu";
    copy(far).code(2).stderr(contains("imports dsu through sys.path"));
}

#[test]
fn a_file_that_cannot_be_told_and_cargos_own_variables_are_refused() {
    let space = with_library(
        r#"macro_rules! table { ($file:literal) => { include!($file) }; }
        pub const N: u8 = table!("n.in");
        pub const M: u8 = 2 + option_env!("CARGO_PKG_NAME").is_some() as u8;"#,
    );
    space.write("lib/src/n.in", "3");
    for (name, words) in [("N", "include! cannot be found"), ("M", "option_env!(\"CARGO_PKG")] {
        let run = space.write(MAIN, solution("", &format!("lib::{name}"))).run("copy sum");
        run.code(2).stdout("").stderr(contains(words).and(contains("could not be checked")));
    }
}

#[test]
fn a_half_typed_item_is_a_compile_error() {
    let space = Space::with(SUM);
    for item in ["fn", "struct", "type", "trait", "impl", "use", "mod", "macro_rules; a!();"] {
        let run = space.write(MAIN, format!("fn main() {{}}\n{item}\n")).run("copy sum");
        run.code(1).stderr(contains("CE"));
    }
}
