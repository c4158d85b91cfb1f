//! Keeps what `learn` writes apart from what it reads.

use std::path::{Path, PathBuf};

use super::Learn;
use crate::failure::{Failure, Result};
use crate::output::resolved;
use crate::{examples, grammars};

impl Learn {
    pub(super) fn out_path(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new("grammar.json"))
    }

    /// The examples' files, without what an earlier run left among them. Fails if an output would destroy something.
    pub(super) fn example_files(&self) -> Result<Vec<PathBuf>> {
        let out = self.out_path();
        let holds_grammar = out.is_file() && grammars::load(out).is_ok();
        if self.out.is_none() && !holds_grammar && out.metadata().is_ok_and(|file| file.len() > 0) {
            return Err(Failure::file(out, "the file exists and holds no grammar").hint("choose the file with --out"));
        }
        let outputs =
            [("--out", Some(out)), ("--report", self.report.as_deref()), ("--journal", self.oracle.journal.as_deref())];
        let mut written: Vec<(&str, PathBuf)> = Vec::new();
        for (flag, path) in outputs.into_iter().filter_map(|(flag, path)| Some((flag, resolved(path?).ok()?))) {
            let is_device = path.exists() && !path.is_file();
            if let Some((other, _)) = written.iter().find(|(_, other)| *other == path && !is_device) {
                return Err(Failure::file(path, format!("{other} and {flag} name the same file")));
            }
            written.push((flag, path));
        }

        let earlier = [holds_grammar.then_some(out), self.oracle.journal.as_deref(), Some(&self.oracle.crashes)];
        let earlier: Vec<PathBuf> = earlier.into_iter().filter_map(|path| path?.canonicalize().ok()).collect();
        let files =
            examples::files(&self.examples, |path| path.canonicalize().is_ok_and(|path| earlier.contains(&path)))?;
        for file in files.iter().filter_map(|file| file.canonicalize().ok()) {
            if let Some((flag, _)) = written.iter().find(|(_, path)| *path == file) {
                return Err(Failure::file(file, format!("{flag} would overwrite this example")));
            }
        }
        Ok(files)
    }
}
