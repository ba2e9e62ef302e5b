//! `import`, and what it says of all that it took, made and left.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::options::plain_grader;
use crate::base::order;
use crate::base::text::{count, display, millis, some_of};
use crate::model::{Exit, Folders, Problem, Role};
use crate::package::{self, Imported, Made, Skipped, Taken};
use crate::report::suggest;
use crate::report::terminal::{self, BOLD, DOUBTFUL, Page};
use crate::workspace::Workspace;

/// Make a problem of a contest package, or take a download's cases into one that exists
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "\
Examples:
  grader import hello ~/Downloads/hello.zip    a new ID: limits, cases, checker, submissions
  grader import ncpc ~/Downloads/ncpc2024      a folder of packages: ncpc-NAME for each
  grader import usaco-rock rock.zip            an ID that exists: only the cases
  grader import cf ~/contest/.cph              another tool's cases: cf-NAME for each source

It reads Kattis, Polygon, library-checker, Hydro and Luogu packages. To make what one leaves out,
it runs the package's generators and solutions, with your rights."
)]
pub struct Args {
    /// The problem's ID or folder [default: the problem you stand in]
    id: Option<String>,
    /// A folder, a zip file or a .tar.gz; cph's or cargo-compete's file; or a source, for its cases
    path: PathBuf,
    /// Start none of the package's programs, and say what is then missing
    #[arg(long)]
    no_run: bool,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let id = match &self.id {
            Some(word) if !word.contains(['*', '?', '[']) => workspace.id_from(word),
            pattern => workspace.select_one(pattern.as_ref())?,
        };
        let path = dunce::canonicalize(&self.path);
        let path = path.with_context(|| format!("cannot read {}", display(&self.path)))?;

        let (mut made, mut tried, mut failed) = (Vec::new(), 0, 0);
        package::import(
            &plain_grader(workspace),
            &id,
            &path,
            !self.no_run,
            &mut |one, outcome| {
                tried += 1;
                match outcome {
                    Imported::Made(problem) => {
                        made.push(one.to_owned());
                        made_page(&problem)?.print()
                    }
                    Imported::Taken(taken) => {
                        taken_page(one, &workspace.folders(one), &taken, &self.path).print()?;
                        let has_any = !taken.names.is_empty() || taken.already_there > 0;
                        ensure!(has_any || one != id, "nothing was taken from {}", display(&path));
                        failed += usize::from(!has_any);
                        Ok(())
                    }
                    Imported::Refused(reasons) => {
                        failed += 1;
                        let reasons = reasons.join("\n");
                        terminal::error(format!("{one} is not imported, because of\n{reasons}"));
                        Ok(())
                    }
                }
            },
        )?;
        next_steps(&id, &made).print()?;
        match failed {
            0 => Ok(Exit::Success),
            _ if tried == 1 => Ok(Exit::CannotJudge),
            _ => bail!("{failed} of the {tried} packages were not imported"),
        }
    }
}

fn made_page(Made { problem, package, work }: &Made) -> Result<Page> {
    let mut page = Page::default();
    page.plain("made ").put(BOLD, &problem.id);
    if let Some(format) = package.format {
        page.plain(format!(" from a {format} package"));
    }
    if let Some(title) = &problem.settings.title {
        page.plain(format!(": {title}"));
    }
    page.end();

    let mut limits = format!("{}, {}", millis(problem.limits.cpu), problem.limits.memory);
    if let (Some((slowest, by)), Some(timing)) = (&work.slowest, &package.timing) {
        let (multiplier, slowest) = (timing.multiplier, millis(*slowest));
        limits += &format!("; the time is {multiplier} × the {slowest} of {by}, rounded up");
    } else if package.format.is_none() && problem.settings.url.is_none() {
        limits += ", by default: set them in problem.toml";
    }
    let mut cases = package.cases.len().to_string();
    if work.inputs > 0 {
        cases += &format!("; {} generated", count(work.inputs, "input"));
    }
    if let Some((answers, by)) = &work.answers {
        cases += &format!("; {} made by {by}", count(*answers, "answer"));
    }
    let mut rows = vec![("limits", limits), ("cases", cases), ("checked by", checked_by(problem)?)];
    let groups = &problem.settings.groups;
    if !groups.is_empty() {
        let points = groups.iter().fold(0.0, |sum, group| sum + group.points);
        rows.push(("groups", format!("{}, worth {points} in all", groups.len())));
    }
    if !package.submissions.is_empty() {
        rows.push(("submissions", package.submissions.len().to_string()));
    }
    for (what, value) in rows {
        page.plain(format!("  {what:<13}{value}")).end();
    }
    list_skipped(&mut page, 2, &[&package.no_cases[..], &package.skipped].concat());
    for note in &package.notes {
        page.pad(2).put(DOUBTFUL, "note: ").line(note);
    }
    for missing in &work.missing {
        page.pad(2).put(DOUBTFUL, "missing: ").line(missing);
    }
    if problem.settings.missing.is_some() {
        page.line("  It grades as FAIL until you remove the key `missing` from its problem.toml.");
    }
    Ok(page)
}

fn checked_by(problem: &Problem) -> Result<String> {
    let mut helpers = Vec::new();
    for role in [Role::Interactor, Role::Checker] {
        if problem.has(role)? {
            helpers.push(format!("its {}", role.name()));
        }
    }
    Ok(if helpers.is_empty() { problem.rule.to_string() } else { helpers.join(" and ") })
}

fn taken_page(id: &str, folders: &Folders, taken: &Taken, path: &Path) -> Page {
    let mut page = Page::default();
    if !taken.rules_left.is_empty() {
        page.put(DOUBTFUL, format!("{id} exists, so it gets only cases."));
        let rules = taken.rules_left.join("\n");
        page.line(format!(" These decide verdicts, and are left:\n{rules}"));
    }
    if taken.has_more_for_a_new_id {
        let import = suggest::command("import", &["NEW-ID", &path.to_string_lossy()], &[]);
        page.line(format!("`{import}` makes a problem of the whole package"));
    }
    let folder = display(&folders.testdata);
    page.plain(format!("took {} into {folder}", count(taken.names.len(), "case")));
    if !taken.names.is_empty() {
        page.plain(": ").plain(some_of(taken.names.iter().map(String::as_str)));
    }
    page.end();
    if taken.already_there > 0 {
        page.line(format!("{} already there, unchanged", count(taken.already_there, "case")));
    }
    list_skipped(&mut page, 0, &taken.skipped);
    page
}

fn list_skipped(page: &mut Page, indent: usize, skipped: &[Skipped]) {
    for (why, names) in order::grouped(skipped.iter().map(|it| (&*it.why, &*it.what))) {
        page.pad(indent).line(format!("left {} ({why}): {}", names.len(), some_of(names)));
    }
}

/// `id` is what the user gave, and `made` the problems that came of it.
fn next_steps(id: &str, made: &[String]) -> Page {
    let mut page = Page::default();
    let which = match made {
        [] => return page,
        [only] => only.clone(),
        _ => format!("{id}-*"),
    };
    page.end().line("Next:");
    for name in ["verify", "grade"] {
        page.pad(2).put(BOLD, suggest::command(name, &[&which], &[])).end();
    }
    page
}
