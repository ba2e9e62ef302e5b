//! Puts a format together, and holds each of its lines to the samples.

use std::collections::BTreeSet;

use super::formula::Reader;
use super::layout::{Layout, Name};
use super::page::Page;
use super::phrases::{HARMLESS, HINTS, PROMISING};
use super::promises::{self, Promises};
use super::prose::Reading;
use super::{Lost, compiled, picture, prose, re, shown};
use crate::base::text::clip;
use crate::inputs::Format;

/// How many of the first lists are also tried as words.
const JOINED_LISTS: u32 = 3;

pub struct Draft<'a> {
    page: &'a Page,
    layout: Layout,
    /// Whether the layout is drawn, and not told in sentences.
    is_drawn: bool,
    /// What each name holds in the samples.
    values: Vec<Vec<String>>,
    rules: Vec<String>,
    /// The `?` lines.
    doubts: Vec<String>,
    pub remarks: Vec<String>,
}

impl<'a> Draft<'a> {
    /// With the first reading of the layout that fits every sample.
    pub fn new(page: &'a Page) -> Result<Self, Lost> {
        let is_drawn =
            !page.constraints.is_empty() && page.input.iter().any(|it| picture::is_row(it));
        let has_tests = re!("(?i)test cases|number of (tests|sets|cases|data|input)")
            .is_match(&page.input.join(" "));
        let mut first_failure = None;
        for way in 0..if is_drawn { 1 } else { 4 } {
            let reading =
                Reading { has_tests: has_tests == (way % 2 == 0), continues_repeats: way > 1 };
            for joined in 0..1 << JOINED_LISTS {
                let mut layout = Layout { is_flat: page.is_flat, joined, ..Layout::default() };
                let read = if is_drawn {
                    picture::read(&mut layout, &page.input)
                } else {
                    prose::read(&mut layout, &page.input, reading)
                };
                if joined > 0 && joined.checked_shr(layout.lists).is_some_and(|more| more > 0) {
                    break;
                }
                let read = read.map_err(|sentence| Lost {
                    cause: format!(
                        "the input's lines cannot be read from \"{}\"",
                        clip(&shown(&sentence), 200)
                    ),
                    draft: String::new(),
                });
                match read.and_then(|()| Self::fitting(page, layout, is_drawn)) {
                    Ok(draft) => return Ok(draft),
                    Err(lost) => first_failure.get_or_insert(lost),
                };
            }
        }
        Err(first_failure.expect("there is a first reading"))
    }

    fn fitting(page: &'a Page, layout: Layout, is_drawn: bool) -> Result<Self, Lost> {
        let mut source = layout.text();
        let lost = |cause| Lost { cause, draft: layout.text() };
        for name in layout.names.iter().filter(|it| !it.is_count) {
            source += &format!("{0} in \"!-~\"\n1 <= len({0})\n", name.name);
        }
        for name in &layout.names {
            source.extend(name.length.as_ref().map(|it| format!("len({}) == {it}\n", name.name)));
        }
        let format = Format::without_bounds(&source);
        let format = format.map_err(|it| lost(format!("the input's lines were misread: {it}")))?;
        let mut values = vec![Vec::new(); layout.names.len()];
        for (number, sample) in (1..).zip(&page.samples) {
            let mut items = format.items(sample.input.as_bytes()).map_err(|mistake| {
                lost(format!("sample {number} does not fit the lines that were read: {mistake}"))
            })?;
            for (name, values) in layout.names.iter().zip(&mut values) {
                values.extend(items.remove(&*name.name).unwrap_or_default());
            }
        }
        let (rules, doubts, remarks) = Default::default();
        Ok(Self { page, layout, is_drawn, values, rules, doubts, remarks })
    }

    /// The format's text.
    pub fn finish(&mut self) -> Result<String, Lost> {
        self.find_words();
        let sentences = self.sentences();
        let mut contradiction = None;
        // What a name is goes first, since the other rules depend on it.
        for wants_kinds in [true, false] {
            for (text, found) in &sentences {
                let stated = found.stated.iter().map(|it| (it, found.is_understood));
                let rules = stated.chain(found.phrased.iter().map(|it| (it, false)));
                for (rule, is_sure) in
                    rules.filter(|(rule, _)| kind_of(rule).is_some() == wants_kinds)
                {
                    match self.add(rule) {
                        Ok(()) => continue,
                        Err(Some(cause)) if is_sure => contradiction = Some(cause),
                        Err(cause) => {
                            self.remarks.extend(cause.map(|it| format!("{it}, so that is no rule")))
                        }
                    }
                    self.doubt(text);
                }
                if !found.is_understood {
                    self.doubt(text);
                }
            }
        }
        if let Some(cause) = contradiction {
            let cause = format!("the statement's constraints forbid its own sample: {cause}");
            return Err(Lost { cause, draft: self.text() });
        }
        self.read_story();
        self.guess_kinds();
        let spare: Vec<_> = sentences.iter().flat_map(|(_, found)| &found.conditional).collect();
        self.close_bounds(&spare)?;
        Ok(self.text())
    }

    fn sentences(&self) -> Vec<(&'a String, Promises)> {
        let read = |sentence, text, may_explain| {
            promises::read(Reader { layout: &self.layout, sentence }, text, may_explain)
        };
        let mut all = Vec::new();
        for (at, text) in self.page.input.iter().enumerate() {
            if !self.is_drawn {
                all.push((text, read(at, text, true)));
            } else if !picture::is_row(text) {
                all.push((text, read(usize::MAX, text, true)));
            }
        }
        all.extend(self.page.constraints.iter().map(|text| (text, read(usize::MAX, text, false))));
        all
    }

    /// A name is a word if a sample shows that, or a sentence says it.
    fn find_words(&mut self) {
        let (mut bounded, mut strings) = (BTreeSet::new(), BTreeSet::new());
        for (at, (text, found)) in self.sentences().into_iter().enumerate() {
            for rule in
                found.stated.iter().chain(&found.phrased).filter(|it| it.contains(['<', '>']))
            {
                let bare = re!(r"abs\(\w+\)").replace_all(rule, "");
                bounded.extend(re!(r"\w+").find_iter(&bare).map(|it| it.as_str().to_owned()));
            }
            let names = self.layout.names.iter();
            let is_named = |it: &&Name| {
                let formula = format!("⟦{}", it.written);
                text.contains(&formula) || !self.is_drawn && it.sentence == at
            };
            if re!("(?i)string|character|letters|digits|⟧ consists? |^⟦\\|\\w\\| ?=").is_match(text)
            {
                strings.extend(names.filter(is_named).map(|it| it.name.clone()));
            }
        }
        for (name, values) in self.layout.names.iter_mut().zip(&self.values) {
            let is_number = |it: &String| re!(r"^-?(0|[1-9]\d{0,35})(\.\d+)?$").is_match(it);
            let is_string = strings.contains(&name.name) && !bounded.contains(&name.name);
            name.is_word |=
                !values.iter().all(is_number) || is_string && !name.is_count && !name.is_list;
            self.rules.extend(name.length.as_ref().map(|it| format!("len({}) == {it}", name.name)));
        }
    }

    /// Fails with nothing if it is no rule, or else with what a sample does against it.
    fn add(&mut self, rule: &str) -> Result<(), Option<String>> {
        if !self.rules.iter().any(|it| it == rule) {
            self.holds(rule)?;
            self.rules.push(rule.into());
        }
        Ok(())
    }

    fn holds(&self, rule: &str) -> Result<(), Option<String>> {
        let mut rules = self.rules.clone();
        rules.push(rule.into());
        let unsaid = self.unsaid_kinds(&rules).into_iter();
        rules.extend(unsaid.map(|(name, kind)| {
            if name.is_word { format!("{} in \"!-~\"", name.name) } else { kind }
        }));
        let format =
            Format::without_bounds(&(self.layout.text() + &rules.join("\n"))).or(Err(None))?;
        for (number, sample) in (1..).zip(&self.page.samples) {
            format.check(sample.input.as_bytes()).map_err(|it| format!("sample {number}, {it}"))?;
        }
        Ok(())
    }

    fn doubt(&mut self, text: &str) {
        let text = clip(&shown(text), 400);
        if !self.doubts.contains(&text) {
            self.doubts.push(text);
        }
    }

    /// Promises also stand outside the constraints.
    fn read_story(&mut self) {
        let page = self.page;
        for text in page.story.iter().chain(&page.output) {
            let is_proved = re!("(?i)under (the|these) (given )?constraints|constraints (of this problem )?guarantee").is_match(text);
            if re!(PROMISING).is_match(&re!(HARMLESS).replace_all(text, "")) && !is_proved {
                let found = promises::read(
                    Reader { layout: &self.layout, sentence: usize::MAX },
                    text,
                    false,
                );
                let mut rules = found.stated.iter().chain(&found.phrased).peekable();
                if !(found.is_understood
                    && rules.peek().is_some()
                    && rules.all(|it| self.add(it).is_ok()))
                {
                    self.doubt(text);
                }
            }
        }
        for (pattern, (template, is_sure)) in compiled!(HINTS) {
            let mut texts = page.input.iter().chain(&page.story);
            let Some(text) = texts.find(|it| pattern.is_match(it)) else { continue };
            let lists = self.layout.names.iter().zip(&self.values);
            let lists = lists
                .filter(|(name, values)| name.is_list && values.len() > 2 * page.samples.len());
            let mut rules: Vec<_> = lists.map(|(it, _)| template.replace('X', &it.name)).collect();
            if template.contains('U') {
                rules = promises::on_edges(Reader { layout: &self.layout, sentence: 0 }, template);
            }
            for rule in rules {
                if self.is_implied(&rule) || self.holds(&rule).is_err() {
                    continue;
                }
                if *is_sure { self.rules.push(rule) } else { self.doubt(text) }
            }
        }
    }

    fn is_implied(&self, rule: &str) -> bool {
        let items = rule.rsplit_once(['(', ',']).map_or("", |it| it.1);
        let stronger: &[&str] = match rule.split('(').next() {
            Some("distinct") => &["distinct", "permutation", "increasing"],
            Some("sorted") => &["sorted", "increasing"],
            Some("connected") => &["connected", "tree"],
            Some("simple") => &["simple", "tree"],
            _ => &[rule],
        };
        self.rules
            .iter()
            .any(|it| it.ends_with(items) && stronger.iter().any(|name| it.starts_with(name)))
    }

    /// The words and real numbers of which no rule says what they are, as the samples have them.
    fn unsaid_kinds(&self, rules: &[String]) -> Vec<(&Name, String)> {
        let mut kinds = Vec::new();
        for (name, values) in self.layout.names.iter().zip(&self.values) {
            let decimals = values.iter().filter_map(|it| Some(it.split_once('.')?.1.len())).max();
            if rules.iter().any(|rule| kind_of(rule) == Some(&name.name)) {
                continue;
            } else if name.is_word {
                kinds.push((name, format!("{} in \"{}\"", name.name, alphabet(values))));
            } else if let Some(decimals) = decimals {
                kinds.push((name, format!("decimals({}) <= {decimals}", name.name)));
            }
        }
        kinds
    }

    fn guess_kinds(&mut self) {
        let kinds = self.unsaid_kinds(&self.rules);
        for rule in kinds.into_iter().map(|(_, rule)| rule).collect::<Vec<_>>() {
            self.guess(rule);
        }
    }

    fn guess(&mut self, rule: String) {
        self.doubts.push(format!("{rule} is a guess from the samples."));
        self.rules.push(rule);
    }

    /// Gives a bound to each item that lacks one, from `spare` or else from the samples.
    fn close_bounds(&mut self, spare: &[&String]) -> Result<(), Lost> {
        loop {
            let Err(mistake) = Format::parse(&self.text()) else { return Ok(()) };
            let lacking = re!(r"^((?:len\()?(\w+)\)?) has no (lower )?").captures(&mistake.message);
            let rule = lacking.and_then(|it| {
                let is_new =
                    |rule: &&&String| !self.rules.contains(rule) && self.holds(rule).is_ok();
                let about =
                    spare.iter().filter(|rule| rule.split([' ', ',']).any(|word| *word == it[1]));
                if let Some(rule) = about.into_iter().find(is_new) {
                    return Some(((*rule).clone(), false));
                }
                let at = self.layout.names.iter().position(|name| name.name == it[2])?;
                if let Some(rule) = self.length_of(&self.layout.names[at]) {
                    return Some((rule, false));
                }
                let is_word = self.layout.names[at].is_word;
                let size = |it: &String| {
                    if is_word {
                        Some(it.len() as i128)
                    } else {
                        it.split('.').next()?.parse().ok()
                    }
                };
                let sizes = self.values[at].iter().filter_map(size);
                let rule = match it.get(3) {
                    Some(_) => format!("{} <= {}", sizes.min()?.min(1), &it[1]),
                    None => format!("{} <= {}", &it[1], sizes.max()?),
                };
                Some((rule, true))
                    .filter(|(rule, _)| !self.rules.contains(rule) && self.holds(rule).is_ok())
            });
            match rule {
                Some((rule, true)) => self.guess(rule),
                Some((rule, false)) => self.rules.push(rule),
                None => {
                    return Err(Lost {
                        cause: format!("the draft is no format yet: {mistake}"),
                        draft: self.text(),
                    });
                }
            }
        }
    }

    /// "An integer n — the length of the string", where the string's own line does not say so.
    fn length_of(&self, word: &Name) -> Option<String> {
        let says_so = |name: &&Name| {
            let sentence = self.page.input.get(name.sentence).filter(|_| !self.is_drawn);
            let length = format!("length ⟦{}⟧", name.written);
            sentence.is_some_and(|it| re!("length|size|number of").is_match(it))
                || self.page.story.iter().any(|it| it.contains(&length))
        };
        let names = self.layout.names.iter().filter(|it| word.is_word && !it.is_word);
        let rules = names.filter(says_so).map(|it| format!("len({}) == {}", word.name, it.name));
        let mut rules = rules.filter(|it| !self.rules.contains(it) && self.holds(it).is_ok());
        rules.next().filter(|_| rules.next().is_none())
    }

    fn text(&self) -> String {
        // A word's characters stand just before its first other rule.
        let mut rules = self.rules.clone();
        let place = |rule: &String| {
            let words: Vec<_> =
                re!(r#""[^"]*"|\w+"#).find_iter(rule).map(|it| it.as_str()).collect();
            let last = self.layout.names.iter().rposition(|it| words.contains(&&*it.name));
            (rule.starts_with("total("), last, kind_of(rule).is_none())
        };
        rules.sort_by_cached_key(place);
        rules.retain(|it| {
            !(it.starts_with("distinct")
                && self.rules.contains(&it.replace("distinct", "permutation")))
        });
        rules.extend(self.doubts.iter().map(|it| format!("? {it}")));
        format!("{}\n{}\n", self.layout.text(), rules.join("\n"))
    }
}

/// The name of which a rule says what it is.
fn kind_of(rule: &str) -> Option<&str> {
    let found = re!(r"^(\w+) in |^decimals\((\w+)\)").captures(rule)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// A few letters are taken to be all that there are, and more to stand for their whole range.
fn alphabet(words: &[String]) -> String {
    let mut signs: BTreeSet<_> = words.iter().flat_map(|it| it.chars()).collect();
    let mut ranges = String::new();
    for (first, last) in [('a', 'z'), ('A', 'Z'), ('0', '9')] {
        if signs.range(first..=last).count() > 5 {
            signs.retain(|sign| !(first..=last).contains(sign));
            ranges += &format!("{first}-{last}");
        }
    }
    ranges + &signs.into_iter().collect::<String>()
}
