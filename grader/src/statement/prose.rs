//! Reads a layout that is told in sentences, as Codeforces does:
//! "Each of the next m lines contains two integers u and v (1 ≤ u, v ≤ n) — an edge."

use super::formula::{compares, split};
use super::layout::{Layout, Line, literal};
use super::re;

const NUMBERS: [&str; 10] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// The ways to read what a statement leaves open. The samples choose.
#[derive(Clone, Copy)]
pub struct Reading {
    /// Whether all that follows the first line is repeated.
    pub has_tests: bool,
    /// Whether a line that the sentences do not say is repeated, is so with the line before.
    pub continues_repeats: bool,
}

/// Fails with the sentence at which it was lost.
pub fn read(layout: &mut Layout, sentences: &[String], reading: Reading) -> Result<(), String> {
    let mut lines = Vec::new();
    let mut tests: Option<String> = None;
    // The count of the lines that were announced, until a sentence says what they hold.
    let mut announced: Option<String> = None;
    let mut has_blank_line = false;
    for (at, sentence) in sentences.iter().enumerate() {
        has_blank_line |=
            re!("(empty|blank) line|line of each test case is empty").is_match(sentence);
        let head = head(sentence);
        let counted = re!(
            r"(?i)(?:(?:next|following|last|subsequent|then|follows?|by|of|are|contains?),? (?:the )?|^)(?:⟦([^⟧]*)⟧|(two|three|four|five|eight|nine)) (?:\w+ )?(?:lines?|rows|strings follow|queries follow)\b"
        );
        let (mut rest, mut is_announcing) = (&*head, false);
        if let Some(found) = counted.captures(&head) {
            // "Two lines follow" mostly goes on to tell them apart.
            let is_each = found.get(1).is_some()
                || re!("(?i)each of|th of|each (line )?contain").is_match(&head);
            let count = found.get(1).or(found.get(2)).map_or("", |it| it.as_str());
            let count = layout.count(1, &as_digits(count)).filter(|_| is_each);
            let is_tests = |count: &String| tests.as_ref().is_some_and(|it| count.ends_with(it));
            announced = count.filter(|count| !is_tests(count));
            is_announcing = true;
            rest = &head[found.get(0).map_or(0, |it| it.end())..];
        }
        if let Some(items) = choice(layout, sentence, at) {
            match (announced.take(), lines.last_mut()) {
                (Some(count), _) => {
                    lines.push(Line::Repeat(count, vec![Line::Either(vec![items])]))
                }
                (None, Some(Line::Repeat(_, body))) => match &mut body[..] {
                    [Line::Either(choices)] => choices.push(items),
                    _ => *body = vec![Line::Either(vec![items])],
                },
                _ => return Err(sentence.clone()),
            }
            continue;
        }
        let tells_of_line = re!(
            r"(?i)\b(lines?|rows?|contains?|consists?|given|follows?|test case|input|described (by|with))\b"
        );
        if !(is_announcing || tells_of_line.is_match(&head))
            || re!("(?i)guarantee|^(note|if|it |the (total )?sum|additional|all )").is_match(&head)
        {
            continue;
        }
        // One sentence may tell of several lines.
        for part in
            re!(r"(?i)[,;] (?:and )?(?:the )?(?:second|third|next) (?:line|one)").split(rest)
        {
            let items = items(layout, part, sentence, at).ok_or(sentence)?;
            if items.is_empty() {
                continue;
            }
            if lines.is_empty() && reading.has_tests {
                tests = layout.count(1, &items[0]);
            }
            if let Some(length) = re!("of length ⟦([a-zA-Z])⟧").captures(part)
                && layout.find(&length[1], at).is_none()
            {
                layout.lengths.insert(length[1].into(), format!("len({})", items[0]));
            }
            let goes_on = re!("^Then ⟦[^⟧]*⟧ (integers|numbers)|rest of the line|same line")
                .is_match(sentence);
            if let (true, Some(Line::Repeat(_, body))) = (goes_on, lines.last_mut())
                && let Some(Line::Items(line)) = body.last_mut()
            {
                line.extend(items);
                continue;
            }
            let line = Line::Items(items);
            match (announced.take(), lines.last_mut()) {
                (Some(count), _) => lines.push(Line::Repeat(count, vec![line])),
                (None, Some(Line::Repeat(_, body))) if reading.continues_repeats => body.push(line),
                _ => lines.push(line),
            }
        }
    }
    if let Some(count) = tests.filter(|_| lines.len() > 1) {
        let mut test = lines.split_off(1);
        if has_blank_line {
            test.insert(0, Line::Items(vec!["\"\"".into()]));
        }
        lines.push(Line::Repeat(count, test));
    }
    layout.lines = lines;
    if layout.lines.is_empty() { Err(sentences.join(" ")) } else { Ok(()) }
}

/// A sentence without its brackets, and without what it goes on to say that the items mean.
fn head(sentence: &str) -> String {
    let bare = re!(r"(⟦[^⟧]+⟧)|\((?:⟦[^⟧]*⟧|[^()⟦])*\)").replace_all(sentence, "$1");
    let bare = bare.replace(" ,", ",").replace(" :", ":");
    let bare = re!(" +").replace_all(&bare, " ");
    let meaning = re!(
        r" ?[—–]| - |, where |,? (denot|represent|indicat|meaning|which|such that)|⟧,? describing|⟧ ?: the"
    );
    let has_items = re!(r"integer|number|string|character|⟦[a-zA-Z]\w*⟧ ?$|…");
    let mut ends =
        meaning.find_iter(&bare).map(|it| it.start() + it.as_str().find(|c| c != '⟧').unwrap_or(0));
    let end = ends.find(|&end| has_items.is_match(&bare[..end])).unwrap_or(bare.len());
    // In "n (1 ≤ n ≤ 9) — the days, and d (1 ≤ d ≤ 9) — the pay", the bounds show more items.
    let bounded = re!(r"(?:,|;|and)(?: an?| one)?(?: integers?)? (⟦[^⟧≤<]*⟧) \(⟦[^⟧]*[≤<]");
    let meanings = sentence.split_once(['—', '–']).map_or("", |it| it.1);
    let more = bounded.captures_iter(meanings).map(|it| format!(", {}", &it[1]));
    bare[..end].to_owned() + &more.collect::<String>()
}

fn as_digits(count: &str) -> String {
    let number = NUMBERS.iter().position(|word| word.eq_ignore_ascii_case(count));
    number.map_or(count.into(), |at| (at + 1).to_string())
}

/// One kind of query, as in `1 l r — add one to each`.
fn choice(layout: &mut Layout, sentence: &str, at: usize) -> Option<Vec<String>> {
    let line =
        re!(r#"^["“]?(?:‹([^›]+)› ?(?:⟦([^⟧≤<(]*))?|⟦(\d\b[^⟧≤<(*]*)|(\S{1,6}) ⟦([^⟧≤<(]*)⟧["”])"#);
    let found =
        line.captures(sentence).filter(|_| !re!("^⟦[^⟧]*⟧ (means|lines)").is_match(sentence))?;
    let parts: Vec<_> = found.iter().skip(1).flatten().map(|it| it.as_str()).collect();
    let words = parts.join(" ");
    let mut words = words.split([' ', ',']).filter(|it| !it.is_empty());
    let mut items = vec![literal(words.next()?)?];
    let names: Vec<_> = words.map(written).collect::<Option<_>>()?;
    if names.is_empty() && !re!("^.{1,12} ?[—:]").is_match(sentence) {
        return None;
    }
    items.extend(names.iter().map(|name| layout.add(name, at).name.clone()));
    Some(items)
}

/// `a` for `a_{i}`, and `x1` for `x_{1}` or `x_{i,1}`.
fn written(item: &str) -> Option<String> {
    let item = re!(r"^([A-Za-z]+\d?'?)(?:_\{(?:(?:[ijk],?)*|(?:i,?)?(\w+?)(?:,i)?)\})?$")
        .captures(item)?;
    Some(format!("{}{}", &item[1], item.get(2).map_or("", |it| it.as_str())))
}

/// The items that a sentence's head brings in. `None` if it tells of some that cannot be read.
fn items(layout: &mut Layout, head: &str, sentence: &str, at: usize) -> Option<Vec<String>> {
    let piece = re!(
        r"(?x) ⟦(?P<count>[^⟧]*)⟧\ (?:[a-z-]+\ |(?:English|Latin|separated,)\ ){0,4}?(?P<noun>integers|numbers|characters|elements|letters|digits|symbols|values|strings|words)\b
        | (?:length|size)\ (?:of\ )?(?:exactly\ )?⟦[^⟧]*⟧ | ⟦[^⟧]*⟧\ lines? | ⟦[^⟧]*⟧(?:-?th|-st|-nd|-rd)\b
        | (?:of|in|for)\ (?:the\ |each\ )?(?:array|string|sequence|permutation|matrix|grid|table|vertex|row|edge|query|type)\ ⟦[^⟧…]*⟧
        | ⟦(?P<formula>[^⟧]*)⟧"
    );
    let mut items = Vec::new();
    // That of a list whose name has not yet come.
    let mut count: Option<String> = None;
    let first_new = layout.names.len();
    for found in piece.captures_iter(head) {
        if let Some(number) = found.name("count") {
            count = layout.count(1, number.as_str());
        }
        // In "an integer t denoting numbers", t is no count, since it is not yet known.
        let is_new = found.name("count").filter(|_| count.is_none());
        let Some(formula) = found.name("formula").or(is_new).map(|it| it.as_str()) else {
            continue;
        };
        if re!(r"(?:of|to|from|exceed\w*|than|between|with|in) $")
            .is_match(&head[..found.get(0)?.start()])
            && re!("^[a-zA-Z]$").is_match(formula)
            && count.is_none()
        {
            continue;
        }
        let formula = if compares(formula) && formula.contains('…') {
            formula.split_once('=').map_or(formula, |it| it.1)
        } else {
            formula
        };
        let list = re!(r"([A-Za-z]+)_\{(?:\w,?)??(\d)\}[^…]*….*_\{(?:[ij],?|1,)?([^{}]+)\}")
            .captures(formula);
        if let Some(list) = list {
            let first = list[2].parse().ok()?;
            // "A string s of n characters s_1 … s_n" is one item.
            if layout.names[first_new..].last().is_some_and(|it| it.written == list[1]) {
                layout.names.pop();
                items.pop();
            } else if layout.find(&list[1], at).is_some()
                && count.is_none()
                && !head.contains("line")
            {
                continue;
            }
            let count = count.take().or_else(|| layout.count(first, &list[3]))?;
            items.push(layout.add_list(&list[1], at, count, first));
            continue;
        }
        let formula =
            re!(" *, *| +").replace_all(formula.trim_matches(['(', ')', ' ', ',', '.']), ",");
        let names: Option<Vec<_>> = split(&formula, ',').into_iter().map(written).collect();
        let names = names.unwrap_or_default();
        let before = &head[..found.get(0)?.start()];
        let is_brought_in = re!(r"(integers?|numbers?|strings?|contains?|character),?:? $")
            .is_match(before)
            || !items.is_empty() && re!("⟧,? and $").is_match(before);
        for name in &names {
            let is_known = layout.find(name, at).is_some();
            let is_new_here = !layout.names[first_new..].iter().any(|it| it.written == *name);
            if re!("^[ij]$").is_match(name) && !is_brought_in
                || !is_new_here
                || is_known && !is_brought_in
            {
                continue;
            }
            if layout.names.len() > first_new && re!("characters|letters|digits").is_match(before) {
                count = None;
            }
            match count.take().filter(|it| names.len() == 1 && !re!("^[1-6]$").is_match(it)) {
                Some(count) => items.push(layout.add_list(name, at, count, 1)),
                None => items.push(layout.add(name, at).name.clone()),
            }
        }
    }
    let is_word = re!(r"(?:contains?|containing|consists of|is|given) (?:a|one|the) (?:[a-z-]+ ){0,3}(?:string|word)\b|^ of length ⟦").is_match(head);
    let has_word = layout.names.len() > first_new && re!("string|word").is_match(head);
    if let Some(count) = count.filter(|_| !has_word) {
        items.push(layout.add_list(&unsaid_name(layout, sentence, head), at, count, 1));
    } else if items.is_empty() && is_word {
        items.push(layout.add(&unsaid_name(layout, sentence, head), at).name.clone());
    }
    Some(items)
}

/// For items that a sentence names only later, or not at all.
fn unsaid_name(layout: &Layout, sentence: &str, head: &str) -> String {
    let later = re!(r"([A-Za-z]+)_\{[ij1]|\|([A-Za-z])\|").captures_iter(sentence);
    let mut later = later.filter_map(|it| Some(it.get(1).or(it.get(2))?.as_str()));
    let usual =
        if re!("integers|numbers").is_match(head) { ["a", "b", "c"] } else { ["s", "w", "z"] };
    let is_free = |name: &&str| layout.find(name, 0).is_none();
    later.find(is_free).or(usual.into_iter().find(is_free)).unwrap_or("item").into()
}
