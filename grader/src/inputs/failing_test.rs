//! Names the one test, of many in an input, on which a case fails, by running the solution again.
//!
//! Nothing here changes a verdict, so a step that meets an error has simply found nothing.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::TempPath;

use super::cause::fail_alike;
use super::format::Format;
use super::locate::{self, OnItsOwn, Ran, Runs, Symptom};
use super::split::Split;
use crate::compare::first_difference;
use crate::judge::{
    Basis, Graded, Grader, Judge, Judged, Runnable, first_solution_failure, solution_of, temporary,
};
use crate::model::{Case, Problem, Rule, Verdict};

/// The CPU time that a report may spend on failing tests that nobody asked for.
const QUICK: Duration = Duration::from_secs(1);
/// A solution that mostly waits is cheap by its CPU time, and is given up after this long.
const QUICK_BY_THE_CLOCK: Duration = Duration::from_secs(3);
/// What a run costs beyond the solution's own time.
const COST_OF_A_RUN: Duration = Duration::from_millis(3);

/// The input, the answer and the output are held in memory, if together they are no larger.
const MAX_BYTES: u64 = 64 << 20;

pub struct FailingTest {
    /// From 1.
    pub number: usize,
    pub count: usize,
    /// An input with this test alone.
    pub input: TempPath,
    /// Its part of the answer, unless a checker judged it or it crashed.
    pub expected: Option<TempPath>,
    /// Its part of the output, unless it crashed.
    pub actual: Option<TempPath>,
    /// Whether it needs the tests before it in order to fail as it did.
    pub carries_state: bool,
}

/// The failing test of a problem's first failed case, by the problem's ID.
pub type FailingTests = HashMap<String, FailingTest>;

/// The failing test of a case that holds many, however long the search takes.
pub fn failing_test(grader: &Grader, problem: &Problem, case: &Judged) -> Option<FailingTest> {
    let texts = Texts::read(problem, case)?;
    let _progress = grader.observer.progress("finding the failing test", 1);
    find(grader, problem, case, &texts, None)
}

/// The failing tests of as many of these problems as can be searched quickly.
pub fn quick_failing_tests(grader: &Grader, graded: &[&Graded]) -> FailingTests {
    let deadline = Instant::now() + QUICK_BY_THE_CLOCK;
    let mut time_left = QUICK;
    let mut search = |graded: &Graded| {
        let case = first_solution_failure(&graded.cases)?;
        let cost = |tests| (case.usage.cpu + COST_OF_A_RUN) * locate::runs_needed(tests);
        // The files are not read if even two tests would take too long.
        if cost(2) > time_left {
            return None;
        }
        let problem = graded.entry.problem().ok()?;
        let texts = Texts::read(problem, case)?;
        time_left = time_left.checked_sub(cost(texts.tests))?;
        find(grader, problem, case, &texts, Some(deadline))
    };
    graded.iter().filter_map(|graded| Some((graded.entry.id.clone(), search(graded)?))).collect()
}

fn find(
    grader: &Grader,
    problem: &Problem,
    case: &Judged,
    texts: &Texts,
    deadline: Option<Instant>,
) -> Option<FailingTest> {
    let judge = Judge::new(problem, &grader.builder).ok()?;
    let runnable = Runnable::build(problem, &solution_of(problem).ok()?, &grader.builder).ok()?;
    let mut reruns = Reruns { judge: &judge, runnable: &runnable, case, texts, deadline };
    FailingTest::find(&mut reruns)
}

/// The files of a failed case that looks as if it holds many tests.
struct Texts {
    input: Vec<u8>,
    answer: Option<Vec<u8>>,
    output: Vec<u8>,
    tests: usize,
    format: Option<Format>,
}

impl Texts {
    fn read(problem: &Problem, case: &Judged) -> Option<Self> {
        let evidence = case.evidence.as_ref()?;
        let is_dialogue = matches!(evidence.basis, Basis::Dialogue(_));
        if is_dialogue || !matches!(case.verdict(), Verdict::Wa | Verdict::Re) {
            return None;
        }
        let (input, output) = (evidence.input.path.as_path(), &*evidence.output);
        let answer = evidence.answer.as_ref().map(|answer| answer.path.as_path());

        let size = |file: &Path| file.metadata().map_or(0, |file| file.len());
        if size(input) + size(output) + answer.map_or(0, size) > MAX_BYTES {
            return None;
        }
        // A bad format is reported by the commands that need it.
        let format = problem.format.as_deref().and_then(|file| Format::read(file).ok());
        let input = fs::read(input).ok()?;
        let tests = Split::by(format.as_ref(), &input).first()?.count();
        let answer = answer.map(fs::read).transpose().ok()?;
        Some(Self { input, answer, output: fs::read(output).ok()?, tests, format })
    }

    /// Whether the answer, if there is one, has as many lines as the output.
    fn lines_match(&self) -> bool {
        let lines = |text: &[u8]| line_count(text.trim_ascii_end());
        self.answer.as_ref().is_none_or(|answer| lines(answer) == lines(&self.output))
    }
}

impl FailingTest {
    fn find(reruns: &mut Reruns) -> Option<Self> {
        let (case, texts, rule) = (reruns.case, reruns.texts, reruns.judge.problem.rule);
        let output = &texts.output;
        let symptom = match case.evidence.as_ref()?.basis {
            Basis::Difference(at) => Symptom::Differs { output, at: at.actual.offset as usize },
            Basis::Checker => Symptom::Rejected { output },
            Basis::Run if case.verdict() == Verdict::Re => Symptom::Crashed,
            Basis::Run | Basis::Dialogue(_) => return None,
        };
        let located =
            locate::locate(Split::by(texts.format.as_ref(), &texts.input), symptom, reruns)?;

        let mut expected = None;
        match symptom {
            Symptom::Differs { .. } => {
                let answer = texts.answer.as_ref()?;
                let part = part_of(rule, answer, output, located.printed.clone())?;
                // On its own, a query on a data structure is wrong too, but in another way. It is no test.
                if let OnItsOwn::Prints(alone) = &located.alone
                    && first_difference(rule, part, &alone[..]).ok()?.is_some()
                {
                    return None;
                }
                expected = Some(part);
            }
            // No run was accepted, so the checker may only have objected to the uncut answer.
            Symptom::Rejected { .. } if located.index == 0 && !texts.lines_match() => return None,
            Symptom::Rejected { .. } | Symptom::Crashed => {}
        }
        let actual = Some(&output[located.printed.clone()]).filter(|part| !part.is_empty());
        Some(Self {
            number: located.index + 1,
            count: located.split.count(),
            input: temporary(&located.split.input_of(located.index..located.index + 1)).ok()?,
            expected: expected.map(temporary).transpose().ok()?,
            actual: actual.map(temporary).transpose().ok()?,
            carries_state: located.alone != OnItsOwn::FailsAlike,
        })
    }

    /// The input that ends with this test, which is known to fail as the whole one does.
    pub fn shortest_input(&self, whole: &[u8]) -> Option<Vec<u8>> {
        if !self.carries_state {
            return fs::read(&self.input).ok();
        }
        // Carried state is only ever reported of an input that has a single split.
        Some(Split::all(whole).first()?.input_of(0..self.number))
    }
}

/// The real solution and checker, behind the search for the failing test.
struct Reruns<'a> {
    judge: &'a Judge<'a>,
    runnable: &'a Runnable,
    /// The failure that is being explained.
    case: &'a Judged,
    texts: &'a Texts,
    deadline: Option<Instant>,
}

impl Runs for Reruns<'_> {
    fn run(&mut self, input: &[u8]) -> Option<Ran> {
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return None;
        }
        match self.judge.output_of(self.runnable, input).ok()? {
            Ok(output) if output.metadata().ok()?.len() > MAX_BYTES / 2 => None,
            Ok(output) => fs::read(output).ok().map(Ran::Printed),
            Err(failure) => {
                let is_crash = failure.verdict == Verdict::Re;
                (is_crash && fail_alike(&failure, &self.case.judgement))
                    .then_some(Ran::CrashedAlike)
            }
        }
    }

    fn is_rejected_alike(&mut self, input: &[u8], output: &[u8]) -> Option<bool> {
        let input = temporary(input).ok()?;
        // Where the answer cannot be cut to match, it goes whole: most checkers stop reading it
        // after the input's last test.
        let answer = match self.texts.answer.as_deref() {
            Some(answer) if self.texts.lines_match() => {
                Some(temporary(split_after(answer, line_count(output)).0).ok()?)
            }
            Some(answer) => Some(temporary(answer).ok()?),
            None => None,
        };
        let case = Case {
            name: self.case.name.clone(),
            input: input.to_path_buf(),
            answer: answer.as_ref().map(|answer| answer.to_path_buf()),
        };
        let judgement = self.judge.case(self.runnable, &case).judgement;
        match judgement.is_accepted() {
            true => Some(false),
            false => (judgement == self.case.judgement).then_some(true),
        }
    }
}

/// The part of the answer that belongs to one test. No run can show that, so it goes by what the
/// output has right before and after the test.
///
/// `printed` is the test's part of the output, and holds the first difference. None if the
/// difference may as well be lines that an earlier test left out.
fn part_of<'a>(
    rule: Rule,
    answer: &'a [u8],
    output: &[u8],
    printed: Range<usize>,
) -> Option<&'a [u8]> {
    let agree = |a: &[u8], b: &[u8]| matches!(first_difference(rule, a, b), Ok(None));
    let (before, own) = (&output[..printed.start], &output[printed.clone()]);
    let after = &output[printed.end..];
    let (earlier, rest) = split_after(answer, line_count(before));
    if !agree(earlier, before) {
        return None;
    }

    // If all later lines are right, the test's part is what is left before them.
    let left = line_count(rest.trim_ascii_end()).checked_sub(line_count(after.trim_ascii_end()));
    let exact = left.map(|lines| split_after(rest, lines)).filter(|(_, later)| agree(later, after));
    let part = exact.map_or(split_after(rest, line_count(own)).0, |(part, _)| part);

    let missing = left.unwrap_or(0).saturating_sub(line_count(own.trim_ascii_end()));
    let starts_right = agree(split_after(part, 1).0, split_after(own, 1).0);
    if missing > 0 && !starts_right && !before.is_empty() {
        let is_only_late = agree(split_after(part, missing).1, own);
        if exact.is_none() || is_only_late {
            return None;
        }
    }
    Some(part)
}

fn line_count(text: &[u8]) -> usize {
    let is_unended = text.last().is_some_and(|&last| last != b'\n');
    memchr::memchr_iter(b'\n', text).count() + usize::from(is_unended)
}

fn split_after(text: &[u8], lines: usize) -> (&[u8], &[u8]) {
    let Some(last) = lines.checked_sub(1) else { return (&[], text) };
    text.split_at(memchr::memchr_iter(b'\n', text).nth(last).map_or(text.len(), |end| end + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_part_is_found_or_left_unsaid() {
        // Brackets mark the test's part of the output.
        for (answer, output, part) in [
            ("1\n2\n3\n", "1\n[0\n]3\n", Some("2\n")),
            ("1\n2\n3\n", "1\n[0\n]0\n", Some("2\n")),
            ("1\n2\n3", "1\n2\n[0\n]", Some("3")),
            ("1\nYES\n4 5\n3\n", "1\n[NO\n]3\n", Some("YES\n4 5\n")),
            ("1\nNO\n3\n", "1\n[YES\n4 5\n]3\n", Some("NO\n")),
            ("1\n1\n2\n3\n", "1\n[2\n]3\n", None),
            ("1\nYES\n4 5\n3\n", "1\n[NO\n]0\n", None),
            ("1 2 3\n", "1 [0 ]3\n", None),
        ] {
            let printed = output.find('[').unwrap()..output.find(']').unwrap() - 1;
            let output = output.replace(['[', ']'], "");
            let found = part_of(Rule::default(), answer.as_bytes(), output.as_bytes(), printed);
            assert_eq!(found, part.map(str::as_bytes), "{output:?}");
        }
    }
}
