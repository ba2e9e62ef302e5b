//! Reads `problem.xml`, with errors that name the line.

use anyhow::{Context, Error, Result, anyhow, ensure};
use roxmltree::{Document, Node, ParsingOptions};

use crate::base::text::{clip, escape};
use crate::package::document::{self, DEEPEST, MAX_VALUES};

#[derive(Clone, Copy)]
pub struct Element<'a> {
    node: Node<'a, 'a>,
    file: &'a str,
}

/// A document type is refused, and with it every entity.
pub fn parse<'a>(file: &str, text: &'a str) -> Result<Document<'a>> {
    let options = ParsingOptions { nodes_limit: MAX_VALUES as u32, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| anyhow!("{file} is not valid XML: {}", escape(error.to_string())))?;
    let is_shallow = document.descendants().all(|node| node.ancestors().nth(DEEPEST + 1).is_none());
    ensure!(is_shallow, "{file} is nested too deeply; the limit is {DEEPEST} levels");
    Ok(document)
}

impl<'a> Element<'a> {
    pub fn top(file: &'a str, document: &'a Document) -> Self {
        Self { node: document.root_element(), file }
    }

    pub fn place(self) -> String {
        let line = self.node.document().text_pos_at(self.node.range().start).row;
        format!("{} line {line}", self.file)
    }

    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    /// The elements at a path such as `tests/test`.
    pub fn all(self, path: &str) -> Vec<Self> {
        let mut found = vec![self];
        for name in path.split('/') {
            let children = found.into_iter().flat_map(Self::children);
            found = children.filter(|child| child.name() == name).collect();
        }
        found
    }

    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).into_iter().next()
    }

    pub fn need(self, path: &str) -> Result<Self> {
        self.first(path).with_context(|| format!("{}: <{path}> is missing", self.place()))
    }

    pub fn attribute_names(self) -> impl Iterator<Item = &'a str> {
        self.node.attributes().map(|attribute| attribute.name())
    }

    /// An empty one counts as absent.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name).filter(|value| !value.is_empty())
    }

    pub fn need_attribute(self, name: &str) -> Result<&'a str> {
        self.attribute(name).with_context(|| format!("{}: {name}=\"…\" is missing", self.place()))
    }

    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    pub fn number(self) -> Result<f64> {
        document::number(self.text()).ok_or_else(|| self.no_number(self.name(), self.text()))
    }

    pub fn number_in(self, attribute: &str) -> Result<Option<f64>> {
        let Some(text) = self.attribute(attribute) else { return Ok(None) };
        document::number(text).map(Some).ok_or_else(|| self.no_number(attribute, text))
    }

    fn no_number(self, what: &str, text: &str) -> Error {
        let found = clip(&escape(text), 40);
        anyhow!("{}: {what} must be a number of 0 or more, not {found}", self.place())
    }
}
