//! Plays the judge's side: stdin and stdout are joined to the solution.
//!
//! `interactor INPUT RESULT ANSWER` exits 0 for AC, 1 for WA with the reason on stderr, and 3 for
//! its own failure. INPUT is the case's file, which holds the judge's secret.

fn main() {
    eprintln!("the interactor is not written yet");
    std::process::exit(3);
}
