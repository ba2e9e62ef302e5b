//! Finds the part of the answer that belongs to one test. No run can show that, so it goes by
//! what the output has right before and after the test.

use std::ops::Range;

use crate::compare::first_difference;
use crate::model::Rule;

/// `printed` is the test's part of the output, and holds the first difference. None if the
/// difference may as well be lines that an earlier test left out.
pub fn part_of<'a>(
    rule: Rule,
    answer: &'a [u8],
    output: &[u8],
    printed: Range<usize>,
) -> Option<&'a [u8]> {
    let agree = |a: &[u8], b: &[u8]| matches!(first_difference(rule, a, b), Ok(None));
    let (before, own) = (&output[..printed.start], &output[printed.clone()]);
    let after = &output[printed.end..];
    let (earlier, rest) = split_after(answer, line_count(before));
    if !agree(earlier, before) {
        return None;
    }

    // If all later lines are right, the test's part is what is left before them.
    let left = line_count(rest.trim_ascii_end()).checked_sub(line_count(after.trim_ascii_end()));
    let exact = left.map(|lines| split_after(rest, lines)).filter(|(_, later)| agree(later, after));
    let part = exact.map_or(split_after(rest, line_count(own)).0, |(part, _)| part);

    let missing = left.unwrap_or(0).saturating_sub(line_count(own.trim_ascii_end()));
    let starts_right = agree(split_after(part, 1).0, split_after(own, 1).0);
    if missing > 0 && !starts_right && !before.is_empty() {
        let is_only_late = agree(split_after(part, missing).1, own);
        if exact.is_none() || is_only_late {
            return None;
        }
    }
    Some(part)
}

pub fn line_count(text: &[u8]) -> usize {
    let is_unended = text.last().is_some_and(|&last| last != b'\n');
    memchr::memchr_iter(b'\n', text).count() + usize::from(is_unended)
}

pub fn split_after(text: &[u8], lines: usize) -> (&[u8], &[u8]) {
    let Some(last) = lines.checked_sub(1) else { return (&[], text) };
    text.split_at(memchr::memchr_iter(b'\n', text).nth(last).map_or(text.len(), |end| end + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_part_is_found_or_left_unsaid() {
        // Brackets mark the test's part of the output.
        for (answer, output, part) in [
            ("1\n2\n3\n", "1\n[0\n]3\n", Some("2\n")),
            ("1\n2\n3\n", "1\n[0\n]0\n", Some("2\n")),
            ("1\n2\n3", "1\n2\n[0\n]", Some("3")),
            ("1\nYES\n4 5\n3\n", "1\n[NO\n]3\n", Some("YES\n4 5\n")),
            ("1\nNO\n3\n", "1\n[YES\n4 5\n]3\n", Some("NO\n")),
            ("1\n1\n2\n3\n", "1\n[2\n]3\n", None),
            ("1\nYES\n4 5\n3\n", "1\n[NO\n]0\n", None),
            ("1 2 3\n", "1 [0 ]3\n", None),
        ] {
            let printed = output.find('[').unwrap()..output.find(']').unwrap() - 1;
            let output = output.replace(['[', ']'], "");
            let found = part_of(Rule::default(), answer.as_bytes(), output.as_bytes(), printed);
            assert_eq!(found, part.map(str::as_bytes), "{output:?}");
        }
    }
}
