//! What a message proposes: the name that was meant, or the command to run next.

/// `; did you mean X?` if one of the names is close to `typed`, else nothing.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let typed = typed.to_lowercase();
    let distances = names.into_iter().map(|name| {
        let lower = name.to_lowercase();
        let close = typed.len() > 2 && lower.contains(&typed);
        let distance = strsim::damerau_levenshtein(&typed, &lower);
        (distance, name, close || distance <= lower.len().max(typed.len()).div_ceil(3))
    });
    let (_, name, _) = distances.filter(|&(_, _, close)| close).min()?;
    Some(format!("; did you mean {name}?"))
}

/// A command line that can be pasted into a shell.
pub fn command(name: &str, arguments: &[&str], flags: &[String]) -> String {
    // The Cargo aliases set this: their users may not have just.
    let launcher = std::env::var("GRADER_LAUNCHER").unwrap_or_else(|_| "just".into());
    let (arguments, flags) = (arguments.iter().copied(), flags.iter().map(String::as_str));
    let words: Vec<&str> = match arguments.clone().any(|word| word.starts_with('-')) {
        true => flags.chain(["--"]).chain(arguments).collect(),
        false => arguments.chain(flags).collect(),
    };
    let quoted = words.into_iter().map(|word| shlex::try_quote(word).unwrap_or(word.into()));
    quoted.fold(format!("{launcher} {name}"), |line, word| format!("{line} {word}"))
}
