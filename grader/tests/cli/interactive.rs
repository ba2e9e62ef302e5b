//! Solutions against an interactor.

use predicates::prelude::*;
use predicates::str::contains;

use crate::fixture::*;

const INTERACTOR: &str = "problems/sum/interactor.rs";
const HEAR: &str = "let hear = || stdin().lines().next().map(|line| line.unwrap());";
/// Says each number from 1 to the input's, and wants it back.
pub const ASK: &str = r#"for n in 1..=file(1).trim().parse::<u32>().unwrap() {
    println!("{n}");
    if hear() != Some(n.to_string()) { eprintln!("not {n}"); println!("-1"); exit(NO) }
} exit(YES)"#;
pub const PARROT: &str = r#"while let Some(line) = hear() { println!("{line}"); }"#;

pub fn dialogue(interactor: &str, solution: &str) -> Space {
    let space = Space::empty();
    let interactor = interactor.replace("YES", "0").replace("NO", "1");
    space.write(INTERACTOR, helper(&format!("{HEAR} {interactor}")));
    space.write(MAIN, helper(&format!("{HEAR} {solution}"))).write("testdata/sum/1.in", "20");
    space.write(SETTINGS, "time_limit_ms = 300\nmemory_limit_mib = 64\noutput_limit_mib = 1");
    space
}

#[test]
fn both_protocols_give_ac_and_wa() {
    let kattis = ASK.replace("YES", "42").replace("NO", "43");
    for (interactor, protocol) in [(ASK, "testlib"), (&kattis, "kattis")] {
        let space = dialogue(interactor, PARROT);
        space.write(SETTINGS, format!("protocol = '{protocol}'")).expect("AC", "");
        let wrong = PARROT.replace("\"{line}\"", "\"{}\", line.replace(\"17\", \"x\")");
        space.write(MAIN, helper(&format!("{HEAR} {wrong}"))).expect("WA", "not 17");
        let last = contains("interactor: 17\n").and(contains("solution:   x\n"));
        space.run("grade").stdout(last.and(contains("interactor: 2\n").not()));
    }
}

#[test]
fn the_interactors_word_stands_when_the_solution_then_dies_or_hangs() {
    for after in
        ["hear().unwrap(); hear().unwrap();", "assert!(hear().unwrap() != \"-1\");", "loop {}"]
    {
        dialogue(ASK, &format!("hear(); println!(\"x\"); {after}")).expect("WA", "not 1");
    }
    dialogue("panic!()", "hear().unwrap();").expect("FAIL", "the interactor");
}

#[test]
fn the_solutions_failure_stands_whatever_the_interactor_makes_of_it() {
    for interactor in [ASK, "println!(\"1\"); hear().unwrap();"] {
        dialogue(interactor, "panic!()").expect("RE", "panicked");
        dialogue(interactor, "loop {}").expect("TLE", "CPU time");
        dialogue(interactor, "std::hint::black_box(vec![1u8; 200 << 20]);").expect("MLE", "");
    }
    dialogue(ASK, &format!("{PARROT} exit(3)")).expect("RE", "code 3");
    dialogue("exit(YES)", "loop { println!(\"{:999}\", 1) }").expect("OLE", "");
    dialogue(ASK, "").expect("WA", "not 1");
}

#[test]
fn waiting_for_each_other_is_tle_but_a_busy_interactor_is_fail() {
    let unflushed = "let mut out = BufWriter::new(stdout()); while let Some(l) = hear() { writeln!(out, \"{l}\"); }";
    dialogue(ASK, unflushed).expect("TLE", "flush");
    let space = dialogue("loop {}", PARROT);
    space.write(SETTINGS, "time_limit_ms = 100\nhelper_time_limit_ms = 500");
    space.expect("FAIL", "interactor.rs used more than 500 ms");
}

#[test]
fn a_long_dialogue_is_not_idleness() {
    let slow = ASK.replacen(
        "println!",
        "std::thread::sleep(std::time::Duration::from_millis(1)); println!",
        1,
    );
    dialogue(&slow, PARROT).write("testdata/sum/1.in", "1000").expect("AC", "");
}

#[test]
fn a_checker_gets_the_interactors_result() {
    let space =
        dialogue("std::fs::write(&args[2], hear().unwrap()).unwrap();", "println!(\"guess\");");
    space.expect("UNCHECKED", "the interactor wrote a result");
    space.write("problems/sum/checker.rs", helper("eprint!(\"saw {}\", file(2)); exit(1)"));
    space.expect("WA", "saw guess");
}

/// It accepts every solution, and leaves the verdict to a checker.
const SCRIBE: &str = "std::fs::write(&args[2], hear().unwrap()).unwrap();";

#[test]
fn with_no_checker_a_result_that_differs_from_the_answer_is_no_ac() {
    let space = dialogue(SCRIBE, "println!(\"7\");");
    space.write("testdata/sum/1.out", "7").expect("AC", "");
    space.write("testdata/sum/1.out", "8").expect("FAIL", "there is no checker");
    space.write(SETTINGS, "interactor_decides = true").expect("AC", "");
}

#[test]
fn a_checker_behind_an_interactor_gets_its_answer_from_the_references_dialogue() {
    let space = dialogue(SCRIBE, "println!(\"7\");");
    space.write(
        "problems/sum/checker.rs",
        helper("exit(i32::from(file(2).trim() != file(3).trim()))"),
    );
    space.write("problems/sum/generator.rs", helper("println!(\"{}\", args[1])"));
    space.expect("WA", "the case has no answer");
    let before = space.files();
    space.run("stress sum --runs 2").code(2);
    assert!(space.files() == before);

    // The reference that `new` writes would wait for the end of its input.
    space.run("new sum --stress").success();
    space.run("add sum --generate 5").success();

    space.write("problems/sum/reference.rs", helper("println!(\"7\");"));
    space.run("stress sum --runs 2").success();
    space.run("add sum made --generate 1").success();
    assert_eq!(space.read("testdata/sum/made.out").trim(), "7");
}

#[cfg(target_os = "linux")]
#[test]
fn in_python_no_variable_flushes_for_the_solution_and_to_poll_nothing_is_to_sleep() {
    if lacks("python3") {
        return;
    }
    let space = dialogue(ASK, "");
    let grade = |source: &str| {
        space.write("try.py", source);
        space.command("grade --solution try.py").env("PYTHONUNBUFFERED", "1").assert().code(1)
    };
    grade("import sys\nfor line in sys.stdin: print(line, end='')").stdout(contains("flush"));
    let naps = "import select, sys\nfor line in sys.stdin:\n    \
                select.poll().poll(200)\n    print(line, end='', flush=True)";
    grade(naps).stdout(contains("TLE"));
}

#[test]
fn waiting_for_a_busy_interactor_is_free_but_napping_alone_is_not() {
    let think =
        "let start = std::time::Instant::now(); while start.elapsed().as_millis() < 1500 {}";
    dialogue(&format!("{think} {ASK}"), PARROT).expect("AC", "");
    let naps = "for _ in 0..1000 { std::thread::sleep(std::time::Duration::from_millis(2)); }";
    dialogue(ASK, &format!("{naps} {PARROT}")).expect("TLE", "still waiting");
}

#[test]
fn an_interactor_may_close_its_output_before_it_decides() {
    let close = r#"extern "C" { fn close(fd: i32); } unsafe { close(1) };"#;
    let late =
        "std::thread::sleep(std::time::Duration::from_millis(700)); eprint!(\"no\"); exit(NO)";
    dialogue(&format!("{close} {late}"), "hear().unwrap();").expect("WA", "no");
    dialogue(&format!("{close} hear().unwrap();"), &format!("{PARROT} println!(\"done\");"))
        .expect("AC", "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_suspended_grader_costs_the_solution_no_time() {
    // The interactor suspends the grader, which is its worker's parent, for longer than a program
    // may wait. Only then does it speak, so both sides wait for the grader all that time.
    let suspend = r#"let worker = std::os::unix::process::parent_id();
        let line = format!("g=$(cut -d' ' -f4 /proc/{worker}/stat); kill -STOP $g; (sleep 1; kill -CONT $g) &");
        assert!(std::process::Command::new("sh").args(["-c", &line]).status().unwrap().success());"#;
    dialogue(&format!("{suspend} {ASK}"), PARROT).expect("AC", "");
}

#[test]
fn run_holds_a_cases_dialogue() {
    let space = dialogue(ASK, &format!("eprintln!(\"thinking\"); {PARROT}"));
    let run = space.write("testdata/sum/1.in", "2").run("run sum 1").success();
    run.stdout("interactor: 1\nsolution:   1\ninteractor: 2\nsolution:   2\n")
        .stderr(contains("thinking\nthe interactor accepts it"));
    let run = space.write(MAIN, helper("println!(\"x\")")).run("run sum 1").success();
    run.stderr(contains("the interactor rejects it: not 1"));
    let run = space.write(MAIN, helper(&format!("{HEAR} hear(); hear();"))).run("run sum 1");
    run.success().stderr(contains("the program was still waiting; if both sides wait, flush"));
}

#[test]
fn an_interactor_may_give_a_score_or_ask_for_another_pass() {
    let second_pass = r#"let is_first = file(1).trim() == "20";
        println!("{}", file(1).trim());
        let (name, text) = if is_first { ("nextpass.in", "0.5".into()) } else { ("score_multiplier.txt", hear().unwrap()) };
        std::fs::write(args[3].clone() + name, text).unwrap(); exit(42)"#;
    let space = dialogue(second_pass, PARROT);
    space.write(SETTINGS, "protocol = 'kattis'").expect("FAIL", "raise passes");
    space
        .write(SETTINGS, "protocol = 'kattis'\npasses = 2")
        .expect("PC", "50% of the marks (in pass 2)");
}
