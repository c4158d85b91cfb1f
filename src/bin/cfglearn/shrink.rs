//! `cfglearn shrink`.

use std::path::PathBuf;

use cfglearn::evaluate::{self, Shrunk};
use cfglearn::grammar::GrammarFile;

use crate::examples::{Examples, Layout};
use crate::failure::{Failure, Result, Status};
use crate::grammars;
use crate::oracle::{OracleFlags, Terms};
use crate::terminal::{self, Stdout, counted};

#[derive(Debug, clap::Args)]
#[command(mut_arg("command", |flag| flag.required(true)))]
#[command(mut_args(|flag| {
    let is_unused = ["journal", "retry_unanswered", "trust_oracle", "jobs", "crashes"].contains(&flag.get_id().as_str());
    if is_unused { flag.hide(true) } else { flag }
}))]
pub struct Shrink {
    /// A grammar file or a BNF file
    grammar: PathBuf,
    /// An input that the program crashes on, hangs on or rejects. The grammar need not derive it
    input: PathBuf,
    /// Stop after this many queries
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(1..))]
    max_queries: u64,
    /// Take each byte as one symbol; a grammar learned with --bytes says so itself
    #[arg(long)]
    bytes: bool,
    #[command(flatten)]
    oracle: OracleFlags,
}

impl Shrink {
    pub fn run(self) -> Result {
        self.oracle.refuse_journal()?;
        let GrammarFile { grammar, bytes } = grammars::load(&self.grammar)?;
        let layout = Layout { lines: false, bytes: bytes || self.bytes };
        let Examples { words, extension, .. } = Examples::read(std::slice::from_ref(&self.input), layout, 1)?;
        let mut oracle = self.oracle.open(Terms {
            extension: &extension,
            encoding: layout.encoding(),
            max_queries: self.max_queries,
            journal_beside: None,
            saves_on_interrupt: true,
        })?;
        let spinner = terminal::spinner("shrinking");
        // Without the wrappers, since each step would be one more file in the crash folder.
        let shrunk = evaluate::shrink_failure(&grammar, &mut oracle.bare, &words[0]);
        drop(spinner);
        let Some(Shrunk { word, verdict, stop, .. }) = shrunk.map_err(|error| oracle.diagnose(error))? else {
            let failure = Failure::file(&self.input, "the program accepts it, so there is no failure to keep");
            return Err(failure.hints(oracle.misuse_hints()));
        };

        let mut stdout = Stdout::new();
        stdout.write(&layout.encoding().encode(&word).ok_or_else(|| {
            Failure::file(&self.grammar, "the grammar has characters past U+00FF, which are no bytes")
        })?);
        stdout.finish()?;
        terminal::end_line();
        if let Some(limit) = stop {
            terminal::say(format!("stopped early: {limit}"));
        }
        let (before, runs) = (counted(words[0].len(), "character"), counted(oracle.program.queries() as usize, "run"));
        terminal::say(format!(
            "shrank {before} to {} in {runs}; the program {}",
            word.len(),
            terminal::verdict(&verdict)
        ));
        if word.is_empty() {
            terminal::hint("it fails so on the empty input: check the command, or have its message name the cause");
        }
        Ok(if oracle.program.stopper().reason().is_some() { Status::Interrupted } else { Status::Done })
    }
}
