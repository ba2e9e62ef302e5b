//! What the tests of every language share.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// The user's files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// What a command prints there. It must succeed.
    #[track_caller]
    pub fn run(&self, command: &mut Command) -> String {
        let output = command.current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n")
    }
}

/// Compiles a paste far from the user's files, and runs it.
#[track_caller]
pub fn assert_prints_three(text: &str, file: &str, compiler: &[&str]) {
    let alone = Folder::with(&[(file, text)]);
    alone.run(Command::new(compiler[0]).args(&compiler[1..]).args([file, "-o", "main.exe"]));
    assert_eq!(alone.run(&mut Command::new(alone.path("main.exe"))), "3\n", "{text}");
}

/// Each text marks what must be left out by the word `unwanted`.
#[track_caller]
pub fn assert_lean(text: &str) {
    assert!(!text.to_lowercase().contains("unwanted"), "{text}");
}

/// Whether a test is to be skipped for want of a program. It fails where none may be.
pub fn lacks(program: &str) -> bool {
    let is_missing = which::which(program).is_err();
    assert!(!is_missing || std::env::var_os("GRADER_TESTS_NO_SKIP").is_none(), "no {program}");
    is_missing
}
