//! Commands as the user types them: in `sh`, or on Windows in PowerShell and cmd.

/// What to press to end the text that is being typed.
pub const END_OF_INPUT: &str = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };

/// A word as it must be typed to stay one word.
pub fn quoted(word: &str) -> String {
    if cfg!(windows) {
        return quoted_for_windows(word);
    }
    shlex::try_quote(word).unwrap_or(word.into()).into_owned()
}

/// Double quotes are all that PowerShell and cmd have in common.
fn quoted_for_windows(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"-_./\:+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // A folder's last backslash would make the quote after it a part of the word.
    let word = word.strip_suffix('\\').map_or(word.to_owned(), |folder| format!("{folder}/"));
    format!("\"{}\"", word.replace('"', "\"\""))
}

/// The words of a command; `None` if it has none, or an open quote.
pub fn words(line: &str) -> Option<Vec<String>> {
    // On Windows a backslash belongs to a path, and escapes nothing.
    let line = if cfg!(windows) { &line.replace('\\', r"\\") } else { line };
    shlex::split(line).filter(|words| !words.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_gets_double_quotes_only_where_a_word_needs_them() {
        let words = [r"C:\题\a-1.rs", "my try.rs", "a&b", "a,b", r"my cases\", ""];
        let typed = words.map(quoted_for_windows).join(" ");
        assert_eq!(typed, r#"C:\题\a-1.rs "my try.rs" "a&b" "a,b" "my cases/" """#);
    }
}
