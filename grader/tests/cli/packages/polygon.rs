//! Polygon packages.

use super::*;

const CHECKER: &str = "import sys\nout, ans = (open(f).read().split() for f in sys.argv[2:4])\n\
                       sys.exit(out != ans)";

/// A standard package: no answers, and only the first input. `groups` follows its three tests.
fn standard_package(tests: [&str; 3], groups: &str, assets: &str) -> Space {
    let [first, second, third] = tests;
    let xml = format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<problem><names><name language="russian" value="Сумма"/><name language="english" value="A &amp; B"/></names>
<judging input-file="" output-file=""><testset name="tests">
<time-limit>1500</time-limit><memory-limit>134217728</memory-limit><test-count>3</test-count>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test method="manual" {first}/><test cmd="gen 3 4" {second}/><test cmd="gen 30 4" from-file="7" {third}/></tests>
<groups>{groups}</groups></testset></judging>
<files><executables><executable><source path="files/gen.py" type="python.3"/></executable></executables></files>
<assets>{assets}<checker><source path="files/check.py" type="python.3"/></checker><solutions>
<solution tag="wrong-answer"><source path="solutions/small.py" type="python.3"/></solution>
<solution tag="time-limit-exceeded-or-accepted"><source path="solutions/main.py" type="python.3"/></solution>
<solution tag="do-not-run"><source path="solutions/none.py"/></solution>
<solution tag="main"><source path="solutions/main.py" type="python.3"/></solution>
</solutions></assets></problem>"#
    );
    let generator =
        "import sys\nprint(*sys.argv[1:], file=open('7', 'w') if sys.argv[1] == '30' else None)";
    with_package(&[
        ("problem.xml", &xml.replace('\n', "\r\n")),
        ("tests/01", "1 2\r\n"),
        ("files/gen.py", generator),
        ("files/check.py", CHECKER),
        ("solutions/main.py", ADD),
        ("solutions/small.py", ADD_SMALL),
        ("statements/english/example.01", "9 9\n"),
        ("statements/english/example.01.a", "18\n"),
    ])
}

#[test]
fn a_standard_package_gets_its_inputs_and_answers_made_and_no_example_as_a_test() {
    if lacks("python3") {
        return;
    }
    let space = standard_package([""; 3], "", "");
    let report = import(&space);
    assert!(
        report.contains("3; 2 inputs generated; 3 answers made by accepted/main.py"),
        "{report}"
    );
    assert!(report.contains("A & B") && report.contains("1500 ms, 128 MiB"), "{report}");
    let answers = ["01", "02", "03"].map(|case| space.read(&format!("testdata/sum/{case}.out")));
    assert_eq!(answers, ["3\n", "7\n", "34\n"]);
    let verified =
        contains("wrong_answer/small.py gets WA on 03").and(contains("tle-or-ac/main.py gets AC"));
    space.run("verify sum").success().stdout(verified);
}

#[test]
fn without_running_it_names_what_is_missing_and_judges_nothing() {
    let space = standard_package([""; 3], "", "");
    let missing = contains("missing: 2 inputs").and(contains("missing: 3 answers"));
    space.run("import sum ../pack --no-run").success().stdout(missing);
    space.write(MAIN, program(SUM)).expect("FAIL", "2 inputs that the package generates");
}

#[test]
fn a_generator_or_a_main_solution_that_fails_leaves_nothing() {
    if lacks("python3") {
        return;
    }
    for (file, words) in
        [("files/gen.py", "the generator gen.py 3"), ("solutions/main.py", "makes no answer")]
    {
        let space = standard_package([""; 3], "", "");
        add_files(&space, &[(file, "1 / 0")]);
        is_refused(&space, words);
    }
}

#[test]
fn points_follow_each_groups_policy_and_dependencies() {
    if lacks("python3") {
        return;
    }
    let tests =
        [r#"group="a" points="10""#, r#"group="b" points="20""#, r#"group="b" points="70""#];
    let needs_a = r#"<dependencies><dependency group="a"/></dependencies>"#;
    let fails_first = "a, b = map(int, input().split())\nprint(a + b if a > 1 else 0)\n";
    for (policy, needs, program, score) in [
        ("each-test", "", ADD_SMALL, 30.0),
        ("complete-group", "", ADD_SMALL, 10.0),
        ("each-test", "", fails_first, 90.0),
        ("each-test", needs_a, fails_first, 0.0),
    ] {
        let groups =
            format!(r#"<group name="a"/><group name="b" points-policy="{policy}">{needs}</group>"#);
        let space = standard_package(tests, &groups, "");
        import(&space);
        assert_eq!(graded(&space, program, 1)["score"].as_f64(), Some(score), "{groups}");
    }
}

#[test]
fn an_interactive_problems_answer_is_what_the_interactor_writes() {
    if lacks("python3") {
        return;
    }
    let space =
        standard_package([""; 3], "", r#"<interactor><source path="files/talk.py"/></interactor>"#);
    let interactor = "import sys\nprint(open(sys.argv[1]).read(), flush=True)\n\
                      print('heard', input(), file=open(sys.argv[2], 'w'))";
    add_files(&space, &[("files/talk.py", interactor)]);
    import(&space);
    assert_eq!(space.read("testdata/sum/02.out"), "heard 7\n");
    space.run("verify sum").success().stdout(contains("small.py gets WA on 03"));
}

#[test]
fn a_checker_that_asks_is_told_its_tests_group_and_may_give_points() {
    if lacks("python3") {
        return;
    }
    let checker = "import sys\nassert sys.argv[4:7] == ['--testset', 'tests', '--group']\n\
                   print('points', {'a': 10, 'b': 5}[sys.argv[7]], file=sys.stderr)\nsys.exit(7)";
    let tests =
        [r#"group="a" points="10""#, r#"group="b" points="20""#, r#"group="b" points="20""#];
    let space = standard_package(tests, "", "");
    add_files(&space, &[("files/check.py", checker)]);
    import(&space);
    assert_eq!(graded(&space, ADD, 1)["score"], 20);

    is_refused(&standard_package([""; 3], "", "<scorer/>"), "the unknown element <scorer>");
    let older =
        standard_package([""; 3], "", r#"<validator><source path="files/gen.py"/></validator>"#);
    import(&older);
    assert!(older.path("problems/sum/validator.py").exists());
}
