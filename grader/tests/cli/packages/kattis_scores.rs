//! Kattis packages: groups and scores.

use super::*;

/// A sample, the group `a` with one small case, and `b` with a large one and a link to `a`'s.
#[cfg(unix)]
fn scored_package(problem: &str, configs: &[(&str, &str)]) -> Space {
    let space = with_package(&[
        ("problem.yaml", &format!("type: scoring\nlimits: {{time_limit: 1}}\n{problem}")),
        ("data/sample/1.in", "1 2\n"),
        ("data/sample/1.ans", "3\n"),
        ("data/secret/a/small.in", "2 2\n"),
        ("data/secret/a/small.ans", "4\n"),
        ("data/secret/b/big.in", "20 2\n"),
        ("data/secret/b/big.ans", "22\n"),
    ]);
    link(&space, "data/secret/b/again.in", "../a/small.in");
    link(&space, "data/secret/b/again.ans", "../a/small.ans");
    add_files(&space, configs);
    space
}

const OLYMPIAD: [(&str, &str); 4] = [
    ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample"),
    ("data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted"),
    (
        "data/secret/a/testdata.yaml",
        "on_reject: break\naccept_score: 30\ngrader_flags: min\nrange: 0 30",
    ),
    (
        "data/secret/b/testdata.yaml",
        "on_reject: break\naccept_score: 70\ngrader_flags: min\nrange: 0 70",
    ),
];

const ADD_BIG: &str = "a, b = map(int, input().split())\nprint(a + b if a != 2 else 0)\n";

fn score(space: &Space, program: &str) -> (f64, f64) {
    let report = graded(space, program, 1);
    (report["score"].as_f64().unwrap(), report["max_score"].as_f64().unwrap())
}

#[cfg(unix)]
#[test]
fn a_linked_case_is_stored_once_and_counts_in_each_group_from_any_kind_of_download() {
    if lacks("python3") {
        return;
    }
    for source in ["../pack", "../p.tar.gz"] {
        let space = scored_package("", &OLYMPIAD);
        add_files(&space, &[("submissions/partially_accepted/small.py", ADD_SMALL)]);
        space.shell("tar czf ../p.tar.gz -C .. pack").success();
        space.run(&format!("import sum {source}")).success();
        assert_eq!(graded(&space, ADD, 0)["cases"].as_array().unwrap().len(), 3);
        assert_eq!(score(&space, ADD_BIG), (0.0, 100.0));
        space.run("verify sum").success().stdout(contains("small.py scores 30 of 100"));
    }
}

#[cfg(unix)]
#[test]
fn legacy_folders_add_up_as_their_flags_say() {
    if lacks("python3") {
        return;
    }
    let fails_sample = "a, b = map(int, input().split())\nprint(a + b if a > 1 else 0)\n";
    for (root, program, expected) in [
        ("on_reject: continue", ADD_SMALL, (3.0, 4.0)),
        ("on_reject: continue\ngrader_flags: ignore_sample", fails_sample, (3.0, 3.0)),
        ("on_reject: continue\naccept_score: 2.5", ADD_BIG, (5.0, 10.0)),
        ("on_reject: break", ADD_BIG, (1.0, 4.0)),
        ("grader_flags: ignore_sample", fails_sample, (0.0, 3.0)),
    ] {
        let space = scored_package("", &[("data/testdata.yaml", root)]);
        import(&space);
        assert_eq!(score(&space, program), expected, "{root}");
    }
}

#[cfg(unix)]
#[test]
fn a_validators_score_counts_up_to_the_range_and_an_accepted_solution_may_fall_short() {
    if lacks("python3") {
        return;
    }
    let space = scored_package("validation: custom score", &OLYMPIAD);
    let validator = "import sys\nif sys.stdin.read() != open(sys.argv[2]).read(): sys.exit(43)\n\
                     open(sys.argv[3] + 'score.txt', 'w').write('15')\nsys.exit(42)";
    let sample = ("data/sample/testdata.yaml", "range: 0 0");
    add_files(
        &space,
        &[("output_validators/v.py", validator), ("submissions/accepted/a.py", ADD), sample],
    );
    import(&space);
    assert_eq!(score(&space, ADD), (30.0, 100.0));
    space
        .run("verify sum")
        .stdout(contains("accepted/a.py scores 30 of 100").and(contains("should").not()));
}

#[cfg(unix)]
#[test]
fn a_case_without_a_score_file_earns_the_accept_score() {
    if lacks("python3") {
        return;
    }
    let space = scored_package("validation: custom score", &OLYMPIAD);
    let b = ("data/secret/b/testdata.yaml", "accept_score: 7\ngrader_flags: min\nrange: 0 70");
    let sample = ("data/sample/testdata.yaml", "range: 0 0");
    add_files(&space, &[("output_validators/v.py", "exit(42)"), b, sample]);
    import(&space);
    assert_eq!(score(&space, ADD), (37.0, 100.0));
}

#[cfg(unix)]
#[test]
fn a_sample_with_a_multiplier_is_passed() {
    if lacks("python3") {
        return;
    }
    let files = [
        ("data/secret/test_group.yaml", "require_pass: sample\nscore_aggregation: min"),
        ("output_validator/v.py", "open('score_multiplier.txt', 'w').write('0.5')\nexit(42)"),
    ];
    let space = scored_package("problem_format_version: 2025-09", &files);
    import(&space);
    assert_eq!(score(&space, ADD), (50.0, 100.0));
}

#[cfg(unix)]
#[test]
fn groups_of_2025_have_a_maximum_a_rule_and_requirements() {
    if lacks("python3") {
        return;
    }
    for (b, program, points) in [
        ("max_score: 70", ADD_SMALL, 30.0),
        ("max_score: 70\nscore_aggregation: sum", ADD_SMALL, 65.0),
        ("max_score: 70\nscore_aggregation: sum", ADD_BIG, 35.0),
        ("max_score: 70\nscore_aggregation: sum\nrequire_pass: secret/a", ADD_BIG, 0.0),
    ] {
        let configs = [
            ("data/secret/a/test_group.yaml", "max_score: 30"),
            ("data/secret/b/test_group.yaml", b),
        ];
        let space = scored_package("problem_format_version: 2025-09", &configs);
        import(&space);
        assert_eq!(score(&space, program), (points, 100.0), "{b}");
    }
}

#[cfg(unix)]
#[test]
fn the_keys_say_which_version_scores_and_both_kinds_at_once_are_refused() {
    if lacks("python3") {
        return;
    }
    let maxima = [
        ("data/secret/a/testdata.yaml", "max_score: 30"),
        ("data/secret/b/testdata.yaml", "max_score: 70"),
    ];
    let space = scored_package("", &maxima);
    import(&space);
    assert_eq!(score(&space, ADD_SMALL), (30.0, 100.0));

    let space = scored_package("", &maxima);
    add_files(&space, &[("data/testdata.yaml", "on_reject: continue")]);
    is_refused(&space, "on_reject scores by another version of the format than max_score");
}
