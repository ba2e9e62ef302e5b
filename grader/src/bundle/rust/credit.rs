//! The notices that stay with another author's crate.

use super::packages::Package;
use super::tree::Tree;
use crate::bundle::notice;

/// Says whose crate this is. One of the user's own that has no licence needs no word.
pub fn of_package(package: &Package, tree: &Tree) -> Vec<String> {
    let about = &package.about;
    let files = notice::licence_files(&package.folder(), &tree.files[0]);
    let licence = notice::lines(about.license.as_deref(), &files);
    if licence.is_empty() && about.source.is_none() {
        return Vec::new();
    }
    let mut title = format!("{} {}", about.name, about.version);
    if !about.authors.is_empty() {
        title += &format!(", by {}", about.authors.join(", "));
    }
    let lines = [title].into_iter().chain(about.repository.clone()).chain(licence);
    lines.map(|line| line.replace(['\n', '\r'], " ")).collect()
}

/// The paragraphs on copyright among the comments with which a file starts.
pub fn legal_comments(head: &str) -> Option<String> {
    let code: Vec<_> = head.lines().filter(|line| !line.starts_with("//!")).collect();
    let text = code.join("\n");
    let is_whole = |paragraph: &&str| {
        let is_block = paragraph.starts_with("/*") && paragraph.ends_with("*/");
        let is_plain = |line: &str| line.starts_with("//") && !line.starts_with("///");
        is_block && !paragraph[2..].starts_with(['*', '!']) || paragraph.lines().all(is_plain)
    };
    let paragraphs = text.split("\n\n").map(str::trim).filter(is_whole);
    let legal: Vec<_> = paragraphs.filter(|paragraph| notice::is_legal(paragraph)).collect();
    (!legal.is_empty()).then(|| legal.join("\n"))
}
