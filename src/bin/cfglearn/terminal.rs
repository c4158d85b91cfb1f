//! All that is printed goes through here, so that no one's control characters reach a terminal.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};
use std::time::Duration;

use cfglearn::Answer;
use cfglearn::evaluate::Verdict;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure::{Failure, Result};

/// How many entries of a list are shown.
pub const LISTED: usize = 5;
/// How often progress is redrawn.
pub const REDRAW: Duration = Duration::from_millis(100);

/// Escapes what would move the cursor or reorder the text, apart from line feeds and tabs.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && !matches!(character, '\n' | '\t')) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Writes a message to standard error. Further lines are indented, so that they cannot pass for messages.
pub fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()).replace('\n', "\n    "));
}

pub fn hint(hint: impl Display) {
    say(format!("hint: {hint}"));
}

pub fn warn(warning: impl Display) {
    say(format!("warning: {warning}"));
}

/// From now on, says what the learners decide.
pub fn show_log() {
    struct Log;
    impl log::Log for Log {
        fn enabled(&self, metadata: &log::Metadata) -> bool {
            metadata.target().starts_with("cfglearn::")
        }

        fn log(&self, record: &log::Record) {
            if self.enabled(record.metadata()) {
                say(format!("{}: {}", record.target().rsplit("::").next().unwrap_or_default(), record.args()));
            }
        }

        fn flush(&self) {}
    }
    if log::set_logger(&Log).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}

/// Warns with a heading and the first few entries, unless there are none.
pub fn warn_of(heading: impl Display, entries: impl ExactSizeIterator<Item = String>) {
    warn_of_first(LISTED, heading, entries);
}

/// Warns with a heading and the first so many entries, unless there are none.
pub fn warn_of_first(most: usize, heading: impl Display, entries: impl ExactSizeIterator<Item = String>) {
    let count = entries.len();
    if count > 0 {
        let more = (count > most).then(|| format!("and {} more", count - most));
        warn(entries.take(most).chain(more).fold(format!("{heading}:"), |text, entry| text + "\n" + &entry));
    }
}

/// A word in quotes, cut if it would fill the screen.
pub fn quoted(word: &[char]) -> String {
    const SHOWN: usize = 1_000;
    let shown: String = word.iter().take(SHOWN).collect();
    if word.len() > SHOWN { format!("{shown:?}… ({} characters)", word.len()) } else { format!("{shown:?}") }
}

/// What a program does with an input, on one line.
pub fn verdict(Verdict { answer, message, .. }: &Verdict) -> String {
    let verb = match answer {
        Answer::Yes => "accepts",
        Answer::No => "rejects",
        Answer::Unknown => "gives no answer",
    };
    message.as_ref().map_or_else(|| verb.to_owned(), |text| format!("{verb}: {}", printable(text).replace('\n', "\\n")))
}

/// Keeps what follows off the line of a result that has no line feed of its own, if they share a terminal.
pub fn end_line() {
    if io::stdout().is_terminal() {
        say("");
    }
}

/// A count with its noun, whose plural is regular.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A progress line that shows only on a terminal, and clears itself when dropped.
pub fn spinner(message: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {wide_msg}").expect("the template is valid");
    let spinner =
        ProgressBar::new_spinner().with_style(style).with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(REDRAW);
    spinner
}

/// Standard output. A file or a pipe gets the exact bytes, and a reader that leaves early is no error.
pub struct Stdout {
    writer: BufWriter<StdoutLock<'static>>,
    is_terminal: bool,
    result: io::Result<()>,
}

impl Stdout {
    pub fn new() -> Self {
        Self { writer: BufWriter::new(io::stdout().lock()), is_terminal: io::stdout().is_terminal(), result: Ok(()) }
    }

    pub fn is_open(&self) -> bool {
        self.result.is_ok()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        if self.is_open() {
            self.result = match self.is_terminal {
                true => self.writer.write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes()),
                false => self.writer.write_all(bytes),
            };
        }
    }

    pub fn finish(mut self) -> Result<()> {
        match self.result.and_then(|()| self.writer.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::file("standard output", error)),
            _ => Ok(()),
        }
    }
}

/// Prints text that ends with a line feed, whether or not it had one.
pub fn print(text: impl Display) -> Result<()> {
    let text = text.to_string();
    let mut stdout = Stdout::new();
    stdout.write(text.strip_suffix('\n').unwrap_or(&text).as_bytes());
    stdout.write(b"\n");
    stdout.finish()
}
