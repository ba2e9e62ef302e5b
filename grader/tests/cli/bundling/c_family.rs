//! The user's headers, in C and C++.

use predicates::prelude::*;
use predicates::str::contains;

use super::*;

/// The problem `sum`, with `library/` among the C++ compiler's folders.
fn with_headers(headers: &[(&str, &str)]) -> Space {
    let space = Space::with(SUM);
    space.write("grader.toml", "languages.cpp.flags = ['-Ilibrary']");
    for (name, text) in headers {
        space.write(&format!("library/{name}"), text);
    }
    space
}

fn printing(head: &str, three: &str) -> String {
    format!("#include <cstdio>\n{head}\nint main() {{ printf(\"%d\\n\", int({three})); }}\n")
}

const COPY: &str = "copy sum --solution mine/main.cpp";

/// What `copy` prints, which must be right with and without `ONLINE_JUDGE`, and when minified.
#[track_caller]
fn pasted_cpp(space: &Space, source: &str) -> String {
    space.write("mine/main.cpp", source);
    let text = stdout(&space.run(COPY).success().stderr(contains("warning").not()));
    space.run(&format!("{COPY} --minify")).success();
    prints_three(&text, "main.cpp", &["g++", "-std=c++20"]);
    text
}

#[test]
fn each_header_takes_effect_once_whether_by_pragma_or_by_guard() {
    if lacks("g++") {
        return;
    }
    let space = with_headers(&[
        (
            "once.hpp",
            "\u{feff}#pragma once\r\n#include \"guarded.hpp\"\r\nint once = 1; // unwanted",
        ),
        (
            "guarded.hpp",
            "// Copyright Someone\n#ifndef G\n#define G\n#include \"once.hpp\"\nint guarded = 1;\n#endif\n",
        ),
        ("again.inc", "// Old Mac.\r#define ONE \\ \r 1\r+ ONE"),
        ("cycle.hpp", "#if !defined(C)\n#define C\n#include <cycle.hpp>\nint cycle;\n#endif"),
    ]);
    let head = "#include <once.hpp>\n#include \"../library/once.hpp\"\n # include <guarded.hpp>\n\
                #include <cycle.hpp>\n\
                int two = 0\n#include <again.inc>\n#include <again.inc>\n;";
    let text = pasted_cpp(&space, &printing(head, "once * guarded + two"));
    assert_eq!(text.matches("int guarded").count(), 1, "{text}");
    assert!(text.contains("// Copyright Someone"), "{text}");
    assert_lean(&text);
}

#[test]
fn an_include_under_a_condition_is_pasted_if_some_judge_may_take_it() {
    if lacks("g++") {
        return;
    }
    let space = with_headers(&[
        ("one.hpp", "#pragma once\nint one = 1;"),
        ("two.hpp", "#pragma once\nint two = 2;"),
        ("debug.hpp", "int unwanted;"),
        ("windows.hpp", "int on_windows;"),
    ]);
    let head = "#ifdef LOCAL\n#include <debug.hpp>\n#endif\n\
                #ifdef _WIN32\n#include <windows.hpp>\n#endif\n\
                #ifndef ONLINE_JUDGE\n#include <one.hpp>\n#endif\n#include <one.hpp>\n\
                #if __has_include(<two.hpp>)\n#include <two.hpp>\n#endif\n\
                /*\n#include <debug.hpp>\n*/ // \\\n#include <debug.hpp>\n\
                const char *text = R\"x(\n#include <debug.hpp>\n)x\";";
    let text = pasted_cpp(&space, &printing(head, "one + two"));
    assert!(text.contains("#ifdef _WIN32\nint on_windows;\n#endif"), "{text}");
    assert_lean(&text);
}

#[test]
fn of_a_library_that_is_included_whole_only_the_used_headers_are_pasted() {
    if lacks("g++") {
        return;
    }
    let space = with_headers(&[
        (
            "kit/all",
            "#include \"kit/a/part\"\n#include \"kit/b/part\"\n#include \"kit/spare\"\n#include \"kit/ops\"",
        ),
        ("kit/a/part", "#include \"detail.hpp\"\nnamespace kit { struct A { int n = one(); }; }"),
        ("kit/a/detail.hpp", "#pragma once\nconstexpr int one() { return 1'000 / 0x3e8; }"),
        (
            "kit/b/part",
            "#include \"detail.hpp\"\nnamespace kit { template <class T> T b() { return two; } }",
        ),
        ("kit/b/detail.hpp", "#pragma once\n#define two \\\n  (0xe - 12) /* unwanted */"),
        (
            "kit/spare",
            "#include <utility>\n#include <ext/numeric>\nnamespace spare { template <class T = int> struct Unwanted {}; }",
        ),
        ("kit/ops", "#pragma GCC optimize(\"O2\")\nint operator-(kit::A a) { return - -a.n; }"),
        ("kit/LICENSE", "Some Licence\n\nCopyright (c) 2020 The Authors"),
    ]);
    let head = "#include <kit/all>\nusing namespace kit;\nusing namespace spare;";
    let text = pasted_cpp(&space, &printing(head, "std::pair(-A() + b<int>(), 0).first"));
    for kept in ["#include <ext/numeric>", "#pragma GCC optimize", "2020 The Authors"] {
        assert!(text.contains(kept), "{text}");
    }
    assert_lean(&text);
}

#[test]
fn a_target_pragma_keeps_its_place_before_the_headers() {
    if lacks("g++") || !cfg!(target_arch = "x86_64") {
        return;
    }
    let header = "#pragma GCC target(\"popcnt\")\n#include <nmmintrin.h>\n\
                  int bits(int x) { return _mm_popcnt_u32(x); }";
    pasted_cpp(&with_headers(&[("bits.hpp", header)]), &printing("#include <bits.hpp>", "bits(7)"));
}

#[test]
fn c_takes_headers_from_the_environment_but_never_the_judges() {
    if lacks("gcc") {
        return;
    }
    let space = with_headers(&[("one.h", "static int one(void) { return 1; }")]);
    space.write(SETTINGS, "extra_sources = ['two.c']");
    space.write("problems/sum/task.h", "int two(void);");
    space.write("problems/sum/two.c", "int two(void) { return 2; }");
    let source = b"#include <stdio.h>\n#include <one.h>\n#include \"task.h\" // \xc4\xe3\n\
                   int main(void) { printf(\"%d\\n\", one() + two()); }";
    let mut command = space.write("mine/main.c", source).command("copy sum --solution mine/main.c");
    let run = command.env("C_INCLUDE_PATH", space.path("library")).assert().success();
    let text = &run.get_output().stdout;
    assert!(text.ends_with(&source[36..]));
    assert!(text.starts_with(b"#include <stdio.h>\nstatic int one(void)"));
}

#[test]
fn a_header_that_cannot_be_followed_is_refused_and_an_error_names_the_header() {
    if lacks("g++") {
        return;
    }
    let check = "#include <cassert>\n\n// Fails.\nint three() { assert(false); }";
    let space = with_headers(&[("three.hpp", "int three() { return 3; }"), ("check.hpp", check)]);
    space.write("mine/main.cpp", printing("#define NAME <three.hpp>\n#include NAME", "three()"));
    space.run(COPY).code(1).stdout("").stderr(contains("three.hpp"));

    space.write("mine/main.cpp", printing("#include <check.hpp>", "three()"));
    space.run(COPY).code(1).stderr(contains("library/check.hpp:4").and(contains("target/").not()));
}

#[test]
fn what_only_the_authors_machine_defines_or_has_is_not_counted_on() {
    if lacks("g++") {
        return;
    }
    let space = with_headers(&[("fast.hpp", "int n = 3;"), ("debug.hpp", "int unwanted;")]);
    space.write("grader.toml", "languages.cpp.flags = ['-Ilibrary', '-DLOCAL']");
    let head = "#ifndef LOCAL\n#include <fast.hpp>\n#else\nint n = 4;\n#endif\n\
                #if __has_include(<debug.hpp>)\n#include <debug.hpp>\n#endif";
    let text = pasted_cpp(&space, &printing(head, "n"));
    assert!(text.contains("__has_include(<debug.hpp>)"), "{text}");
    assert_lean(&text);
}

#[test]
fn a_header_that_acts_before_main_is_kept() {
    if lacks("g++") {
        return;
    }
    let space = with_headers(&[
        ("one.hpp", "struct One { static inline int done = ++n; };"),
        ("two.hpp", "[[gnu::constructor]] static void two() { n += 2; }"),
    ]);
    pasted_cpp(&space, &printing("int n;\n#include <one.hpp>\n#include <two.hpp>", "n"));
}

#[test]
fn a_guard_may_follow_an_include_and_may_be_undefined_but_must_be_there() {
    if lacks("g++") {
        return;
    }
    let guarded = |name, other| {
        format!("#include <cstdio>\n#ifndef {name}\n#define {name} 1\n#include <{other}>\n#endif")
    };
    let space = with_headers(&[("x", &guarded("X", "y")), ("y", &guarded("Y", "x"))]);
    pasted_cpp(&space, &printing("#include <x>\n#undef Y\n#include <y>", "X + Y + 1"));

    space.write("library/x", "#if __INCLUDE_LEVEL__ < 3\n#include <x>\n#endif");
    space.write("mine/main.cpp", printing("#include <x>", "3"));
    space.run(COPY).code(2).stdout("").stderr(contains("library/x includes itself"));
}
