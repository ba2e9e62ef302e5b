//! `watch`.

use rustix::process::Signal;

use crate::fixture::*;

fn next_run(watch: &Background) -> String {
    watch.until("waiting for a save")
}

#[test]
fn a_save_grades_that_problem_again() {
    let space = Space::with(SUM);
    space.write("testdata/other/1.in", "");
    let mut watch = space.start("watch");
    assert!(next_run(&watch).contains("1 of 1 problem passed (1 of 1 case), 1 skipped"));

    // Twice, because a watch on the file itself would not survive the first rename.
    for wrong in ["4", "5"] {
        space.write("solutions/sum/src/.draft", program(&format!("println!(\"{wrong}\");")));
        std::fs::rename(space.path("solutions/sum/src/.draft"), space.path(MAIN)).unwrap();
        let report = next_run(&watch);
        assert!(report.contains(&format!("got {wrong}")) && !report.contains("other"), "{report}");
    }
    space.write("testdata/sum/1.out", "5");
    assert!(next_run(&watch).contains("AC"));
    space.write("problems/sum/checker.rs", helper("exit(1)"));
    assert!(next_run(&watch).contains("gives no reason"));

    // Neither these nor the grader's own reading start a run, so the next is the new problem's.
    space.write("problems/sum/README.md", "x").write("solutions/sum/src/.main.rs.swp", "x");
    space.write("testdata/later/1.in", "");
    assert!(next_run(&watch).contains("grading later\n"));
    assert_eq!(watch.signal(Signal::INT), Some(130));
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_cancels_the_run_in_progress() {
    let space = Space::with(SUM);
    space.write("try.rs", program("loop {}")).write(SETTINGS, "time_limit_ms = 600000");
    std::os::unix::fs::symlink(".", space.path("testdata/looping")).unwrap();
    let watch = space.start("watch sum --solution try.rs");
    wait_until("the solution runs", || space.running() == 1);
    space.write("try.rs", program(SUM));
    assert!(next_run(&watch).contains("1 of 1 problem passed"));
    assert_eq!(space.running(), 0);
}
