//! `stress` on small inputs against its peers, and the cost of a format's large inputs.

use std::fs;
use std::path::Path;

use crate::measure::{is_installed, race, ratio, report, run};
use crate::parts::GRADER;

const INPUTS: usize = 500;
const SMALL: &str = "n\na[n]\n\n1 <= n <= 10\n1 <= a <= 1e9\n";
const LARGE: &str = "n\na[n]\n\n1 <= n <= SIZE\n-1e9 <= a <= 1e9\n";

const SUM: &str = "#include <bits/stdc++.h>\nusing namespace std;\n\
    int main() { ios::sync_with_stdio(false); int n; cin >> n; long long sum = 0, x;\n\
    while (n--) { cin >> x; sum += x; } cout << sum << '\\n'; }\n";
const GENERATOR: &str = "#include <bits/stdc++.h>\nusing namespace std;\n\
    int main(int, char** words) { mt19937 random(atoi(words[1])); int n = random() % 10 + 1;\n\
    cout << n << '\\n'; while (n--) cout << random() % 1000000000 + 1 << \" \\n\"[!n]; }\n";

fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

/// A problem that adds up a list, with one small case.
fn add_problem(root: &Path, id: &str) {
    write(root, &format!("solutions/{id}.cpp"), SUM);
    write(root, &format!("testdata/{id}/1.in"), "1\n1\n");
    write(root, &format!("testdata/{id}/1.out"), "1\n");
}

pub fn small_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for (id, file, text) in
        [("format", "input.format", SMALL), ("generator", "generator.cpp", GENERATOR)]
    {
        add_problem(root, id);
        write(root, &format!("problems/{id}/reference.cpp"), SUM);
        write(root, &format!("problems/{id}/{file}"), text);
    }
    for (name, source) in [("solution", SUM), ("brute", SUM), ("gen", GENERATOR)] {
        write(root, &format!("{name}.cpp"), source);
        run(root, 0, &["g++", "-O2", "-o", name, &format!("{name}.cpp")]);
    }
    // Each side also runs once with one input, so that what it spends on builds can be taken off.
    let per_input = |words: &dyn Fn(&str) -> Vec<String>| {
        let with = |inputs: usize| {
            let words = words(&inputs.to_string());
            _ = run(root, 0, &words.iter().map(String::as_str).collect::<Vec<_>>());
        };
        let [many, one] = race(3, [&|| with(INPUTS + 1), &|| with(1)]);
        many - one
    };
    let line = |line: String| shlex::split(&line).unwrap();
    let stress = |id| per_input(&|runs| line(format!("'{GRADER}' stress {id} --runs {runs}")));
    // An input that comes again is not run, so only the different ones count.
    let by_format = stress("format") * INPUTS as f64 / different_inputs(root);
    let ours = [("a format", by_format), ("a generator", stress("generator"))];

    let each = "./gen $i >in; ./solution <in >out; ./brute <in >ans; cmp -s out ans || exit 1";
    let shell =
        per_input(&|runs| line(format!("bash -c 'for i in $(seq {runs}); do {each}; done'")));
    let mut peers = vec![("the shell loop", shell)];
    if is_installed("quicktest") {
        let command = "quicktest cmp -t solution.cpp -c brute.cpp -g gen.cpp --tc";
        peers.push(("quicktest", per_input(&|runs| line(format!("{command} {runs}")))));
    }
    for (peer, theirs) in peers {
        for (way, own) in ours {
            ratio(&format!("{peer} / stress with {way}, {INPUTS} inputs"), theirs, own);
        }
    }
}

fn different_inputs(root: &Path) -> f64 {
    let mut stress = std::process::Command::new(GRADER);
    stress.args(["stress", "format", "--runs", &INPUTS.to_string()]).current_dir(root);
    let report = String::from_utf8(stress.output().unwrap().stdout).unwrap();
    let count = report.split_once("only ").and_then(|(_, rest)| rest.split(' ').next());
    count.map_or(INPUTS as f64, |count| count.parse().unwrap())
}

pub fn large_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for size in ["2e5", "1e6", "1e7"] {
        add_problem(root, size);
        write(root, &format!("problems/{size}/input.format"), &LARGE.replace("SIZE", size));
    }
    let case = |id: &str| format!("testdata/{id}/big.limits.in");
    // `add` makes the input, checks it as it is made and again as text, and stores it.
    let make = |id: &str| {
        let _ = fs::remove_file(root.join(case(id)));
        run(root, 0, &[GRADER, "add", id, "big.limits", "--generate", "58"]);
    };
    let check =
        |id: &str| _ = run(root, 0, &[GRADER, "add", id, "big.limits", "--input", &case(id)]);
    let read =
        format!("f = open('{}'); f.readline(); list(map(int, f.readline().split()))", case("1e6"));
    let python = std::process::Command::new("python3")
        .args(["-c", "import sys; print(sys.executable)"])
        .output();
    let python = String::from_utf8(python.unwrap().stdout).unwrap();
    let python = || _ = run(root, 0, &[python.trim(), "-c", &read]);

    let [made, checked, read, made_10, checked_10] =
        race(7, [&|| make("1e6"), &|| check("1e6"), &python, &|| make("1e7"), &|| check("1e7")]);
    ratio("making and storing 10^6 numbers / Python reading them", made, read);
    ratio("checking them / Python reading them", checked, read);
    ratio("making 10^7 numbers / 10^6", made_10, made);
    ratio("checking 10^7 numbers / 10^6", checked_10, checked);

    add_problem(root, "plain");
    let copy = |id: &str| _ = run(root, 0, &[GRADER, "copy", id, "--stdout"]);
    let [with_format, without] = race(7, [&|| copy("2e5"), &|| copy("plain")]);
    report("what the largest inputs add to copy, for 2e5 numbers", with_format - without, "s");
}
