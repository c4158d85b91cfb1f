//! Which of the files in a folder become examples.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cfglearn::Limits;

use super::Learn;
use crate::examples::{self, Examples, MOST_CHARACTERS};
use crate::failure::{Failure, Result};
use crate::output;
use crate::terminal::{self, counted};

/// How many files are taken of folders that hold more than the limits allow.
const SAMPLE: usize = 1_000;

/// The files that were looked at, in random order.
#[derive(Default)]
struct Survey<'a> {
    /// Each with its length.
    usable: Vec<(&'a PathBuf, usize)>,
    unusable: Vec<(&'a PathBuf, Failure)>,
}

impl Learn {
    /// Reads each file that is named, and those in folders that can be examples: all of them, or a sample.
    pub(super) fn read_examples(&self, files: &[PathBuf]) -> Result<Examples> {
        let most = Limits::default().examples;
        let named: HashSet<&PathBuf> = self.examples.iter().collect();
        let mut found = Vec::from_iter(files.iter().filter(|file| !named.contains(file)));
        if self.layout.lines || found.is_empty() {
            return Examples::read(files, self.layout, most);
        }
        found.iter().try_for_each(|file| output::check_input(file))?;
        fastrand::Rng::with_seed(self.seed).shuffle(&mut found);
        let Survey { usable, mut unusable } = self.survey(&found, most.saturating_sub(files.len() - found.len()));
        let is_sample = usable.len() + unusable.len() < found.len();
        unusable.sort_by_key(|&(file, _)| file);
        if usable.iter().all(|&(_, length)| length == 0) && found.len() == files.len() && !unusable.is_empty() {
            return Err(unusable.swap_remove(0).1);
        }

        let taken: HashSet<&PathBuf> = usable.iter().map(|&(file, _)| file).chain(named).collect();
        let taken = Vec::from_iter(files.iter().filter(|file| taken.contains(file)).cloned());
        let mut examples = Examples::read(&taken, self.layout, most)?;
        let extension = examples.extension.clone();
        let is_stray = |file: &Path| file.extension().unwrap_or_default() != &*extension;
        examples.strays =
            usable.iter().filter(|(file, _)| is_stray(file)).map(|(file, _)| file.display().to_string()).collect();

        // A file of the examples' own kind is the likeliest to be missed.
        unusable.sort_by_key(|(file, _)| is_stray(file));
        let heading = format!("skipped {} that cannot be read as an example", counted(unusable.len(), "file"));
        terminal::warn_of(heading, unusable.iter().map(|(_, failure)| failure.message().to_owned()));
        if let Some((_, failure)) = unusable.first().filter(|(file, _)| !is_stray(file)) {
            failure.tell_hints();
        }
        if is_sample {
            terminal::say(format!("took a sample of {} from the {} files in folders", usable.len(), found.len()));
            if self.sample.is_none() {
                terminal::hint("they are too many to take all; to choose, pass --sample N or --exclude NAME");
            }
        }
        Ok(examples)
    }

    /// Reads no further than it takes to fill the sample, or to see that there is no room for all.
    fn survey<'a>(&self, found: &[&'a PathBuf], room: usize) -> Survey<'a> {
        let (mut survey, mut characters, mut unusable_in_sample) = (Survey::default(), 0, 0);
        for &file in found {
            if self.sample.is_some_and(|size| survey.usable.len() == usize::from(size)) {
                break;
            }
            let length = match examples::length(file, self.layout.encoding()) {
                Ok(length) => length,
                Err(failure) => {
                    survey.unusable.push((file, failure));
                    unusable_in_sample += usize::from(survey.usable.len() < SAMPLE);
                    continue;
                }
            };
            characters += length;
            if survey.usable.len() == room || characters > MOST_CHARACTERS {
                if self.sample.is_none() {
                    survey.usable.truncate(SAMPLE);
                    survey.unusable.truncate(unusable_in_sample);
                }
                break;
            }
            survey.usable.push((file, length));
        }
        survey
    }
}
