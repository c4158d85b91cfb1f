//! Reads examples and test inputs from files, folders and line lists.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use cfglearn::Limits;
use cfglearn::oracle::Encoding;

use crate::failure::{Failure, Result};

const STANDARD_INPUT: &str = "-";
/// The most characters of all inputs together.
const MOST_CHARACTERS: usize = 1 << 27;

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
    characters: usize,
}

/// The files that these paths stand for: each folder's in the order of their names, and without hidden ones.
pub fn files(paths: &[PathBuf], skip: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        let mut folders = vec![path.clone()];
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
            for entry in entries.map_err(|error| Failure::file(&folder, error))? {
                let path = entry.path();
                if entry.file_name().as_encoded_bytes().starts_with(b".") || skip(&path) {
                    continue;
                }
                // Links to folders could form a cycle, and a pipe could block. A dead link is an error later.
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if path.is_file() || !path.exists() {
                    files.push(path);
                }
            }
        }
        if files.len() == before {
            return Err(Failure::file(path, "the folder is empty: it has no files, or only hidden ones"));
        }
        files[before..].sort();
    }
    Ok(files)
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    if path == Path::new(STANDARD_INPUT) {
        return Ok(Box::new(io::stdin().lock()));
    }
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
                let mut bytes = Vec::new();
                open(path)?.take(most_bytes()).read_to_end(&mut bytes).map_err(|error| Failure::file(path, error))?;
                examples.push(path.display().to_string(), &bytes, layout.encoding(), most)?;
            }
        }
        match files.first() {
            Some(first) if examples.words.is_empty() => Err(Failure::file(first, "the list is empty, or all blank")),
            _ => Ok(examples),
        }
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
        if bytes.len() as u64 == most_bytes() {
            return Err(too_long(&name));
        }
        let word = encoding.decode(bytes).map_err(|error| {
            Failure::file(&name, format!("not UTF-8, at byte {}", error.valid_up_to()))
                .hint("save it as UTF-8, or pass --bytes for a binary or non-UTF-8 format")
        })?;
        self.characters += word.len();
        if word.len() > Limits::default().example_length {
            return Err(too_long(&name));
        } else if self.words.len() == most || self.characters > MOST_CHARACTERS {
            let limits = format!("the limit is {most} inputs, of {MOST_CHARACTERS} characters in all");
            return Err(Failure::file(&name, format!("too much input: {limits}")).hint("pass a part of them"));
        }
        self.words.push(word);
        self.names.push(name);
        Ok(())
    }
}

/// More than the longest input takes: four bytes a character, and for a line a byte order mark and an ending.
fn most_bytes() -> u64 {
    4 * (Limits::default().example_length as u64 + 3)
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

/// Names what an editor may have done to a rejected input, if undoing that gets it accepted.
pub fn editor_hint(word: &[char], mut accepts: impl FnMut(&[char]) -> bool) -> Option<String> {
    let text = String::from_iter(word);
    let bare = text.trim_start_matches('\u{feff}');
    let unix = bare.replace("\r\n", "\n");
    let mendings = [
        (bare, "without its byte order mark; save it as plain UTF-8"),
        (bare.trim_end_matches(['\r', '\n']), "without its trailing newline; remove that, or pass --lines"),
        (&unix, "with LF line endings in place of CRLF"),
        (unix.trim_end_matches('\n'), "with LF line endings and no trailing newline"),
        (&format!("{}\n", unix.trim_end_matches('\n')), "with one newline at its end"),
    ];
    let mut tried = vec![text.as_str()];
    let (_, advice) = mendings.into_iter().find(|&(mended, _)| {
        let new = !tried.contains(&mended);
        tried.push(mended);
        new && accepts(&Vec::from_iter(mended.chars()))
    })?;
    Some(format!("input is taken byte for byte, and this one is accepted {advice}"))
}
