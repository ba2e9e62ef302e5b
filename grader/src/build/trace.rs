//! Finds what matters in all that a crash printed.

use crate::run::Outcome;

/// The end of a program's stderr. A sanitizer's report is cut after its summary, as the map of
/// memory that follows would fill the screen.
pub fn last_words(outcome: &Outcome) -> String {
    let mut words = outcome.stderr.tail();
    if let Some(map) = words.rfind("\nShadow bytes around the buggy address") {
        words.truncate(map);
    }
    words
}

/// `FILE:LINE`, for the first mention of a line of the file. It may follow a longer path.
pub fn first_line_of(file: &str, text: &str) -> Option<String> {
    for (start, mention) in text.match_indices(&format!("{file}:")) {
        let is_whole_name = start == 0 || text[..start].ends_with(['/', ' ', '\n']);
        let after = &text[start + mention.len()..];
        let number = after.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        if is_whole_name && !number.is_empty() && number != "0" {
            return Some(format!("{file}:{number}"));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_file_whose_name_ends_the_same_is_passed_over() {
        let trace =
            "#0 in f lib/data.cpp:3\na.cpp: In function\n#1 in g /w/a.cpp:12:5\n#2 a.cpp:20";
        assert_eq!(first_line_of("a.cpp", trace).unwrap(), "a.cpp:12");
        assert_eq!(first_line_of("b.cpp", trace), None);
    }
}
