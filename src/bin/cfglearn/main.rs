//! The command line: a thin shell over the library.

#[cfg(not(unix))]
compile_error!("the command line needs Unix process groups; on Windows, build it under WSL");

mod compare;
mod diff;
mod examples;
mod failure;
mod grammars;
mod learn;
mod listing;
mod mending;
mod oracle;
mod output;
mod sample;
mod score;
mod shrink;
mod signals;
mod terminal;
mod trees;

use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use crate::failure::Status;

/// Learn a context-free grammar from a few examples and a program that says yes or no.
#[derive(Debug, Parser)]
#[command(version, after_help = Status::HELP)]
enum Cli {
    /// Learn a grammar from examples and an oracle
    Learn(learn::Learn),
    /// Print distinct sentences that cover a grammar, or near misses
    Sample(sample::Sample),
    /// Show an input's parse tree, or where it leaves the grammar
    Parse(grammars::Parse),
    /// Measure a grammar's precision against an oracle, and its recall on test inputs
    Score(score::Score),
    /// Find small inputs on which two parsers disagree
    Diff(diff::Diff),
    /// Make an input small while a program still fails on it
    Shrink(shrink::Shrink),
    /// Print a grammar's keywords and marks as a dictionary for AFL++ and libFuzzer
    Dictionary(sample::Dictionary),
    /// Print a grammar readably
    Show(grammars::Show),
    /// Print a grammar in the format of another tool
    Export(grammars::Export),
    /// Compare learners on known languages, or on your own grammars
    Compare(compare::Compare),
}

fn main() -> ExitCode {
    let result = match Cli::try_parse() {
        Ok(Cli::Learn(command)) => command.run(),
        Ok(Cli::Sample(command)) => command.run(),
        Ok(Cli::Parse(command)) => command.run(),
        Ok(Cli::Score(command)) => command.run(),
        Ok(Cli::Diff(command)) => command.run(),
        Ok(Cli::Shrink(command)) => command.run(),
        Ok(Cli::Dictionary(command)) => command.run(),
        Ok(Cli::Show(command)) => command.run(),
        Ok(Cli::Export(command)) => command.run(),
        Ok(Cli::Compare(command)) => command.run(),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(usage) => {
            // It quotes the arguments, which may be file names from a wildcard.
            usage.to_string().lines().for_each(terminal::say);
            Ok(Status::BadInput)
        }
    };
    ExitCode::from(result.unwrap_or_else(failure::Failure::tell) as u8)
}

/// Reads a positive number of seconds, for a flag.
fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds, such as 0.5 or 30")
}
