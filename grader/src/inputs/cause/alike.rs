//! Whether two runs failed in the same way.

use crate::model::{Judgement, Verdict};

/// They have one verdict, and if that is RE, they crashed in one place.
pub fn fail_alike(a: &Judgement, b: &Judgement) -> bool {
    let crashed_alike = || match (place_in(a.reason()), place_in(b.reason())) {
        (None, None) => a.reason == b.reason,
        (here, there) => here == there,
    };
    a.verdict == b.verdict && (a.verdict != Verdict::Re || crashed_alike())
}

/// The first `FILE:LINE` of a runtime's message. The rest of it may quote the input's values.
fn place_in(message: &str) -> Option<(&str, u32)> {
    message.split_whitespace().find_map(|word| {
        let mut parts = word.split(':');
        let file = parts.next().filter(|file| file.contains('.'))?;
        Some((file, parts.next()?.parse().ok()?))
    })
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
        let late = crash("raised KeyError: 77 at a.py:4");
        assert!(fail_alike(&late, &crash("raised KeyError: 50 at a.py:4")));
        assert!(!fail_alike(&late, &crash("raised KeyError: 77 at b.py:4")));
        assert!(!fail_alike(&crash("exited with code 1"), &crash("exited with code 3")));
    }
}
