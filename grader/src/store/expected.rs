//! Writes `submissions/expected.toml`.

use toml::Value;

use crate::model::Verdict;
use crate::model::expectation::{Score, Submission};

pub fn text(submissions: &[Submission]) -> String {
    let mut text =
        "# What these submissions must get, in place of what their folders ask.\n".to_owned();
    for submission in submissions.iter().filter(|submission| !submission.is_usual()) {
        for (index, expectation) in submission.expectations.iter().enumerate() {
            let score = expectation.score.map(|score| match score {
                Score::Between(least, most) if least == most => Value::from(least),
                Score::Between(least, most) => Value::from(vec![least, most]),
                Score::Partial => Value::from("partial"),
            });
            let keys = [
                ("name", Some(submission.name.as_str().into())),
                (
                    "extra_sources",
                    submission.extra_sources.clone().filter(|_| index == 0).map(Value::from),
                ),
                (
                    "cases",
                    (!expectation.cases.is_empty()).then(|| expectation.cases.clone().into()),
                ),
                ("verdict", list(&expectation.verdict)),
                ("allowed", list(&expectation.allowed)),
                ("required", list(&expectation.required)),
                ("group", expectation.group.clone().map(Value::from)),
                ("score", score),
            ];
            text += "\n[[submission]]\n";
            for (key, value) in keys {
                text.extend(value.map(|value| format!("{key} = {value}\n")));
            }
        }
    }
    text
}

fn list(verdicts: &[Verdict]) -> Option<Value> {
    let names: Vec<String> = verdicts.iter().map(Verdict::to_string).collect();
    (!names.is_empty()).then(|| names.into())
}
