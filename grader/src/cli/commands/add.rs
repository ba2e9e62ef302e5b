use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::{NamedTempFile, TempPath};

use super::options::One;
use crate::base::text::{self, shown};
use crate::cli::terminal;
use crate::judge::{self, Helper};
use crate::lang::Builder;
use crate::load::problem::cases::Half;
use crate::load::problem::{Problem, Role};
use crate::load::workspace::Workspace;
use crate::model::verdict::Exit;
use crate::process::Runner;
use crate::store::Additions;
use crate::store::case::{Shelf, Stored};

/// A terminal drops what is typed or pasted beyond this on one line.
const TERMINAL_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

/// Store a case from files, a pipe or pasted text
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grader add cf1873a sample                     paste the input, then the answer
  grader add cf1873a --input a.txt --answer b.txt
  echo 15 | grader add usaco-rock largest       the reference gives the answer
  grader add poj1753 all-black --generate 65535 the generator gives the input")]
pub struct Args {
    #[command(flatten)]
    problem: One,
    /// The case's name [default: the lowest free number]
    name: Option<String>,
    /// The input's file, or - for stdin [default: stdin]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Take the generator's input number K
    #[arg(long, value_name = "K", conflicts_with = "input")]
    generate: Option<u64>,
    /// The answer's file, or - for stdin [default: the reference's output]
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let problem = self.problem.load(workspace)?;
        let shelf = Shelf::open(&problem.testdata)?;
        let name = self.name.clone().unwrap_or_else(|| shelf.free_number());
        let name = match name.rsplit_once('.') {
            Some((stem, end)) if Half::of_extension(end).is_some() => stem,
            _ => &name,
        };
        shelf.check_name(name)?;
        if self.input.is_none() && self.generate.is_none() && io::stdin().is_terminal() {
            // Said before the user has pasted anything.
            ensure!(
                !shelf.has_answer(name),
                "{} has a case {name}; choose another name",
                problem.id
            );
        }
        let (builder, runner) = (Builder::new(workspace, false), Runner::take()?);

        let (input, mut answer) = self.gather(&problem, &builder, &runner)?;

        let given = judge::input_as_given(&problem, &input, &runner)?;
        let validator = Helper::build(&problem, Role::Validator, &builder);
        if let Err(error) = validator.and_then(|v| v.map_or(Ok(()), |v| v.validate(&given.path))) {
            terminal::warn(format!("{error:#}"));
        }
        let mut remark = String::new();
        if answer.is_none() {
            (answer, remark) = find_answer(&problem, &builder, &given.path)
                .context("the case was not stored, for want of an answer")?;
        }

        let mut additions = Additions::default();
        let place = shown(&shelf.path(name, "in"));
        match shelf.put(&mut additions, name, &input, answer.as_deref())? {
            Stored::Conflict => bail!("{place} exists with other content; choose another name"),
            Stored::Same => terminal::say(format!("{place} already holds this case"))?,
            Stored::New => {
                let files = additions.keep().iter().map(|path| shown(path)).collect::<Vec<_>>();
                terminal::say(format!("stored {}{remark}", files.join(" and ")))?;
            }
        }
        Ok(Exit::Success)
    }

    /// The input, and the answer if the user gives one.
    fn gather(
        &self,
        problem: &Problem,
        builder: &Builder,
        runner: &Runner,
    ) -> Result<(TempPath, Option<TempPath>)> {
        let stdin = Path::new("-");
        let file = self.input.as_deref().unwrap_or(stdin);
        let from_stdin = file == stdin && self.generate.is_none();
        let typed = from_stdin && io::stdin().is_terminal();
        ensure!(
            typed || !from_stdin || self.answer.as_deref() != Some(stdin),
            "the input and the answer cannot both come from one pipe"
        );
        let input = match self.generate {
            Some(k) => {
                let generator = Helper::build(problem, Role::Generator, builder)?;
                generator
                    .with_context(|| format!("{} has no generator", problem.id))?
                    .generate(k)?
            }
            None => take(file, "Paste the input, then press Ctrl-D on an empty line:", runner)?,
        };
        let has_text = |file: &TempPath| file.metadata().is_ok_and(|file| file.len() > 0);
        ensure!(
            !from_stdin || has_text(&input),
            "no input was given; pipe it in, or name a file with --input"
        );
        let prompt = "Paste the answer, then press Ctrl-D (at once, to give none):";
        let answer = match self.answer.as_deref() {
            Some(file) => Some(take(file, prompt, runner)?),
            None if typed => Some(take(stdin, prompt, runner)?).filter(has_text),
            None => None,
        };
        Ok((input, answer))
    }
}

/// A copy of a file, which may be a pipe, or of stdin for `-`.
fn take(file: &Path, prompt: &str, runner: &Runner) -> Result<TempPath> {
    let mut copy: NamedTempFile = runner.scratch_file()?;
    if file != "-" {
        let copied = io::copy(&mut text::open(file)?, copy.as_file_mut());
        copied.with_context(|| format!("cannot read {}", shown(file)))?;
    } else if io::stdin().is_terminal() {
        terminal::note(prompt);
        let mut text = Vec::new();
        io::stdin().read_to_end(&mut text)?;
        ensure!(
            text.split(|&byte| byte == b'\n').all(|line| line.len() < TERMINAL_LINE),
            "the terminal cuts a line after {TERMINAL_LINE} bytes; use a file or a pipe for this case"
        );
        copy.write_all(&text)?;
    } else {
        io::copy(&mut io::stdin(), copy.as_file_mut())?;
    }
    Ok(copy.into_temp_path())
}

/// The reference's answer, if it can give one, and what to tell the user.
fn find_answer(
    problem: &Problem,
    builder: &Builder,
    input: &Path,
) -> Result<(Option<TempPath>, String)> {
    if problem.helper(Role::Interactor)?.is_some() {
        return Ok((None, "; the interactor judges it".into()));
    }
    Ok(match Helper::build(problem, Role::Reference, builder)? {
        Some(reference) => {
            (Some(reference.answer(input)?), format!("; the answer is from {}", reference.name()))
        }
        None if problem.helper(Role::Checker)?.is_some() => {
            (None, " with no answer; the checker judges it".into())
        }
        None => (None, " with no answer, so it is UNCHECKED until it has one".into()),
    })
}
