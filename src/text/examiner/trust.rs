//! How reliable the oracle has been, and so which of its answers get a second opinion.

use hashbrown::HashSet;

use crate::Answer;
use crate::oracle::Fingerprint;

/// A no is suspect if it stands among so many yeses, and one more for each earlier suspect. So the number of suspects
/// grows only with the root of the number of queries.
const LEAST_COMPANY: usize = 4;

/// So many twins of unanswered texts may go unanswered too, and one more for each four that get an answer. A parser
/// that hangs on a whole kind of input hangs on the twins as well.
const MOST_IN_VAIN: usize = 2;

/// Twins may overturn so many noes, and one more for each so many yeses. Past that, it is the edits that the parser minds.
const MOST_OVERTURNED: usize = 4;
const YESES_PER_OVERTURNED: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Noes {
    /// A few are checked.
    #[default]
    Sampled,
    /// One has proved false, so all are checked.
    Doubted,
    /// Twins have proved unlike their texts, so none are.
    Believed,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Trust {
    noes: Noes,
    /// Whether the learner has yet to hear that a no has proved false.
    pub(super) is_upset: bool,
    all_yeses: usize,
    overturned: usize,
    /// The yeses since the latest no.
    yeses: usize,
    /// That no, with the number of yeses before it.
    latest: Option<(String, usize)>,
    /// The noes that are to be checked.
    suspects: Vec<String>,
    /// Those and all earlier ones.
    suspected: HashSet<Fingerprint>,
    /// How many twins of unanswered texts have got an answer, and how many none.
    answered: usize,
    in_vain: usize,
}

impl Trust {
    pub(super) fn believes(&self, answer: Answer) -> bool {
        match answer {
            Answer::Yes => true,
            Answer::No => self.noes != Noes::Doubted,
            Answer::Unknown => false,
        }
    }

    /// Hears a new answer. Where most are yeses, as in an audit, a false no is least hidden among true ones.
    pub(super) fn hear(&mut self, text: &str, answer: Answer) {
        match answer {
            Answer::Yes => (self.yeses, self.all_yeses) = (self.yeses + 1, self.all_yeses + 1),
            Answer::No if self.noes == Noes::Sampled => {
                self.latest = Some((text.to_owned(), std::mem::take(&mut self.yeses)))
            }
            _ => {}
        }
        let company = LEAST_COMPANY + self.suspected.len();
        if let Some((text, _)) = self.latest.take_if(|(_, before)| *before + self.yeses >= company) {
            self.suspect(text);
        }
    }

    pub(super) fn suspect(&mut self, text: String) {
        if self.noes == Noes::Sampled && self.suspected.insert(Fingerprint::of(&text)) {
            self.suspects.push(text);
        }
    }

    /// Up to so many of the latest.
    pub(super) fn take_suspects(&mut self, count: usize) -> Vec<String> {
        self.suspects.split_off(self.suspects.len().saturating_sub(count))
    }

    pub(super) fn note_false_no(&mut self) {
        (self.noes, self.is_upset, self.latest) = (Noes::Doubted, true, None);
        self.suspects.clear();
    }

    /// Hears that the twin of a rejected text is accepted, and says whether that overturns the no.
    pub(super) fn overturns(&mut self) -> bool {
        self.overturned += 1;
        if self.overturned > MOST_OVERTURNED + self.all_yeses / YESES_PER_OVERTURNED {
            self.noes = Noes::Believed;
        }
        self.noes == Noes::Doubted
    }

    /// How many unanswered texts may get a twin now.
    pub(super) fn patience(&self) -> usize {
        (MOST_IN_VAIN + self.answered / 4).saturating_sub(self.in_vain)
    }

    /// Hears the answer on the twin of an unanswered text.
    pub(super) fn hear_twin(&mut self, answer: Answer) {
        *(if answer == Answer::Unknown { &mut self.in_vain } else { &mut self.answered }) += 1;
    }
}
