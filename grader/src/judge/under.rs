//! A command that a program is started under: a debugger, a profiler or a tracer.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

pub struct Under {
    /// It is not empty.
    words: Vec<String>,
}

#[derive(Clone, Copy)]
enum Debugger {
    Gdb,
    Lldb,
}

impl Under {
    /// `None` if the line holds no command.
    pub fn parse(line: &str) -> Option<Self> {
        shlex::split(line).filter(|words| !words.is_empty()).map(|words| Self { words })
    }

    /// A debugger reads the user's commands from stdin, so that cannot be the program's input.
    pub fn is_debugger(&self) -> bool {
        self.debugger().is_some()
    }

    fn debugger(&self) -> Option<Debugger> {
        let name = Path::new(&self.words[0]).file_name()?.to_str()?;
        name.split('-').find_map(|part| match part {
            "gdb" => Some(Debugger::Gdb),
            "lldb" => Some(Debugger::Lldb),
            _ => None,
        })
    }

    /// The whole command. A debugger is told to give `input` to the program.
    pub(super) fn around(
        &self,
        program: &[OsString],
        input: Option<&Path>,
    ) -> Result<Vec<OsString>> {
        let mut words = self.words.clone();
        if let (Some(debugger), Some(input)) = (self.debugger(), input) {
            let input = shlex::try_quote(&input.to_string_lossy())?.into_owned();
            let setting = match debugger {
                Debugger::Gdb => {
                    let arguments: Vec<_> =
                        program[1..].iter().map(|word| word.to_string_lossy()).collect();
                    let arguments = shlex::try_join(arguments.iter().map(|word| &**word))?;
                    ["-ex".into(), format!("set args {arguments} < {input}")]
                }
                Debugger::Lldb => ["-O".into(), format!("settings set target.input-path {input}")],
            };
            words.splice(1..1, setting);
        }
        Ok(words.into_iter().map(OsString::from).chain(program.iter().cloned()).collect())
    }
}
