//! YAML as a tree in which every scalar stays text, so that a title of `1.10` or `no` is kept.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anyhow::{Error, Result, anyhow, bail, ensure};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::document::{self, DEEPEST, MAX_VALUES};
use super::files::Folder;
use crate::base::text::{clip, escape};

#[derive(Clone)]
pub struct Node {
    /// The key that it stands under.
    pub key: Rc<str>,
    file: Rc<str>,
    line: usize,
    value: Rc<Value>,
}

enum Value {
    Nothing,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Node>),
}

pub fn read(folder: &Folder, path: &str) -> Result<Node> {
    parse(&folder.display(path), &document::read(folder, path)?)
}

pub fn parse(file: &str, text: &str) -> Result<Node> {
    let parser = Parser::new_from_str(text);
    let mut reader = Reader { parser, file: file.into(), anchors: HashMap::new(), values: 0 };
    let top = reader.next(0)?;
    if let Some(second) = reader.next(0)?.filter(|node| !node.is_nothing()) {
        bail!("{}: a second document starts here", second.place());
    }
    let top = top.unwrap_or_else(|| reader.node(1, Value::Nothing));
    ensure!(top.is_map() || top.is_nothing(), top.must_be("keys with values"));
    Ok(top)
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    file: Rc<str>,
    /// With the number of values in each, which an alias counts again.
    anchors: HashMap<usize, (Node, usize)>,
    values: usize,
}

impl Reader<'_> {
    fn node(&self, line: usize, value: Value) -> Node {
        Node { key: "the file".into(), file: self.file.clone(), line, value: Rc::new(value) }
    }

    /// `None` at the end of a list, a map or the file.
    fn next(&mut self, depth: usize) -> Result<Option<Node>> {
        let file = self.file.clone();
        ensure!(depth <= DEEPEST, "{file} is nested too deeply; the limit is {DEEPEST} levels");
        ensure!(self.values <= MAX_VALUES, "{file} has too many values; the limit is {MAX_VALUES}");
        let before = self.values;
        loop {
            let (event, mark) = self.parser.next_token().map_err(|error| {
                anyhow!("{file} line {}: {}", error.marker().line(), escape(error.info()))
            })?;
            let (value, anchor) = match event {
                Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd => return Ok(None),
                Event::Alias(anchor) => {
                    let Some((node, values)) = self.anchors.get(&anchor) else {
                        bail!("{file} line {}: this alias stands inside itself", mark.line());
                    };
                    self.values += values;
                    return Ok(Some(node.clone()));
                }
                Event::Scalar(text, style, anchor, _) => {
                    let is_null =
                        style == TScalarStyle::Plain && ["", "~", "null"].contains(&&*text);
                    // Long text counts for more, or aliases to it would be free.
                    self.values += text.len() / 64;
                    (if is_null { Value::Nothing } else { Value::Text(text) }, anchor)
                }
                Event::SequenceStart(anchor, _) => (self.list(depth + 1)?, anchor),
                Event::MappingStart(anchor, _) => (self.map(depth + 1)?, anchor),
                _ => continue,
            };
            self.values += 1;
            let node = self.node(mark.line(), value);
            if anchor > 0 {
                self.anchors.insert(anchor, (node.clone(), self.values - before));
            }
            return Ok(Some(node));
        }
    }

    fn list(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        while let Some(item) = self.next(depth)? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn map(&mut self, depth: usize) -> Result<Value> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        while let Some(key) = self.next(depth)? {
            let name: Rc<str> = if key.is_nothing() { "" } else { key.text()? }.into();
            ensure!(seen.insert(name.clone()), "{}: {} is set twice", key.place(), escape(&*name));
            let value = self.next(depth)?.unwrap_or_else(|| self.node(key.line, Value::Nothing));
            entries.push(Node { key: name, line: key.line, ..value });
        }
        Ok(Value::Map(entries))
    }
}

impl Node {
    pub fn place(&self) -> String {
        format!("{} line {}", self.file, self.line)
    }

    pub fn is_nothing(&self) -> bool {
        matches!(*self.value, Value::Nothing)
    }

    pub fn is_map(&self) -> bool {
        matches!(*self.value, Value::Map(_))
    }

    pub fn must_be(&self, what: &str) -> Error {
        let found = match &*self.value {
            Value::Text(text) => format!(", not {}", clip(&escape(text), 40)),
            _ => String::new(),
        };
        anyhow!("{}: {} must be {what}{found}", self.place(), escape(&*self.key))
    }

    /// The words for a key that the reader does not know.
    pub fn unknown(&self) -> String {
        let key = clip(&escape(&*self.key), 40);
        format!("{}: the unknown key {key}; if it decides no verdict, remove it", self.place())
    }

    /// The values of a map. A key with no value counts as absent.
    pub fn entries(&self) -> Result<impl Iterator<Item = &Node>> {
        let all = match &*self.value {
            Value::Map(entries) => &entries[..],
            Value::Nothing => &[],
            _ => return Err(self.must_be("keys with values")),
        };
        Ok(all.iter().filter(|entry| !entry.is_nothing()))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().ok()?.find(|entry| *entry.key == *key)
    }

    /// The items of a list. Anything else is a list of one.
    pub fn items(&self) -> Vec<Node> {
        match &*self.value {
            Value::List(items) => {
                items.iter().map(|item| Node { key: self.key.clone(), ..item.clone() }).collect()
            }
            _ => vec![self.clone()],
        }
    }

    pub fn text(&self) -> Result<&str> {
        match &*self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.must_be("text")),
        }
    }

    /// The items of a list, or the words of a text.
    pub fn words(&self) -> Result<Vec<String>> {
        match &*self.value {
            Value::Text(text) => Ok(text.split_whitespace().map(String::from).collect()),
            _ => self.items().iter().map(|item| Ok(item.text()?.to_owned())).collect(),
        }
    }

    pub fn number(&self) -> Result<f64> {
        let number = self.text().ok().and_then(document::number);
        number.ok_or_else(|| self.must_be("a number of 0 or more"))
    }
}
