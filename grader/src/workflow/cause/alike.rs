//! Whether two runs failed in the same way.

use crate::model::{Judgement, Verdict};

/// They have one verdict, and if that is RE, they crashed in one place.
pub fn fail_alike(a: &Judgement, b: &Judgement) -> bool {
    let same_place = || up_to_line_number(a.reason()) == up_to_line_number(b.reason());
    a.verdict == b.verdict && (a.verdict != Verdict::Re || same_place())
}

/// A runtime's message as far as `FILE:LINE`, if it has one. What follows quotes the input's values.
fn up_to_line_number(message: &str) -> &str {
    for (colon, _) in message.match_indices(':') {
        let digits = message[colon + 1..].bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 {
            return &message[..=colon + digits];
        }
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crashes_are_alike_by_their_place_and_not_by_their_values() {
        let crash = |reason| Judgement::failed(Verdict::Re, reason);
        let first = crash("panicked at a.rs:12:5: the len is 9");
        assert!(fail_alike(&first, &crash("panicked at a.rs:12:5: the len is 2")));
        assert!(!fail_alike(&first, &crash("panicked at a.rs:120:5: the len is 9")));
        assert!(!fail_alike(&crash("exited with code 1"), &crash("exited with code 3")));
    }
}
