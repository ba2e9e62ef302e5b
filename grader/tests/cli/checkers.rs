//! A problem's own checker, in both protocols.

use crate::fixture::*;

const CHECKER: &str = "problems/sum/checker.rs";

#[test]
fn a_testlib_checker_gets_clean_files_and_an_empty_one_for_no_answer() {
    let space = Space::with(SUM);
    space.write(CHECKER, helper("eprint!(\"{:?}\", [file(1), file(2), file(3)]); exit(1);"));
    space.case("1", "1 2\r\n", "\u{feff}x").expect("WA", r#"["1 2\n", "3\n", "x\n"]"#);
    space.remove("testdata/sum/1.out").expect("WA", r#"["1 2\n", "3\n", ""]"#);
}

#[test]
fn a_kattis_checker_gets_the_output_on_stdin_and_a_folder_for_its_message() {
    let space = Space::with(SUM);
    let body = r#"let said = format!("{:?}", [file(1), file(2), read_to_string(stdin()).unwrap()]);
        std::fs::write(args[3].clone() + "judgemessage.txt", said).unwrap(); exit(43);"#;
    space.write(CHECKER, helper(body)).write(SETTINGS, "protocol = 'kattis'");
    space.case("1", "1 2", "x").expect("WA", r#"["1 2\n", "x\n", "3\n"]"#);
}

#[test]
fn only_the_protocols_exit_codes_are_verdicts() {
    let space = Space::with(SUM);
    space.write(CHECKER, helper("exit(file(2).trim().parse().unwrap());"));
    for (code, testlib, kattis) in [
        (0, "AC", "FAIL"),
        (1, "WA", "FAIL"),
        (2, "WA", "FAIL"),
        (3, "FAIL", "FAIL"),
        (7, "FAIL", "FAIL"),
        (42, "FAIL", "AC"),
        (43, "FAIL", "WA"),
    ] {
        space.case("1", format!("{code} 0"), code.to_string());
        space.write(SETTINGS, "").expect(testlib, "");
        space.write(SETTINGS, "protocol = 'kattis'").expect(kattis, "");
    }
}

#[test]
fn a_checker_that_breaks_is_fail() {
    for (body, words) in [
        ("panic!(\"oh\");", "the checker problems/sum/checker.rs panicked at"),
        ("std::process::abort();", "SIGABRT"),
        ("nonsense", "checker.rs does not compile"),
    ] {
        Space::with(SUM).write(CHECKER, helper(body)).expect("FAIL", words);
    }
    Space::with(SUM)
        .write(CHECKER, "")
        .write("problems/sum/checker.py", "")
        .expect("FAIL", "keep one");
}

#[test]
fn a_checker_that_hangs_is_fail() {
    let space = Space::with(SUM);
    space.write(SETTINGS, "helper_time_limit_ms = 200").write(CHECKER, helper("loop {}"));
    space.expect("FAIL", "checker.rs used more than 200 ms");
}

#[test]
fn a_python_checkers_exception_is_fail_and_its_exit_1_is_wa() {
    if lacks("python3") {
        return;
    }
    let space = Space::with(SUM);
    space.write("problems/sum/shared.py", "GOAL = 6");
    let checker = "import sys, shared\nif __name__ == '__main__':\n  \
                   if shared.GOAL / int(open(sys.argv[2]).read()) != 2: sys.exit('not half')";
    space.write("problems/sum/checker.py", checker).expect("AC", "");
    space.case("1", "1 1", "").expect("WA", "not half");
    space.case("1", "0 0", "").expect("FAIL", "ZeroDivisionError");
    for (body, verdict) in [("1 / 0", "FAIL"), ("sys.exit(1)", "FAIL"), ("sys.exit(0)", "AC")] {
        let threaded =
            format!("import sys, threading\nthreading.Thread(target=lambda: {body}).start()");
        space.write("problems/sum/checker.py", threaded).expect(verdict, "");
    }
}

#[test]
fn a_c_family_checker_follows_the_header_beside_it() {
    for (tool, file) in [("g++", "checker.cpp"), ("gcc", "checker.c")] {
        if !lacks(tool) {
            let space = Space::with(SUM);
            space.write(
                &format!("problems/sum/{file}"),
                "#include <testlib.h>\nint main() { return CODE; }",
            );
            space.write("problems/sum/testlib.h", "#define CODE 0").expect("AC", "");
            space.write("problems/sum/testlib.h", "#define CODE 1").expect("WA", "gives no reason");
        }
    }
}
