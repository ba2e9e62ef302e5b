//! What a submission must get.

use super::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};

/// The verdicts that a submission can earn on a case.
pub const EARNED: [Verdict; 7] = [Ac, Pc, Wa, Tle, Mle, Ole, Re];
/// Kattis's one verdict for a program that ends badly.
pub const CRASHES: [Verdict; 3] = [Re, Mle, Ole];

/// Every part that is set must hold. An empty list sets nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectation {
    /// Patterns for the cases that the three lists are about; by default all.
    pub cases: Vec<String>,
    /// The verdict, which is that of the first case that is not AC, is one of these.
    pub verdict: Vec<Verdict>,
    /// Every case gets one of these.
    pub allowed: Vec<Verdict>,
    /// Some case gets one of these.
    pub required: Vec<Verdict>,
    pub score: Option<Score>,
    /// The group that `score` is about; by default the problem.
    pub group: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score {
    /// Both ends count.
    Between(f64, f64),
    /// More than nothing and less than all.
    Partial,
}

#[derive(Clone, Default, PartialEq)]
pub struct Submission {
    /// Its path under `submissions/`.
    pub name: String,
    pub expectations: Vec<Expectation>,
    /// In place of the problem's.
    pub extra_sources: Option<Vec<String>>,
}

impl Submission {
    /// For those that are not usual, in `problems/ID/`.
    pub const FILE: &str = "submissions/expected.toml";
    pub const NOT_SET_UP: &str = "its language is not set up";

    /// The one at that path in `problems/ID/`, held to the name of its folder.
    pub fn at(path: &str) -> Self {
        let name = path.strip_prefix("submissions/").unwrap_or(path).to_owned();
        let folder = name.split('/').next().unwrap_or_default();
        let expectations = Expectation::of_folder(folder).into_iter().collect();
        Self { name, expectations, extra_sources: None }
    }

    /// Whether its folder's name says all there is to say.
    pub fn is_usual(&self) -> bool {
        *self == Self::at(&self.name)
    }
}

impl Expectation {
    pub fn of_cases(allowed: &[Verdict], required: &[Verdict]) -> Self {
        Self { allowed: allowed.to_vec(), required: required.to_vec(), ..Self::default() }
    }

    /// What the name of a folder under `submissions/` asks for.
    pub fn of_folder(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let of_score = |score| Self { score: Some(score), ..Self::default() };
        match name.as_str() {
            "accepted" => return Some(Self::of_cases(&[Ac], &[])),
            "partially_accepted" => return Some(of_score(Score::Partial)),
            "rejected" => return Some(Self::of_cases(&[], &EARNED[1..])),
            "wrong_answer" => return Some(Self::of_cases(&[Ac, Pc, Wa], &[Wa])),
            "time_limit_exceeded" => return Some(Self::of_cases(&[Ac, Pc, Wa, Tle], &[Tle])),
            "run_time_error" | "runtime_error" => return Some(Self::of_cases(&[], &CRASHES)),
            "brute_force" => {
                let failures = [Tle, Mle, Ole, Re];
                return Some(Self::of_cases(&[Ac, Pc, Tle, Mle, Ole, Re], &failures));
            }
            _ => {}
        }
        let (least, most) = name.split_once('-').unwrap_or((&name, &name));
        if let (Some(least), Some(most)) = (points(least), points(most)) {
            return (least <= most).then(|| of_score(Score::Between(least, most)));
        }
        let verdict = name.split("-or-").map(verdict_called).collect::<Option<_>>()?;
        Some(Self { verdict, ..Self::default() })
    }
}

pub fn verdict_called(word: &str) -> Option<Verdict> {
    EARNED.into_iter().find(|verdict| verdict.to_string().eq_ignore_ascii_case(word))
}

fn points(word: &str) -> Option<f64> {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    word.parse().ok().filter(|_| is_plain)
}
