//! Reads what GCC and Clang print.

use crate::build::invocation::{ToolOutput, is_quotation};

const WARNING: &str = ": warning: ";

/// The messages without the warnings, which would bury the first error.
pub fn errors(messages: &str) -> String {
    let mut kept = Vec::new();
    // Lines such as "In function…", which belong to the next error or warning.
    let mut context = Vec::new();
    let mut is_in_warning = false;
    for line in messages.lines() {
        let continues = line.starts_with(' ') || is_quotation(line) || line.contains(": note: ");
        if continues && context.is_empty() {
            if !is_in_warning {
                kept.push(line);
            }
        } else if !continues && line.contains(WARNING) {
            is_in_warning = true;
            context.clear();
        } else if !continues && line.contains("error: ") {
            is_in_warning = false;
            kept.append(&mut context);
            kept.push(line);
        } else {
            context.push(line);
        }
    }
    kept.append(&mut context);
    kept.join("\n")
}

/// `FILE:LINE:COLUMN: what`, for each warning about the file.
pub fn warnings(messages: &str, file: &str) -> Vec<String> {
    let own = messages.lines().filter(|line| line.starts_with(&format!("{file}:")));
    own.filter(|line| line.contains(WARNING)).map(|line| line.replacen(WARNING, ": ", 1)).collect()
}

pub fn lacks_sanitizers(said: &ToolOutput) -> bool {
    !said.succeeded() && said.shows(&["asan", "ubsan", "-fsanitize="])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_keeps_its_context_and_notes_and_a_warning_takes_its_own_along() {
        let warning =
            "a.c: In function 'f':\na.c:1:5: warning: unused\n  1 | int x;\na.c:1:1: note: n\n";
        let error =
            "a.c: In function 'g':\na.c:2:5: error: no\n  2 | a: warning: b\na.c:1:1: note: m";
        let messages = format!("{warning}{error}\nb.h:1:1: warning: other");
        assert_eq!(errors(&messages), error);
        assert_eq!(warnings(&messages, "a.c"), ["a.c:1:5: unused"]);
    }
}
