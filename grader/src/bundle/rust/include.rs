//! Puts in what `include!`, `include_str!` and `include_bytes!` stand for.
//!
//! A call that cannot be followed stays as it is. It is refused later, if the solution reaches it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::attributes;
use super::lex::string_value;
use super::split::{self, Form};
use super::token::{Kind, Run, Token, Tokens};
use crate::base::text::display;

pub const MACROS: [&str; 3] = ["include", "include_str", "include_bytes"];

/// Where the paths in a file's calls start from.
pub struct Folders<'a> {
    pub of_file: &'a Path,
    pub of_manifest: &'a Path,
}

/// `read` gives the tokens of a file, with its own calls expanded.
pub fn expand(
    tokens: Vec<Token>,
    folders: &Folders,
    mut read: impl FnMut(&Path) -> Result<Vec<Token>>,
) -> Result<Vec<Token>> {
    if !tokens.iter().any(|token| MACROS.contains(&token.text.as_str())) {
        return Ok(tokens);
    }
    let mut expanded = Run::default();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        if let Some(end) = attributes::end_of_inactive(&tokens, index) {
            expanded.extend(&tokens[index..end]);
            index = end;
            continue;
        }
        let is_qualified = ["std", "core"].contains(&token.text.as_str());
        let name = index + if is_qualified && tokens.text(index + 1) == "::" { 2 } else { 0 };
        let Some(file) = included_file(&tokens, name, folders) else {
            expanded.push(token.clone());
            index += 1;
            continue;
        };
        let is_statement = ["", ";", "{", "}", "]"].contains(&tokens.text_before(index));
        index = tokens.after(name + 2);

        if tokens.text(name) != "include" {
            let literal = literal(&file, tokens.text(name) == "include_str")?;
            expanded.push(token.replaced(Kind::Literal, &literal));
            continue;
        }
        let included = read(&file)?;
        let holds_items = included.is_empty() || split::outline(&included).form != Form::Other;
        if is_statement && holds_items {
            expanded.leave_out(token);
            expanded.extend(&included);
            index += usize::from(tokens.text(index) == ";");
        } else {
            expanded.push(token.replaced(Kind::Open, "("));
            expanded.extend(&included);
            expanded.push(token.followed_by("", Kind::Close, ")"));
        }
    }
    Ok(expanded.tokens)
}

fn included_file(tokens: &[Token], name: usize, folders: &Folders) -> Option<PathBuf> {
    if !MACROS.contains(&tokens.text(name)) || !tokens.is_macro_call(name) {
        return None;
    }
    let path = constant(tokens.inside(name + 2).arguments().first()?, folders)?;
    Some(folders.of_file.join(path)).filter(|file| file.is_file())
}

/// The value of a string that is a literal, the package's folder, or a `concat!` of those.
fn constant(tokens: &[Token], folders: &Folders) -> Option<String> {
    let arguments = tokens.inside(2).arguments();
    match tokens.text(0) {
        "concat" => arguments.iter().map(|part| constant(part, folders)).collect(),
        "env" if tokens.text(3) == "\"CARGO_MANIFEST_DIR\"" => {
            Some(folders.of_manifest.to_str()?.to_owned())
        }
        _ => string_value(tokens.first()?),
    }
}

fn literal(file: &Path, is_text: bool) -> Result<String> {
    let cannot_read = || format!("cannot read {}", display(file));
    if is_text {
        Ok(format!("{:?}", fs::read_to_string(file).with_context(cannot_read)?))
    } else {
        Ok(format!("b\"{}\"", fs::read(file).with_context(cannot_read)?.escape_ascii()))
    }
}
