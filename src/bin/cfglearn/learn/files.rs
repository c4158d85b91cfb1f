//! Keeps what `learn` writes apart from what it reads, and from all else that the user has.

use std::fs;
use std::path::{Path, PathBuf};

use cfglearn::grammar::GrammarFile;

use super::Learn;
use crate::failure::{Failure, Result};
use crate::listing;
use crate::oracle::DEFAULT_CRASHES;
use crate::output::Output;

/// A larger file is none of ours, and is not read to find out.
const MOST_BYTES: u64 = 1 << 30;

pub struct Outputs<'a> {
    pub grammar: Output<'a>,
    pub page: Option<Output<'a>>,
}

impl Learn {
    /// Fails if an output would replace a file of another kind.
    pub(super) fn outputs(&self) -> Result<Outputs<'_>> {
        let is_grammar = |text: &str| GrammarFile::from_json(text).is_ok();
        let is_page =
            |text: &str| text.starts_with("<!DOCTYPE html>") && text.contains(r#"<footer class="note">cfglearn "#);
        let out = self.out.as_deref().unwrap_or(Path::new("grammar.json"));
        let grammar = output(out, "--out", "grammar in the JSON form that learn writes", is_grammar)?;
        let page = self.report.as_deref().map(|path| output(path, "--report", "report", is_page)).transpose()?;
        self.oracle.claim_journal()?;
        Ok(Outputs { grammar, page })
    }

    /// The examples' files, without those that are excluded, and what an earlier run left among them.
    pub(super) fn example_files(&self, outputs: &Outputs<'_>) -> Result<Vec<PathBuf>> {
        let kept = [self.oracle.journal.as_ref(), Some(&self.oracle.crashes)];
        let kept = Vec::from_iter(kept.into_iter().filter_map(|path| path?.canonicalize().ok()));
        let is_ours = |path: &Path| {
            let Ok(path) = path.canonicalize() else { return false };
            // An empty file is of no kind, so it may be an example. Reading it then fails, if it is also an output.
            let is_empty = || path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
            (kept.contains(&path)
                || self.priors.has_file(&path)
                || outputs.page.iter().chain([&outputs.grammar]).any(|output| output.wrote(&path)))
                && !is_empty()
        };
        // A wildcard names the crash folder too, once there is one.
        let is_wanted =
            |path: &&PathBuf| self.examples.len() == 1 || !(path.ends_with(DEFAULT_CRASHES) && is_ours(path));
        let is_excluded = |path: &Path| self.exclude.iter().any(|name| path.ends_with(name));
        let paths = Vec::from_iter(self.examples.iter().filter(is_wanted).filter(|path| !is_excluded(path)).cloned());
        if paths.is_empty() {
            return Err(Failure::input("every example is excluded"));
        }
        listing::files(&paths, |path| is_excluded(path) || is_ours(path))
    }
}

fn output<'a>(path: &'a Path, flag: &str, kind: &str, is_of_kind: impl Fn(&str) -> bool) -> Result<Output<'a>> {
    let output = Output::check(path)?;
    let length = output.file().and_then(|file| file.metadata().ok()).map_or(0, |file| file.len());
    if length > MOST_BYTES || length > 0 && !fs::read_to_string(path).is_ok_and(|text| is_of_kind(&text)) {
        let failure = Failure::file(path, format!("the file exists and holds no {kind}, so it is not replaced"));
        return Err(failure.hint(format!("name another file with {flag}, or delete this one")));
    }
    Ok(output)
}
