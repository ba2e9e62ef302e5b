//! `copy`.

use base64::prelude::*;
use predicates::prelude::*;
use predicates::str::contains;

use crate::fixture::*;

#[test]
fn a_pipe_gets_the_exact_bytes_and_nothing_else() {
    let (space, source) = (Space::with(SUM), program(SUM).replace('\n', "\r\n") + "// é");
    space
        .write(MAIN, &source)
        .write(SETTINGS, "url = 'http://a.test'\nsubmit_url = 'http://b.test'");
    let messages = contains("submit it at http://b.test").and(contains("warning").not());
    space.run("copy sum").success().stdout(source).stderr(messages.and(contains("copied").not()));
}

#[test]
fn what_a_judge_would_fail_is_refused_unless_forced() {
    let space = Space::with(SUM);
    for (source, words) in [
        (program("println!(\"4\");"), "expected 3, got 4"),
        (program("nonsense"), "does not compile"),
    ] {
        space.write(MAIN, &source).run("copy sum").code(1).stdout("").stderr(contains(words));
        space.run("copy sum --force").success().stdout(source);
    }
    space.write(MAIN, program(SUM)).remove("testdata/sum/1.in").remove("testdata/sum/1.out");
    space.run("copy sum").code(2).stdout("").stderr(contains("no cases yet"));
}

#[test]
fn it_warns_of_what_the_judge_may_lack() {
    let space = Space::with(&format!("let gen = 0; {SUM} // {}", "x".repeat(70_000)));
    let editions = contains("edition 2024").and(contains("edition 2018").not());
    space.run("copy sum").success().stderr(editions.and(contains("at most 64 KiB")));
}

#[test]
fn it_warns_of_a_file_that_passes_only_with_online_judge_defined() {
    let space = Space::with(&format!("#[cfg(not(ONLINE_JUDGE))] eprintln!(); {SUM}"));
    space.run("copy sum").success().stderr(contains("warning").not());
    space.write(MAIN, program(&format!("#[cfg(ONLINE_JUDGE)] {SUM}")));
    space.run("copy sum").success().stderr(contains("gets WA unless ONLINE_JUDGE is defined"));
    space.write(SETTINGS, "url = 'https://codeforces.com/contest/1/problem/A'");
    space.run("copy sum").success().stderr(contains("warning").not());
}

#[test]
fn it_warns_of_much_debug_output() {
    let space = Space::with(&format!("eprint!(\"{{}}\", \"x\".repeat(a as usize)); {SUM}"));
    space.run("copy sum").success().stderr(contains("warning").not());
    space.case("large", "40960 0", "40960");
    space.run("copy sum").success().stderr(contains("40 KiB to stderr on case large"));
}

#[test]
fn with_an_untouched_interactor_it_compiles_copies_and_exits_2() {
    let space = Space::empty();
    space.run("new sum --interactor").success();
    space.write(MAIN, program(SUM));
    space.run("copy sum").code(2).stdout(program(SUM)).stderr(contains("is not graded"));
    space.write(MAIN, program("nonsense")).run("copy sum").code(1).stdout("");
}

#[test]
fn copying_changed_files_does_not_grow_the_cache_without_bound() {
    let space = Space::with(SUM);
    let files_after_four_more = |first: usize| {
        for edit in first..first + 4 {
            space.write(MAIN, program(&format!("{SUM} // {edit}"))).run("copy sum").success();
        }
        walkdir::WalkDir::new(space.path("target")).into_iter().count()
    };
    assert_eq!(files_after_four_more(0), files_after_four_more(4));
}

#[cfg(unix)]
#[test]
fn copied_is_said_only_when_a_clipboard_program_took_it() {
    let space = Space::with(SUM);
    let programs = ["pbcopy", "clip.exe", "wl-copy", "xclip", "xsel"];
    for working in programs {
        programs.iter().for_each(|name| _ = space.install(name, "exit 1"));
        space.install(working, "cat >../clipboard").write("../clipboard", "");
        let mut command = space.command("copy sum --clipboard");
        let run = command.env("DISPLAY", ":9").env("WAYLAND_DISPLAY", "w").assert().success();
        run.stdout("").stderr(contains(format!("to the clipboard, with {working}")));
        assert_eq!(space.read("../clipboard"), program(SUM));
    }
}

#[cfg(unix)]
#[test]
fn over_ssh_it_is_sent_to_the_terminal() {
    if !lacks("script") {
        let space = Space::with(SUM);
        let request = format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(program(SUM)));
        let run = space.install("pbcopy", "").terminal(r#"SSH_TTY=x "$G" copy sum"#, "").success();
        run.stdout(
            contains(request).and(contains("sent to the terminal")).and(contains("copied").not()),
        );
    }
}
