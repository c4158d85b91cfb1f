use std::fs;
use std::time::Instant;

use super::child::{Child, Outcome, Until};
use super::{Program, ProgramError, Verdict, fault, oracle_over_bytes_and_text};
use crate::oracle::message::INPUT_STEM;
use crate::{Answer, Result};

/// Stands for the input's file in a command line.
const PLACEHOLDER: &str = "{}";

/// Runs a program once for each query. Exit status 0 accepts, and another rejects, unless it tells of a crash.
///
/// These are [`Answer::Unknown`]: a time-out, death by a signal, the report of a sanitizer, a panic or a failed
/// assertion, and the statuses 70, 71, 77, 101, 124 and 129 to 159. The statuses 126 and 127 say that a command could
/// not run, and are an error. [`Program::reject_statuses`] makes exceptions.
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
        let _seat = self.program.seats.take();
        self.program.spend()?;
        let words = &self.program.words;
        if !words.iter().any(|word| word.contains(PLACEHOLDER)) {
            return self.run(words, input, input.len());
        }
        // A folder of its own also takes whatever the program writes next to its input.
        let folder = self.program.guard.folder().map_err(ProgramError::from)?;
        let file = folder.path().join(self.program.file_name(INPUT_STEM));
        fs::write(&file, input).map_err(ProgramError::from)?;
        let words: Vec<_> = words.iter().map(|word| word.replace(PLACEHOLDER, &file.to_string_lossy())).collect();
        let (answer, message) = self.run(&words, &[], input.len())?;
        // The folder is gone when the message is read, and its name would make like messages differ.
        Ok((answer, message.replace(&format!("{}/", folder.path().display()), "")))
    }

    fn run(&self, words: &[String], stdin: &[u8], length: usize) -> Result<Verdict> {
        let mut child = Child::start(words, &self.program.guard)?;
        let started = Instant::now();
        let outcome = child.exchange(stdin, Until::Exit, self.program.time_for(length), &self.program.stopper)?;
        let output = self.program.keeps_outputs.then(|| child.output());
        let said = child.said();
        let Outcome::Exited(status) = outcome else {
            self.program.count_hang();
            return Ok((Answer::Unknown, said.describe(&outcome)));
        };
        match fault::judge(status, said.fault.as_ref(), &self.program.reject_statuses) {
            None => Err(ProgramError::CannotRun { cause: said.describe(&outcome) }.into()),
            Some(Answer::Unknown) => Ok((Answer::Unknown, said.describe(&outcome))),
            Some(answer) => {
                self.program.count_answer(length, started.elapsed());
                let message = output.filter(|_| answer == Answer::Yes).or(said.message);
                Ok((answer, message.unwrap_or_else(|| status.to_string())))
            }
        }
    }
}

oracle_over_bytes_and_text!(Command);
