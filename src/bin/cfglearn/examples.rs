//! Reads examples and test inputs from files, folders and line lists.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use cfglearn::Limits;
use cfglearn::oracle::Encoding;

use crate::failure::{Failure, Result};
use crate::{mending, output};

const STANDARD_INPUT: &str = "-";
/// The most characters of all inputs together.
pub const MOST_CHARACTERS: usize = 1 << 27;

/// How inputs are stored.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Layout {
    /// Read one input a line, without its line ending, and skip blank lines
    #[arg(long)]
    pub lines: bool,
    /// Take each byte as one symbol, for binary and non-UTF-8 formats
    #[arg(long)]
    pub bytes: bool,
}

impl Layout {
    pub fn encoding(self) -> Encoding {
        encoding(self.bytes)
    }
}

pub fn encoding(bytes: bool) -> Encoding {
    if bytes { Encoding::Bytes } else { Encoding::Utf8 }
}

/// Inputs, and for each the file or the line that it came from.
#[derive(Debug, Default)]
pub struct Examples {
    pub words: Vec<Vec<char>>,
    pub names: Vec<String>,
    /// The most common extension of the files, or none.
    pub extension: String,
    /// The names of those that were found in a folder, and have another extension.
    pub strays: HashSet<String>,
    characters: usize,
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    if path == Path::new(STANDARD_INPUT) {
        return Ok(Box::new(io::stdin().lock()));
    }
    output::check_input(path)?;
    Ok(Box::new(BufReader::new(File::open(path).map_err(|error| Failure::file(path, error))?)))
}

impl Examples {
    /// Reads at most `most` inputs. It refuses what is too large without reading all of it.
    pub fn read(files: &[PathBuf], layout: Layout, most: usize) -> Result<Self> {
        let mut examples = Self { extension: commonest_extension(files), ..Self::default() };
        for path in files {
            if layout.lines {
                examples.read_lines(path, layout.encoding(), most)?;
            } else {
                examples.push(path.display().to_string(), &contents(path)?, layout.encoding(), most)?;
            }
        }
        match files.first() {
            Some(first) if examples.words.is_empty() => Err(Failure::file(first, "the list is empty, or all blank")),
            _ => Ok(examples),
        }
    }

    /// Where an input came from.
    pub fn name_of(&self, word: &[char]) -> Option<&str> {
        self.words.iter().position(|other| other == word).map(|index| &*self.names[index])
    }

    fn read_lines(&mut self, path: &Path, encoding: Encoding, most: usize) -> Result<()> {
        let (mut reader, mut numbers) = (open(path)?, 1u64..);
        loop {
            let mut bytes = Vec::new();
            let read = reader.by_ref().take(most_bytes()).read_until(b'\n', &mut bytes);
            match read.map_err(|error| Failure::file(path, error))? as u64 {
                0 => return Ok(()),
                length if length == most_bytes() => {
                    return Err(too_long(&format!("{}:{}", path.display(), numbers.start)));
                }
                _ => {}
            }
            let lines = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
            let lines = lines.strip_suffix(b"\r").unwrap_or(lines).split(|&byte| byte == b'\r');
            for (line, number) in lines.zip(&mut numbers) {
                // Lists that were joined have a byte order mark on any line.
                let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
                if !line.trim_ascii().is_empty() {
                    self.push(format!("{}:{number}", path.display()), line, encoding, most)?;
                }
            }
        }
    }

    fn push(&mut self, name: String, bytes: &[u8], encoding: Encoding, most: usize) -> Result<()> {
        let word = decode(&name, bytes, encoding)?;
        self.characters += word.len();
        if self.words.len() == most || self.characters > MOST_CHARACTERS {
            let limits = format!("the limit is {most} inputs, of {MOST_CHARACTERS} characters in all");
            return Err(Failure::file(&name, format!("too much input: {limits}")).hint("pass a part of them"));
        }
        self.words.push(word);
        self.names.push(name);
        Ok(())
    }
}

/// The length of a file as one input, if it can be one.
pub fn length(path: &Path, encoding: Encoding) -> Result<usize> {
    decode(&path.display().to_string(), &contents(path)?, encoding).map(|word| word.len())
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(most_bytes()).read_to_end(&mut bytes).map_err(|error| Failure::file(path, error))?;
    Ok(bytes)
}

fn decode(name: &str, bytes: &[u8], encoding: Encoding) -> Result<Vec<char>> {
    if bytes.len() as u64 == most_bytes() {
        return Err(too_long(name));
    }
    let word = encoding.decode(bytes).map_err(|error| {
        let hint = match mending::looks_like_utf_16(bytes.iter().copied()) {
            true => format!("{}, or pass --bytes if the parser reads UTF-16", mending::UTF_16_HINT),
            false => "save it as UTF-8, or pass --bytes for a binary or non-UTF-8 format".to_owned(),
        };
        not_utf_8(name, error).hint(hint)
    })?;
    if word.len() > Limits::default().example_length { Err(too_long(name)) } else { Ok(word) }
}

/// More than the longest input takes: four bytes a character, and for a line a byte order mark and an ending.
fn most_bytes() -> u64 {
    4 * (Limits::default().example_length as u64 + 3)
}

pub fn not_utf_8(name: impl AsRef<Path>, error: std::str::Utf8Error) -> Failure {
    Failure::file(name, format!("not UTF-8, at byte {}", error.valid_up_to()))
}

fn too_long(name: &str) -> Failure {
    Failure::file(name, format!("too long: the limit is {} characters an input", Limits::default().example_length))
}

fn commonest_extension(files: &[PathBuf]) -> String {
    let mut counts = BTreeMap::new();
    for extension in files.iter().filter_map(|file| file.extension()) {
        *counts.entry(extension.to_string_lossy()).or_insert(0usize) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(extension, _)| extension.into_owned()).unwrap_or_default()
}
