//! The last check: sentences with any members and any gaps. A rejection is traced to one of those, which is repaired.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use hashbrown::HashMap;

use super::chars::is_wordy;
use super::classify::{ClassId, first_failure};
use super::cut::Shape;
use super::groups::Groups;
use super::joints::{Gap, Joint, Joints};
use super::lexicon::{Lexicon, Piece, triples};
use super::pattern::Pattern;
use super::probe::Probe;
use super::site::{Site, Slot};
use crate::learner::lazy::Token;
use crate::{Answer, Grammar, Result};

/// The sentences that are asked together.
const BATCH: usize = 8;
/// A longer sentence could be slow to answer, and is more likely to have a fault of structure that hides the others.
const MOST_TOKENS: usize = 48;

/// The most batches that repairs add to the stretch that ends the audit.
const MOST_FURTHER: usize = 12;

/// Tokens and one way to write them: a gap, then each token and the gap after it.
struct Sentence {
    tokens: Vec<Token>,
    parts: Vec<String>,
    /// The class of the comment in each gap that has one, and the comment's length.
    comments: HashMap<usize, (ClassId, std::ops::Range<usize>)>,
}

impl Sentence {
    fn joint(&self, gap: usize) -> Joint {
        (self.tokens.get((gap / 2).wrapping_sub(1)).copied(), self.tokens.get(gap / 2).copied())
    }
}

pub(super) struct Audit<'l, 'a, 'o> {
    lexicon: &'l mut Lexicon,
    groups: &'l Groups,
    probe: &'l mut Probe<'a, 'o>,
    joints: Joints,
    rng: Rng,
    /// How often a member has failed in a sentence although its class's own site takes it.
    strays: HashMap<ClassId, usize>,
    /// The tokens that have failed where the head of their group passes.
    pub(super) misfits: BTreeSet<Token>,
    /// By class, a member and a sentence in which it fails, in a place where no example has the class.
    pub(super) misplaced: BTreeMap<ClassId, (String, Vec<Token>)>,
}

impl<'l, 'a, 'o> Audit<'l, 'a, 'o> {
    pub(super) fn new(lexicon: &'l mut Lexicon, groups: &'l Groups, seed: u64, probe: &'l mut Probe<'a, 'o>) -> Self {
        let (joints, rng) = (Joints::of(lexicon), Rng::with_seed(seed));
        Self {
            lexicon,
            groups,
            probe,
            joints,
            rng,
            strays: HashMap::new(),
            misfits: BTreeSet::new(),
            misplaced: BTreeMap::new(),
        }
    }

    /// Repairs the lexicon until a stretch of sentences needs no repair. It adds the rejected texts to `rejected`.
    pub(super) fn run(&mut self, structure: &Grammar<Token>, rejected: &mut Vec<String>) -> Result<()> {
        self.probe.teacher.begin("text audit");
        let mut sampler = structure.sampler(self.rng.u64(..));
        let rules =
            structure.nonterminals().flat_map(|head| (0..structure.bodies(head).len()).map(move |body| (head, body)));
        let mut rules = rules.cycle();
        let mut wanted = 2 + structure.rule_count() / BATCH + if self.lexicon.is_spaced() { 2 } else { 0 };
        let mut quiet = 0;
        let most = wanted + MOST_FURTHER;
        for _ in 0..8 * most {
            let mut batch = Vec::new();
            for (head, body) in rules.by_ref().take(BATCH) {
                let drawn = (0..8).filter_map(|_| sampler.sample_through(head, body));
                let mut drawn: Vec<_> = drawn.filter(|tokens| tokens.len() <= MOST_TOKENS).collect();
                // A long sentence tests more, and short ones are most of what a grammar generates.
                drawn.sort_by_key(Vec::len);
                let chosen = if self.rng.u8(..3) == 0 { drawn.into_iter().next() } else { drawn.pop() };
                batch.extend(chosen.map(|tokens| self.write(tokens)));
            }
            let texts: Vec<_> = batch.iter().map(|sentence| sentence.parts.concat()).collect();
            let answers = self.probe.ask_all(&texts)?;
            quiet += 1;
            for ((sentence, text), answer) in batch.iter().zip(texts).zip(answers) {
                if answer == Answer::No {
                    rejected.push(text);
                    if self.repair(sentence)? {
                        // Where one fault was found, rarer ones are likely.
                        (quiet, wanted) = (0, most.min(wanted + 1));
                    }
                }
            }
            if quiet == wanted {
                break;
            }
        }
        Ok(())
    }

    /// Finds the member of a group that a sentence fails for, if it passes with the heads.
    fn find_misfit(&mut self, tokens: &[Token]) -> Result<bool> {
        let members: Vec<_> =
            (0..tokens.len()).filter(|&index| self.groups.head(tokens[index]) != tokens[index]).collect();
        let spell = |count: usize| {
            let mut mixed = tokens.to_vec();
            members[count..].iter().for_each(|&index| mixed[index] = self.groups.head(tokens[index]));
            self.lexicon.spell_apart(&mixed).concat()
        };
        if tokens.iter().any(|token| self.misfits.contains(token))
            || !self.probe.accepts(spell(0))?
            || members.is_empty()
        {
            return Ok(false);
        }
        Ok(self.misfits.insert(tokens[members[first_failure(members.len(), spell, self.probe)?]]))
    }

    fn write(&mut self, tokens: Vec<Token>) -> Sentence {
        let mut sentence = Sentence { parts: self.lexicon.spell_apart(&tokens), tokens, comments: HashMap::new() };
        let blanks = Pattern::Set(self.lexicon.cutter.spacing().blanks.clone());
        let comments: Vec<_> = self.lexicon.comments().collect();
        for index in 0..sentence.parts.len() {
            if index % 2 == 1 {
                let piece = &self.lexicon.kind(sentence.tokens[index / 2]).piece;
                if matches!(piece, Piece::Class(_) | Piece::Keyword(_)) {
                    sentence.parts[index] = self.lexicon.pattern(piece).sampled(&mut self.rng);
                }
                continue;
            }
            let mut gap = match (self.joints.gap(self.lexicon, sentence.joint(index)), self.rng.u8(..4)) {
                (Gap::Empty, _) | (Gap::Optional, 0..3) => String::new(),
                (Gap::OneSpace, _) => " ".to_owned(),
                _ => blanks.clone().plus().sampled(&mut self.rng),
            };
            if gap.len() > 2 && !comments.is_empty() {
                let (id, ending) = &comments[self.rng.u32(..comments.len() as u32) as usize];
                let start = gap.len();
                self.lexicon.classifier.class(*id).pattern.sample(&mut self.rng, &mut gap);
                sentence.comments.insert(index, (*id, start..gap.len()));
                ending.sample(&mut self.rng, &mut gap);
            }
            sentence.parts[index] = gap;
        }
        sentence
    }

    /// Finds the part that the rejection is due to, and says whether the lexicon could be changed to rule it out.
    fn repair(&mut self, sentence: &Sentence) -> Result<bool> {
        let plain = self.lexicon.spell_apart(&sentence.tokens);
        match self.probe.ask(plain.concat())? {
            Answer::Yes => {}
            Answer::No => return self.find_misfit(&sentence.tokens),
            Answer::Unknown => return Ok(false),
        }
        let mixed = |own: &[usize]| -> Vec<&str> {
            (0..plain.len())
                .map(|index| if own.contains(&index) { &*sentence.parts[index] } else { &*plain[index] })
                .collect()
        };
        let changed: Vec<_> = (0..plain.len()).filter(|&index| plain[index] != sentence.parts[index]).collect();
        let culprit = changed[first_failure(changed.len(), |count| mixed(&changed[..count]).concat(), self.probe)?];
        // Two tokens may run together only for some members, so the parts just before can share the blame.
        let mut window = vec![culprit];
        while self.probe.ask(mixed(&window).concat())? != Answer::No {
            match culprit.checked_sub(window.len()).filter(|_| window.len() < 3) {
                Some(earlier) => window.push(earlier),
                None => return Ok(false),
            }
        }
        // A guessed operator that needs gaps of its own is not worth the rules.
        let guessed = |token: &Token| {
            self.groups.head(*token) != *token && !self.lexicon.seen.keys().any(|joint| joint.0 == Some(*token))
        };
        let beside = window.iter().filter(|&&index| index % 2 == 0).map(|&gap| sentence.joint(gap));
        if let Some(misfit) = beside.flat_map(|(left, right)| [left, right]).flatten().find(guessed) {
            return Ok(self.misfits.insert(misfit));
        }
        let closed = window.iter().find(|&&index| sentence.parts[index].is_empty() && !plain[index].is_empty());
        if let Some(&gap) = closed {
            return Ok(self.correct(sentence.joint(gap), Gap::Required));
        }
        if window.len() > 1 {
            return Ok(false);
        }
        let (before, after) = (plain[..culprit].concat(), plain[culprit + 1..].concat());
        let site = Site::from(Slot::at(&[&*before, &after].concat(), before.len()..before.len()));
        let part = &sentence.parts[culprit];
        if culprit % 2 == 1 {
            return match self.lexicon.kind(sentence.tokens[culprit / 2]).piece {
                Piece::Class(id) => {
                    let narrowed = self.narrow(id, part, &site)?;
                    let is_new_place = triples(&sentence.tokens)
                        .nth(culprit / 2)
                        .is_some_and(|triple| !self.lexicon.has_shown(triple));
                    if !narrowed && is_new_place {
                        self.misplaced.entry(id).or_insert_with(|| (part.clone(), sentence.tokens.clone()));
                    }
                    Ok(narrowed)
                }
                _ => Ok(false),
            };
        }
        match sentence.comments.get(&culprit) {
            _ if !site.takes(self.probe, " ")? => Ok(self.correct(sentence.joint(culprit), Gap::Empty)),
            _ if !site.takes(self.probe, "  ")? => Ok(self.correct(sentence.joint(culprit), Gap::OneSpace)),
            Some((id, span)) => {
                let site = site.inside(&part[..span.start], &part[span.end..]);
                Ok(site.takes(self.probe, self.lexicon.classifier.class(*id).specimen())?
                    && self.narrow(*id, &part[span.clone()], &site)?)
            }
            None => Ok(false),
        }
    }

    fn correct(&mut self, joint: Joint, gap: Gap) -> bool {
        self.lexicon.corrected.insert(joint, gap) != Some(gap) && self.joints.gap(self.lexicon, joint) == gap
    }

    fn narrow(&mut self, id: ClassId, member: &str, place: &Site) -> Result<bool> {
        let class = self.lexicon.classifier.class_mut(id);
        let pattern = class.whole_pattern();
        if !pattern.matches(member) {
            return Ok(false);
        }
        let mut member = member.to_owned();
        for (at, character) in member.clone().char_indices().rev() {
            let shorter = [&member[..at], &member[at + character.len_utf8()..]].concat();
            if pattern.matches(&shorter) && self.probe.ask(place.slot.fill(&shorter))? == Answer::No {
                member = shorter;
            }
        }
        // One narrow place is no reason to narrow the class everywhere, unless it keeps failing.
        if let Some(site) = &class.site
            && site.takes(self.probe, &member)?
        {
            let strays = self.strays.entry(id).or_default();
            *strays += 1;
            if *strays < 3 || member.chars().all(|character| character.is_ascii_alphanumeric()) {
                return Ok(false);
            }
        }
        if class.shape == Shape::Word
            && class.pattern.repeats()
            && member.chars().all(|letter| is_wordy(letter) && letter.is_ascii_alphabetic())
        {
            return Ok(class.reserved.insert(member));
        }
        Ok(class.narrow(&member))
    }
}
