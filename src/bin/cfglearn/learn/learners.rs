//! The learners that `--learner` names.

use std::collections::BTreeSet;
use std::str::FromStr;

use cfglearn::evaluate::BuiltIn;
use cfglearn::lattice::{Concept, RelativizedLattice};
use cfglearn::learner::papers::{Clark, Leiss, Yoshinaka};
use cfglearn::text::TextLearner;
use cfglearn::{Grammar, Learner, Result};

#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Text,
    OnCharacters(BuiltIn),
}

/// A learner. Those that have more to tell than a report keep their type.
pub enum Chosen {
    Text(Box<TextLearner>),
    Clark(Clark<char>),
    Leiss(Leiss<char>),
    Yoshinaka(Yoshinaka<char>),
    Other(Box<dyn Learner<char>>),
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "text" => Ok(Self::Text),
            _ => name.parse().map(Self::OnCharacters).map_err(|error| format!("{error}; the default is text")),
        }
    }
}

impl Choice {
    pub fn build(self, examples: &[Vec<char>], text: &TextLearner, seed: u64) -> Result<Chosen> {
        let Self::OnCharacters(name) = self else { return Ok(Chosen::Text(Box::new(text.clone().seed(seed)))) };
        let mut alphabet = BTreeSet::new();
        alphabet.extend(examples.iter().flatten());
        Ok(match name {
            BuiltIn::Clark { f } => Chosen::Clark(f.into_iter().try_fold(Clark::new(alphabet), Clark::bounded)?),
            BuiltIn::Leiss { f } => Chosen::Leiss(f.into_iter().try_fold(Leiss::new(alphabet), Leiss::bounded)?),
            BuiltIn::Yoshinaka { f } => {
                Chosen::Yoshinaka(f.into_iter().try_fold(Yoshinaka::new(alphabet), Yoshinaka::bounded)?)
            }
            _ => Chosen::Other(name.build(&Vec::from_iter(alphabet), seed)?),
        })
    }

    /// A hypothesis as a person should see it. The text learner's is so already.
    pub fn readable(self, grammar: &Grammar<char>) -> Grammar<char> {
        match self {
            Self::Text => grammar.clone(),
            Self::OnCharacters(_) => grammar.simplified(),
        }
    }
}

impl Chosen {
    pub fn learner(&mut self) -> &mut dyn Learner<char> {
        match self {
            Self::Text(learner) => &mut **learner,
            Self::Clark(learner) => learner,
            Self::Leiss(learner) => learner,
            Self::Yoshinaka(learner) => learner,
            Self::Other(learner) => &mut **learner,
        }
    }

    pub fn lattice(&self) -> Option<(RelativizedLattice<char, ()>, Vec<Concept>)> {
        match self {
            Self::Clark(learner) => learner.lattice().ok(),
            Self::Leiss(learner) => learner.lattice().ok(),
            Self::Yoshinaka(learner) => learner.lattice().ok(),
            Self::Text(_) | Self::Other(_) => None,
        }
    }
}
