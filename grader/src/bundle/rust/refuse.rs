//! What the solution reaches and no single file can hold.

use anyhow::{Result, bail};

use super::packages::SOLUTION;
use super::reach::Reached;
use super::split::Form;
use super::token::{Token, Tokens};
use super::tree::Tree;
use super::{attributes, include};
use crate::base::text::display;

pub fn what_cannot_be_pasted(tree: &Tree, reached: &Reached) -> Result<()> {
    for (&(_, id), &user) in &reached.needs {
        let package = &tree.packages.all[id];
        if package.is_pasted && package.is_procedural_macro {
            let mut holders = tree.ancestors(user).map(|id| &tree.items[id]);
            let first = holders.find_map(|item| item.tokens.first());
            bail!(
                "{} uses {}, and a procedural macro cannot be pasted: write out the code that it \
                 makes, or remove the import if nothing uses it",
                first.map_or_else(|| display(&tree.package_of(user).root), |it| tree.place(it)),
                package.about.name
            );
        }
    }
    for (&id, &root) in &tree.roots {
        let package = &tree.packages.all[id];
        if id != SOLUTION && reached.kept[root] && package.has_build_script {
            let advice = match package.about.source {
                Some(_) => "do without it, or leave it out of `bundle` if the judge has it",
                None => "put what the script makes under src/, and remove the script",
            };
            bail!("{} has a build script, which cannot be pasted: {advice}", package.about.name);
        }
    }
    let kept = tree.items.iter().zip(&reached.kept).filter(|&(_, &is_kept)| is_kept);
    for (item, _) in kept.filter(|(item, _)| item.form != Form::Inactive) {
        refuse_reading(tree, &item.tokens)?;
    }
    Ok(())
}

/// Refuses the macros that read this machine while the file is compiled.
fn refuse_reading(tree: &Tree, tokens: &[Token]) -> Result<()> {
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let name = token.text.as_str();
        if include::MACROS.contains(&name) && tokens.is_macro_call(index) {
            bail!(
                "{}: the file of this {name}! cannot be found, so it cannot be pasted: name it by \
                 a plain string, from the folder of the source",
                tree.place(token)
            );
        }
        let asks_cargo = name == "option_env" && tokens.text(index + 3).starts_with("\"CARGO");
        if (name == "env" || asks_cargo) && tokens.is_macro_call(index) {
            bail!(
                "{}: {name}!({}) reads a variable that a judge does not set: write its value there",
                tree.place(token),
                tokens.text(index + 3)
            );
        }
        index = attributes::end_of_inactive(tokens, index).unwrap_or(index + 1);
    }
    Ok(())
}
