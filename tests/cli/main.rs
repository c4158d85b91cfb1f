//! The command line, run as a user runs it.
#![cfg(feature = "cli")]

mod bugs;
mod folders;
mod grammars;
mod journals;
mod learn;
mod leftovers;
mod long_runs;
mod messages;
mod mistakes;
mod outputs;
mod processes;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_cfglearn");
const LISTS: &str = r#"list ::= "[" (item ("," item)*)? "]"
item ::= list | "a" | "b"
"#;
const EXAMPLES: [&str; 4] = ["[]", "[a,b]", "[[a],b,[]]", "[b,[[a,a]]]"];
/// Runs the parser as a worker, which keeps the tests quick.
const WORKER: &str = "--worker --oracle 'python3 -S parser.py worker'";
/// Runs the parser once for each query.
const COMMAND: &str = "--oracle 'python3 -S parser.py {}'";

/// A folder to work in, with examples in `examples/`, their grammar in `lists.bnf` and an oracle in `parser.py`.
struct Project(TempDir);

struct Outcome {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        for (number, example) in EXAMPLES.iter().enumerate() {
            project.write(&format!("examples/{number}.list"), example);
        }
        project.write("lists.bnf", LISTS);
        project.write("tmp/.keep", "");
        project.parser_that("");
        project
    }

    /// Makes the parser run a line of Python on each input, `data`, before it judges it.
    fn parser_that(&self, fault: &str) {
        self.write("parser.py", include_str!("parser.py").replace("pass  # A test may put a fault here.", fault));
    }

    /// Every input that the parser has got.
    fn asked(&self) -> Vec<String> {
        processes::lines(&self.path("asked"))
    }

    /// Checks `grammar.json` against `LISTS`.
    #[track_caller]
    fn has_learned_lists(&self) {
        let grammar = cfglearn::Grammar::from_json(&self.read("grammar.json")).unwrap();
        let lists = cfglearn::Grammar::from_bnf(LISTS).unwrap();
        for (own, other) in [(&grammar, &lists), (&lists, &grammar)] {
            let (mut words, mut parser) = (own.words().take(300).chain(own.sampler(1).take(100)), other.parser());
            assert_eq!(words.find(|word| !parser.accepts(word)), None, "{grammar}");
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shell_words::split(arguments).unwrap()).current_dir(self.0.path()).env("TMPDIR", self.path("tmp"));
        command
    }

    /// A line for the shell, in which `$0` is the binary.
    fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", line, BINARY]).current_dir(self.0.path()).env("TMPDIR", self.path("tmp"));
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self { status: output.status.code(), stdout: output.stdout, stderr: String::from_utf8(output.stderr).unwrap() }
    }
}

impl Outcome {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{text:?} is not in: {}", self.stderr);
        self
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }
}
