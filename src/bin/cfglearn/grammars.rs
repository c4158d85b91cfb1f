//! The commands that need only a grammar.

use std::io::Read;
use std::path::{Path, PathBuf};

use cfglearn::Grammar;
use cfglearn::grammar::GrammarFile;
use cfglearn::grammar::export::{Format, Options};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::examples::{self, Examples, Layout};
use crate::failure::{Failure, Result, Status};
use crate::{listing, mending, terminal, trees};

/// The most inputs that `parse` and `score` take.
pub const MOST_INPUTS: usize = 1_000_000;
const MOST_GRAMMAR_BYTES: u64 = 1 << 28;

/// Reads a grammar file or a BNF file.
pub fn load(path: &Path) -> Result<GrammarFile> {
    let mut bytes = Vec::new();
    let read = examples::open(path)?.take(MOST_GRAMMAR_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Failure::file(path, error))? as u64 > MOST_GRAMMAR_BYTES {
        return Err(Failure::file(path, format!("too long: the limit is {MOST_GRAMMAR_BYTES} bytes a grammar")));
    }
    let hint = || mending::looks_like_utf_16(bytes.iter().copied()).then(|| mending::UTF_16_HINT.to_owned());
    from_bytes(path, &bytes).map_err(|failure| failure.hints(hint()))
}

fn from_bytes(path: &Path, bytes: &[u8]) -> Result<GrammarFile> {
    let text = str::from_utf8(bytes).map_err(|error| examples::not_utf_8(path, error))?;
    if text.trim_start_matches('\u{feff}').trim_start().starts_with('{') {
        return GrammarFile::from_json(text).map_err(|error| Failure::file(path, error));
    }
    let grammar = Grammar::from_bnf(text).map_err(|error| Failure::file(path, error))?;
    Ok(GrammarFile { grammar, bytes: false })
}

#[derive(Debug, clap::Args)]
pub struct Show {
    /// A grammar file or a BNF file
    grammar: PathBuf,
}

impl Show {
    pub fn run(self) -> Result {
        terminal::print(load(&self.grammar)?.grammar)?;
        Ok(Status::Done)
    }
}

#[derive(Debug, clap::Args)]
pub struct Export {
    /// The tool to write for
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = formats())]
    format: Format,
    /// Keep as much of the language as rules over characters can have, however slow that makes the tool
    #[arg(long)]
    exact: bool,
    /// For Lark's LALR parser and for GBNF, rewrite the rules so that one token decides each step
    #[arg(long, conflicts_with = "exact")]
    deterministic: bool,
    /// A grammar file or a BNF file
    grammar: PathBuf,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name())).try_map(|name| name.parse::<Format>())
}

impl Export {
    pub fn run(self) -> Result {
        let GrammarFile { grammar, bytes } = load(&self.grammar)?;
        let mut options = Options::default();
        (options.bytes, options.exact, options.deterministic) = (bytes, self.exact, self.deterministic);
        let export = grammar.export_with(self.format, options).map_err(|error| Failure::file(&self.grammar, error))?;
        terminal::print(export.text)?;
        let omissions = export.omissions.iter().map(|omission| format!("    {omission}"));
        terminal::warn_of_first(usize::MAX, "this export lacks some of the language", omissions);
        if export.is_loose {
            terminal::warn("this export may accept some texts that the grammar rejects");
        }
        if self.format == Format::Lark && grammar.lexer().is_some() && !export.has_tokens && !self.exact {
            terminal::hint(
                "Lark's lexer cannot read these tokens, so the rules are over characters and slow: use --format lark-python",
            );
        }
        if bytes && !matches!(self.format, Format::Json1 | Format::Fandango | Format::GrammarMutator) {
            terminal::warn("each character of this grammar stands for a byte: encode its sentences as Latin-1");
        }
        Ok(Status::Done)
    }
}

#[derive(Debug, clap::Args)]
pub struct Parse {
    /// A grammar file or a BNF file
    grammar: PathBuf,
    /// Files or folders, one input a file; - is standard input
    #[arg(default_value = "-")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    layout: Layout,
    /// Print no trees, only what is rejected
    #[arg(short, long)]
    quiet: bool,
    /// Print each tree as a line of JSON: nested objects with rule, start, end and children
    #[arg(long, conflicts_with = "quiet")]
    json: bool,
}

impl Parse {
    pub fn run(mut self) -> Result {
        let GrammarFile { grammar, bytes } = load(&self.grammar)?;
        self.layout.bytes |= bytes;
        let inputs = Examples::read(&listing::files(&self.inputs, |_| false)?, self.layout, MOST_INPUTS)?;
        let mut parser = grammar.parser();
        let mut status = Status::Done;
        for (name, word) in inputs.names.iter().zip(&inputs.words) {
            if self.quiet && parser.accepts(word) {
                continue;
            }
            match parser.parse(word) {
                Ok(tree) if self.json => {
                    let input = (inputs.words.len() > 1).then_some(&**name);
                    terminal::print(trees::to_json(&tree, word, input, self.layout.bytes))?;
                }
                Ok(tree) if inputs.words.len() == 1 => terminal::print(tree)?,
                Ok(tree) => terminal::print(format!("{name:?}:\n{tree}"))?,
                Err(error) => {
                    status = Status::Found;
                    terminal::say(format!("{name}: {error}"));
                    mending::hint(word, |mended| parser.accepts(mended)).inspect(|hint| terminal::hint(hint));
                }
            }
        }
        Ok(status)
    }
}
