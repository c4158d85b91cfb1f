//! `cfglearn sample` and `cfglearn dictionary`, which give a fuzzer its inputs.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use cfglearn::Grammar;
use cfglearn::grammar::GrammarFile;

use crate::examples;
use crate::failure::{Failure, Result, Status};
use crate::grammars::load;
use crate::output::cannot_write;
use crate::terminal::{self, Stdout, counted};

#[derive(Debug, clap::Args)]
pub struct Sample {
    /// A grammar file or a BNF file
    grammar: PathBuf,
    /// How many sentences to draw
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    count: usize,
    /// Give each sentence this many characters, or up to a quarter more [default: 4 to 256 tokens or characters]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1 << 20))]
    length: Option<u32>,
    /// Give each sentence one small fault, so that the grammar does not derive it
    #[arg(long)]
    near_misses: bool,
    /// Choose rules as often as the examples did, and not so as to cover them all
    #[arg(long)]
    natural: bool,
    /// Use only a few names in each sentence, so that they recur
    #[arg(long)]
    few_names: bool,
    /// Draw each sentence on its own and uniformly, as for a measurement. Some may repeat
    #[arg(long, conflicts_with_all = ["length", "near_misses", "natural", "few_names"])]
    independent: bool,
    /// The same seed gives the same sentences
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// End each sentence with a NUL byte, not a line feed
    #[arg(short = '0', long, conflicts_with_all = ["json", "out"])]
    null: bool,
    /// Print each sentence as a JSON string on a line
    #[arg(long, conflicts_with = "out")]
    json: bool,
    /// Write each sentence to a new file in this folder
    #[arg(short, long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Write each character as one byte; a grammar learned with --bytes says so itself
    #[arg(long)]
    bytes: bool,
}

impl Sample {
    pub fn run(self) -> Result {
        let GrammarFile { grammar, bytes } = load(&self.grammar)?;
        if self.natural && grammar.nonterminals().all(|id| grammar.counts(id).is_none()) {
            return Err(Failure::file(&self.grammar, "the grammar has no counts for --natural to follow")
                .hint("`learn` records them in the grammar file, and BNF has none"));
        }
        let encoding = examples::encoding(bytes || self.bytes);
        let (mut stdout, mut file_numbers, mut given) = (Stdout::new(), 1u64.., 0);
        for word in self.words(&grammar).take(self.count) {
            let sentence = encoding.encode(&word).ok_or_else(|| {
                Failure::file(&self.grammar, "the grammar has characters past U+00FF, which are no bytes")
            })?;
            if let Some(folder) = &self.out {
                write_new(folder, &mut file_numbers, &sentence).map_err(|error| cannot_write(folder, &error))?;
            } else if self.json {
                stdout.write(format!("{}\n", serde_json::Value::String(word.into_iter().collect())).as_bytes());
            } else {
                stdout.write(&sentence);
                stdout.write(if self.null { b"\0" } else { b"\n" });
            }
            given += 1;
            if !stdout.is_open() {
                return stdout.finish().map(|()| Status::Done);
            }
        }
        stdout.finish()?;
        let noun = if self.near_misses { "sentence with a fault" } else { "sentence" };
        match given {
            _ if given == self.count => {}
            0 => return Err(Failure::file(&self.grammar, format!("the grammar gives no {noun}"))),
            _ => terminal::warn(format!("the grammar gives only {}", counted(given, "distinct text"))),
        }
        Ok(Status::Done)
    }

    fn words(&self, grammar: &Grammar<char>) -> Box<dyn Iterator<Item = Vec<char>>> {
        if self.independent {
            return Box::new(grammar.sampler(self.seed));
        }
        let mut samples = grammar.samples(self.seed);
        if let Some(length) = self.length {
            samples = samples.length(length as usize);
        }
        if self.natural {
            samples = samples.natural();
        }
        if self.few_names {
            samples = samples.few_names();
        }
        if self.near_misses { Box::new(samples.near_misses()) } else { Box::new(samples) }
    }
}

#[derive(Debug, clap::Args)]
pub struct Dictionary {
    /// A grammar file or a BNF file
    grammar: PathBuf,
    /// Write each character as one byte; a grammar learned with --bytes says so itself
    #[arg(long)]
    bytes: bool,
}

impl Dictionary {
    pub fn run(self) -> Result {
        let mut file = load(&self.grammar)?;
        file.bytes |= self.bytes;
        terminal::print(file.afl_dictionary())?;
        Ok(Status::Done)
    }
}

/// Writes a file under the next number that is free.
fn write_new(folder: &Path, numbers: impl Iterator<Item = u64>, contents: &[u8]) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    numbers
        .map(|number| File::create_new(folder.join(format!("{number:06}"))))
        .find(|file| !file.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists))
        .unwrap_or_else(|| Err(ErrorKind::AlreadyExists.into()))?
        .write_all(contents)
}
