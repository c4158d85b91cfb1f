use std::fs;

use super::child::{Child, Outcome, Until};
use super::{Program, ProgramError, Verdict, oracle_over_bytes_and_text};
use crate::{Answer, Result};

/// Stands for the input's file in a command line.
const PLACEHOLDER: &str = "{}";

/// Runs a program once for each query. Exit status 0 accepts, any other rejects, and a time-out or death by a signal
/// is [`Answer::Unknown`].
///
/// Each `{}` in the command line stands for a temporary file that holds the input. Without one, the input goes to
/// standard input. The program's process group is killed and the file removed before the query returns.
///
/// [`explain`](crate::MembershipOracle::explain) gives what the program wrote on a recent input that it did not accept.
///
/// ```
/// use cfglearn::oracle::{Answer, Command, MembershipOracle, Program};
///
/// let mut oracle = Command::new(Program::parse("grep -q '^a*$' {}")?);
/// assert_eq!(oracle.ask(&['a', 'a'])?, Answer::Yes);
/// assert_eq!(oracle.ask(b"ab")?, Answer::No);
/// # Ok::<(), cfglearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Command {
    program: Program,
}

impl Command {
    /// Makes the oracle. Nothing runs until the first query.
    pub fn new(program: Program) -> Self {
        Self { program }
    }

    fn judge(&self, input: &[u8]) -> Result<Verdict> {
        self.program.spend()?;
        let words = &self.program.words;
        if !words.iter().any(|word| word.contains(PLACEHOLDER)) {
            return self.run(words, input);
        }
        // A folder of its own also takes whatever the program writes next to its input.
        let folder = tempfile::Builder::new().prefix("cfglearn-").tempdir().map_err(ProgramError::from)?;
        let file = folder.path().join(self.program.file_name("input"));
        fs::write(&file, input).map_err(ProgramError::from)?;
        let words: Vec<_> = words.iter().map(|word| word.replace(PLACEHOLDER, &file.to_string_lossy())).collect();
        self.run(&words, &[])
    }

    fn run(&self, words: &[String], stdin: &[u8]) -> Result<Verdict> {
        let mut child = Child::start(words)?;
        let outcome = child.exchange(stdin, Until::Exit, self.program.timeout, &self.program.stopper)?;
        Ok(match outcome {
            Outcome::Exited(status) if status.code().is_some() => {
                (status.success().into(), child.message().unwrap_or_else(|| status.to_string()))
            }
            _ => (Answer::Unknown, child.describe(&outcome)),
        })
    }
}

oracle_over_bytes_and_text!(Command);
