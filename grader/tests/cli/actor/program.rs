//! The actor. It does the steps of a script, such as `hear; stdout yes; exit 1`.
//!
//! In a step's text, `|` stands for a newline, `$1` to `$3` for the trimmed text of the file that
//! this argument names, `{1}` to `{3}` for that text in quotes, `{0}` for stdin in quotes, `$k` for
//! the first argument itself, and `$heard` for the line that was heard last.
#![allow(unsafe_code)]

use std::hint::black_box;
use std::io::{self, Write};
use std::path::Path;
use std::process::exit;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

unsafe extern "C" {
    fn close(file: i32);
}

pub fn main() {
    // The script's own path is number 0, so that a helper's arguments keep their numbers.
    let args: Vec<_> = env::args().skip(1).collect();
    let mut actor = Actor { args, heard: String::new(), pace: 0 };
    actor.play(&actor.file(0));
}

struct Actor {
    args: Vec<String>,
    heard: String,
    /// The nap before each question, in ms.
    pace: u64,
}

impl Actor {
    fn play(&mut self, script: &str) {
        for step in script.trim_end_matches('\n').split("; ").filter(|step| !step.is_empty()) {
            let (name, text) = step.split_once(' ').unwrap_or((step, ""));
            self.step(name, &self.filled_in(text));
        }
    }

    fn step(&mut self, name: &str, text: &str) {
        let number = || text.parse::<u64>().unwrap();
        match name {
            // Any program's.
            "stdout" => println!("{text}"),
            "stderr" => eprintln!("{text}"),
            "exit" => exit(number() as i32),
            "abort" => std::process::abort(),
            "nap" => nap(number()),
            "think" => think(Duration::from_millis(number())),
            "loop" => think(Duration::MAX),
            "touch" => std::mem::forget(black_box(vec![1u8; (number() as usize) << 20])),
            "flood" => loop {
                let _ = io::stdout().write_all(&[b'x'; 1 << 16]);
            },
            "await" => {
                while !Path::new(text).exists() {
                    nap(1);
                }
            }
            "vandalize" => self.vandalize(),

            // A solution's.
            "echo" => _ = io::copy(&mut io::stdin(), &mut io::stdout()).unwrap(),
            "add" => println!("{}", numbers().iter().sum::<i64>()),
            "subtract" => println!("{}", numbers().into_iter().reduce(|a, b| a - b).unwrap()),
            // Of the texts between commas, the one that the spaces after the input count to.
            "pick" => {
                let input = all_input();
                let spaces = input.len() - input.trim_end().len() - 1;
                print!("{}", text.split(',').nth(spaces).unwrap());
            }

            // A dialogue's.
            "hear" => self.heard = hear().unwrap(),
            "parrot" => {
                let lines = io::stdin().lines().take(text.parse().unwrap_or(usize::MAX));
                lines.for_each(|line| println!("{}", line.unwrap()));
            }
            "pace" => self.pace = number(),
            "ask" => self.ask(number() as i32),
            // SAFETY: nothing else holds stdout.
            "close" => unsafe { close(1) },
            "result" => fs::write(&self.args[2], text).unwrap(),

            // A checker's.
            "obey" => self.play(&self.file(1)),
            "compare" => exit(i32::from(self.file(2).trim() != self.file(3).trim())),
            "score" => self.score(),
            _ if name.contains('.') => fs::write(self.args[3].clone() + name, text).unwrap(),
            _ => panic!("there is no step {name}"),
        }
    }

    fn file(&self, number: usize) -> String {
        fs::read_to_string(&self.args[number]).unwrap()
    }

    fn filled_in(&self, text: &str) -> String {
        let mut text = text.replace('|', "\n").replace("$heard", &self.heard);
        let mut fill = |mark: &str, value: &dyn Fn() -> String| {
            if text.contains(mark) {
                text = text.replace(mark, &value());
            }
        };
        fill("$k", &|| self.args[1].clone());
        fill("{0}", &|| format!("{:?}", all_input()));
        for number in 1..=3 {
            fill(&format!("${number}"), &|| self.file(number).trim().to_owned());
            fill(&format!("{{{number}}}"), &|| format!("{:?}", self.file(number)));
        }
        text
    }

    /// Says each number from 1 to the input's, and exits with this code if it gets them all back.
    fn ask(&self, code: i32) {
        for number in 1..=self.file(1).trim().parse::<u32>().unwrap() {
            nap(self.pace);
            println!("{number}");
            if hear() != Some(number.to_string()) {
                eprintln!("not {number}");
                return println!("-1");
            }
        }
        exit(code)
    }

    /// The output is the score, less the checker's argument if it has one; a word is rejected.
    fn score(&self) {
        let Ok(score) = self.file(2).trim().parse::<f64>() else { exit(1) };
        let less: f64 = self.args.get(4).map_or(0.0, |word| word.parse().unwrap());
        eprint!("points {}", score - less);
        exit(7)
    }

    /// Overwrites every file that it is handed, by a path or as stdin.
    fn vandalize(&self) {
        for path in self.args[1..].iter().map(String::as_str).chain(["/dev/stdin"]) {
            if Path::new(path).is_file() {
                let _ = fs::write(path, "9 9\n");
            }
        }
    }
}

fn all_input() -> String {
    io::read_to_string(io::stdin()).unwrap()
}

fn numbers() -> Vec<i64> {
    all_input().split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn hear() -> Option<String> {
    io::stdin().lines().next().map(Result::unwrap)
}

fn nap(ms: u64) {
    thread::sleep(Duration::from_millis(ms));
}

fn think(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {}
}
