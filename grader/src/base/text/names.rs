//! Names: making one, finding a free or a similar one, and their order.

use std::cmp::Ordering;

/// The text's ASCII letters and digits, in lower case, with hyphens between the words.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// The first of `name`, `name-2`, `name-3` and so on that is not taken.
pub fn unused(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number: u64| format!("{name}-{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// `; did you mean X?` if one of the names is close to `typed`, else nothing.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let typed = typed.to_lowercase();
    let mut close = Vec::new();
    for name in names {
        let lower = name.to_lowercase();
        let distance = strsim::damerau_levenshtein(&typed, &lower);
        let is_part_of_it = typed.len() > 2 && lower.contains(&typed);
        if is_part_of_it || distance <= lower.len().max(typed.len()).div_ceil(3) {
            close.push((distance, name));
        }
    }
    let (_, name) = close.into_iter().min()?;
    Some(format!("; did you mean {name}?"))
}

/// The order in which `2` comes before `10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|part| {
            let digits = &part[part.iter().take_while(|&&digit| digit == b'0').count()..];
            if part[0].is_ascii_digit() { (b'0', digits.len(), digits) } else { (part[0], 0, part) }
        })
    }
    parts(a).cmp(parts(b)).then_with(|| a.cmp(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_are_ordered_by_value() {
        let sorted = ["01", "1", "2", "10", "99999999999999999999999", "a", "a2", "a10", "b/1"];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, sorted);
    }
}
