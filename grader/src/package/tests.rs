//! The readers: files in, description out. Nothing is built or run.

use std::fs;

use tempfile::TempDir;

use super::*;

pub type Files<'a> = &'a [(&'a str, &'a str)];

/// A Kattis package with two cases, a stated time limit and no programs.
const KATTIS: Files = &[
    ("problem.yaml", "problem_format_version: 2025-09\nname: Sum\nlimits: {time_limit: 1}\n"),
    ("data/sample/1.in", "1 2\n"),
    ("data/sample/1.ans", "3\n"),
    ("data/secret/big.in", "20 2\n"),
    ("data/secret/big.ans", "22\n"),
];

/// A scored Kattis package with the folders `a` and `b`, of one case and of two.
const SCORED: Files = &[
    ("problem.yaml", "type: scoring"),
    ("data/sample/1.in", ""),
    ("data/secret/a/1.in", ""),
    ("data/secret/b/1.in", ""),
    ("data/secret/b/2.in", ""),
];

const TWO_CASES: Files = &[("1.in", "1 2"), ("1.out", "3"), ("2.in", "2 2"), ("2.out", "4")];

/// A folder with these files. Of two with one path, the later stays.
pub fn folder_of(files: Files) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, content) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

fn read(base: Files, more: Files) -> Package {
    let (folder, staging) = (folder_of(&[base, more].concat()), TempDir::new().unwrap());
    let download = PackageFiles::read(folder.path(), staging.path()).unwrap();
    find(&download)[0].read()
}

#[track_caller]
fn is_refused(base: Files, more: Files, words: &str) {
    let refusals = read(base, more).refusals.join("\n");
    assert!(refusals.contains(words), "no {words:?} in {refusals:?}");
}

/// Each group as `name: rule of points`, and what it needs.
#[track_caller]
fn groups_of(package: &Package) -> Vec<String> {
    assert_eq!(package.refusals, [""; 0]);
    let words = |group: &crate::model::Group| {
        let needs: String = group.needs.iter().map(|need| format!(", needs {need}")).collect();
        format!("{}: {:?} of {}{needs}", group.name, group.rule, group.points)
    };
    package.settings.groups.iter().map(words).collect()
}

#[test]
fn yaml_and_xml_have_limits_and_errors_name_the_line() {
    let mut bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n".to_owned();
    for n in 1..9 {
        bomb += &format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 10].join(", "));
    }
    for (file, text, words) in [
        ("problem.yaml", bomb, "too many values; the limit is 1000000"),
        ("problem.yaml", format!("name: {}{}", "[".repeat(99), "]".repeat(99)), "32 levels"),
        ("problem.yaml", "#".repeat(9 << 20), "the limit is 8 MiB"),
        ("problem.yaml", "name: a\nname: b".into(), "problem.yaml line 2: name is set twice"),
        ("problem.yaml", "limits:\n  memory: 1 GB".into(), "line 2: memory must be a number"),
        ("problem.xml", "<a>".repeat(100_000) + &"</a>".repeat(100_000), "32 levels"),
        ("problem.xml", "<!DOCTYPE a [<!ENTITY b \"c\">]><a>&b;</a>".into(), "not valid XML"),
    ] {
        is_refused(KATTIS, &[(file, &text)], words);
    }
}

#[test]
fn what_kattis_asks_and_cannot_be_honoured_is_refused_by_name() {
    for (file, text, words) in [
        ("data/testdata.yaml", "grading: custom", "grading: custom"),
        ("data/secret/test_group.yaml", "args: [x]", "arguments for the solution"),
        ("data/secret/test_group.yaml", "\nstrict: yes", "line 2: the unknown key strict"),
        ("data/secret/big.files/a", "", "CASE.files/"),
        ("data/secret/lone.ans", "", "an answer without an input"),
        ("problem.yaml", "validator_flags: fuzzy", "the unknown flag fuzzy"),
        ("problem.yaml", "validation: custom", "needs an output validator"),
        ("problem.yaml", "problem_format_version: 2031-01", "version 2031-01"),
        ("include/python3/checker.py", "", "has a helper's name"),
        ("domjudge-problem.ini", "special_compare='float'", "special_compare"),
        ("static_validator/v.py", "", "a static validator"),
    ] {
        is_refused(KATTIS, &[(file, text)], words);
    }
}

#[test]
fn legacy_folders_become_the_groups_of_the_worked_example() {
    let configs = [
        ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample"),
        ("data/secret/testdata.yaml", "on_reject: break\ngrader_flags: always_accept"),
        ("data/secret/a/testdata.yaml", "grader_flags: min\naccept_score: 30"),
        ("data/secret/b/testdata.yaml", "on_reject: continue\naccept_score: 7"),
    ];
    let groups = groups_of(&read(SCORED, &configs));
    assert_eq!(groups, ["secret/a: Min of 30", "secret/b: Sum of 14, needs secret/a"]);
}

#[test]
fn a_score_that_groups_cannot_give_is_refused() {
    for (problem, config, words) in [
        ("", "grader_flags: max", "the most of its parts"),
        ("", "reject_score: -1", "reject_score"),
        ("grading: {objective: min}", "", "objective: min"),
        ("problem_format_version: 2025-09", "", "a score with no maximum"),
    ] {
        let files = [
            ("problem.yaml", &*format!("type: scoring\n{problem}")),
            ("data/secret/a/testdata.yaml", ""),
            ("data/secret/b/testdata.yaml", config),
        ];
        is_refused(SCORED, &files, words);
    }
}

#[test]
fn a_range_for_all_groups_together_is_not_each_ones_maximum() {
    let files = [
        ("problem.yaml", "type: scoring\nvalidation: custom score"),
        ("data/testdata.yaml", "on_reject: continue\nrange: 0 100"),
        ("output_validators/v.py", ""),
    ];
    is_refused(SCORED, &files, "no maximum of their own");
}

#[test]
fn what_hydro_asks_and_cannot_be_honoured_is_refused_by_name() {
    for (config, words) in [
        ("time: 1s\ntype: communication", "type communication"),
        ("checker_type: lemon\nchecker: c.cpp", "type lemon"),
        ("time: soon", "time must be a number and its unit"),
        ("time: 1.5", "a number and its unit"),
        (
            "cases: [{input: 1.in, output: 1.out, time: 2s}, {input: 2.in, output: 2.out}]",
            "different time limits",
        ),
        ("cases: [{input: ../../etc/passwd}]", "is missing"),
        ("subtasks: [{id: 1, type: max}]", "of type max"),
    ] {
        is_refused(TWO_CASES, &[("config.yaml", config)], words);
    }
}

#[test]
fn what_looks_like_a_helper_and_is_not_used_refuses_the_data() {
    for (config, other) in [
        (("checker.cpp", ""), "interactor.cpp"),
        (("config.yml", "1.in: {score: 100}"), "spj.cpp"),
        (("config.yaml", "time: 1s"), "chk.cc"),
    ] {
        let words = format!("{other}, which seems to decide verdicts");
        is_refused(TWO_CASES, &[config, (other, "")], &words);
    }
}
