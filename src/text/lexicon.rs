//! The tokens that the structure learner sees, and the way from texts to them and back.

use hashbrown::{HashMap, HashSet};

use super::chars::mirror;
use super::classify::{ClassId, Classifier, Means, Role};
use super::cut::{Cut, Cutter, Shape};
use super::glue::Glue;
use super::joints::{Gap, Joint, Seen};
use super::probe::Probe;
use crate::Result;
use crate::learner::lazy::{Hints, Token};
use crate::symbol::Interner;

/// What a token stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Piece {
    Literal(String),
    /// The word in any mix of capital and small letters.
    Keyword(String),
    Class(ClassId),
    /// A name that the matching [`Close`](Self::Close) repeats.
    Open,
    Close,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    pub(super) piece: Piece,
    /// Whether no gap may come before it, and whether none may come after it, although gaps are free.
    pub(super) tight: [bool; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Lexicon {
    pub(super) cutter: Cutter,
    pub(super) classifier: Classifier,
    glue: Glue,
    kinds: Interner<Kind>,
    /// What the examples have between two tokens.
    pub(super) seen: HashMap<Joint, Seen>,
    /// The gaps that the audit has corrected.
    pub(super) corrected: HashMap<Joint, Gap>,
    /// The runs of three tokens in the texts that have been verified.
    verified: HashSet<[Option<Token>; 3]>,
}

impl Lexicon {
    /// Learns from a sample, which is sorted by length. It also gives accepted texts with kinds of string that are new.
    pub(super) fn survey(sample: &[&str], probe: &mut Probe) -> Result<(Self, Vec<String>)> {
        let mut cutter = Cutter::survey(sample, probe)?;
        let cuts = cutter.cut_all(sample, probe)?;
        let invented = probe.once(&mut (), |(), probe| cutter.invent(&cuts, probe))?;
        let mut classifier = Classifier::survey(&cuts, &cutter, probe)?;
        let mut glue = Glue::default();
        if !cutter.spacing().is_free() {
            let read = classifier.read_all(&cuts, &cuts, &cutter, probe)?;
            glue = Glue::learn(read.iter().map(|(cut, roles)| pieces(cut, roles).collect()).collect());
        }
        let (kinds, seen, corrected, verified) = Default::default();
        Ok((Self { cutter, classifier, glue, kinds, seen, corrected, verified }, invented))
    }

    /// The tokens of an example, or `None` if it has too many gaps that count.
    ///
    /// Unless `doubtful`, the guess is trusted without a query when each run of three tokens in it has been verified.
    pub(super) fn read(&mut self, text: &str, doubtful: bool, probe: &mut Probe) -> Result<Option<Vec<Token>>> {
        let mut cut = self.cutter.cut(text, probe)?;
        let Self { cutter, classifier, .. } = self;
        let mut roles = classifier.guess(&mut cut, &mut Means { probe, cutter, others: &[] })?;
        let (mut tokens, mut starts) = self.tokens(&cut, &roles);
        let binary = cut.lexemes.first().is_some_and(|first| first.shape == Shape::Byte);
        if doubtful || binary || !triples(&tokens).all(|triple| self.verified.contains(&triple)) {
            let means = &mut Means { probe, cutter: &self.cutter, others: &[] };
            let Some(verified) = self.classifier.verify(&mut cut, roles, means)? else { return Ok(None) };
            roles = verified;
            (tokens, starts) = self.tokens(&cut, &roles);
            self.verified.extend(triples(&tokens));
        }
        self.classifier.commit(&cut, &roles);
        for ([before, token, _], index) in triples(&tokens).zip(starts.into_iter().chain([cut.lexemes.len()])) {
            let gap = if self.is_spaced() { &text[cut.gap(index)] } else { "" };
            self.seen.entry((before, token)).or_default().note(gap);
        }
        Ok(Some(tokens))
    }

    /// The tokens, and for each the index of its first lexeme if gaps are free.
    fn tokens(&mut self, cut: &Cut, roles: &[Role]) -> (Vec<Token>, Vec<usize>) {
        let mut kinds: Vec<(Kind, usize)> = Vec::new();
        if !self.is_spaced() {
            let glued = self.glue.apply(pieces(cut, roles).collect());
            return glued.into_iter().map(|piece| (self.token(&Kind { piece, tight: [false; 2] }), 0)).unzip();
        }
        for (index, piece) in pieces(cut, roles).enumerate() {
            let mut tight = cut.lexemes[index].tight;
            if let Some((last, _)) = kinds.last_mut().filter(|_| tight) {
                let ends_line = cut.lexemes[index - 1].shape == Shape::Break;
                if let (Piece::Literal(text), Piece::Literal(more), false) = (&mut last.piece, &piece, ends_line) {
                    text.push_str(more);
                    continue;
                }
                // A class that is tight here and free elsewhere would be two tokens, so a mark takes the flag if it can.
                if ends_line || matches!(last.piece, Piece::Literal(_) | Piece::Keyword(_)) {
                    (last.tight[1], tight) = (true, false);
                }
            }
            kinds.push((Kind { piece, tight: [tight, false] }, index));
        }
        kinds.into_iter().map(|(kind, index)| (self.token(&kind), index)).unzip()
    }

    pub(super) fn token(&mut self, kind: &Kind) -> Token {
        Token(self.kinds.intern(kind))
    }

    pub(super) fn tokens_with_kinds(&self) -> impl Iterator<Item = (Token, &Kind)> {
        (0..).map(Token).zip(self.kinds())
    }

    /// If the token is a keyword that may also be a name, the token of those names.
    pub(super) fn name_for(&self, kind: &Kind) -> Option<Token> {
        let (Piece::Literal(word) | Piece::Keyword(word)) = &kind.piece else { return None };
        let name = Kind { piece: Piece::Class(self.classifier.class_with_keyword(word)?), tight: kind.tight };
        self.tokens_with_kinds().find(|(_, other)| **other == name).map(|(token, _)| token)
    }

    /// What the spelling of the tokens suggests about the structure.
    pub(super) fn hints(&self) -> Hints {
        let mut hints = Hints::default();
        for (token, kind) in self.tokens_with_kinds() {
            let Piece::Literal(text) = &kind.piece else { continue };
            hints.separators.extend(matches!(text.trim(), "," | ";").then_some(token));
            let closer =
                text.trim().parse().ok().filter(|&opener| "([{".contains(opener)).and_then(mirror).map(String::from);
            let closes = |(_, other): &(Token, &Kind)| matches!(&other.piece, Piece::Literal(text) if Some(text.trim()) == closer.as_deref());
            hints.brackets.extend(self.tokens_with_kinds().find(closes).map(|(closer, _)| [token, closer]));
            let name = self.name_for(kind).filter(|_| self.classifier.agreeing.contains(text));
            hints.scoped.extend(name.map(|name| (token, name)));
        }
        hints
    }

    /// Whether an example has these three tokens in a row.
    pub(super) fn has_shown(&self, triple: [Option<Token>; 3]) -> bool {
        self.verified.contains(&triple)
    }

    pub(super) fn is_spaced(&self) -> bool {
        self.cutter.spacing().is_free()
    }

    /// The kinds, indexed by token.
    pub(super) fn kinds(&self) -> &[Kind] {
        self.kinds.values()
    }

    pub(super) fn kind(&self, token: Token) -> &Kind {
        &self.kinds()[token.0 as usize]
    }

    /// Whether the two tokens are written with nothing between them, whatever else is known.
    pub(super) fn touch(&self, left: Token, right: Token) -> bool {
        !self.is_spaced() || self.kind(left).tight[1] || self.kind(right).tight[0]
    }

    /// The plain spelling of tokens, as a gap, then each token and the gap after it.
    pub(super) fn spell_apart(&self, tokens: &[Token]) -> Vec<String> {
        let mut counts = HashMap::new();
        let mut parts = vec![String::new()];
        for (index, &token) in tokens.iter().enumerate() {
            parts.push(match &self.kind(token).piece {
                Piece::Literal(text) | Piece::Keyword(text) => text.clone(),
                &Piece::Class(id) => {
                    let count = counts.entry(id).or_insert(0);
                    *count += 1;
                    self.classifier.class(id).spelled(*count - 1)
                }
                Piece::Open | Piece::Close => {
                    self.classifier.pairs.as_ref().map_or("", |pairs| pairs.specimen()).to_owned()
                }
            });
            let parted = tokens.get(index + 1).is_some_and(|&next| !self.touch(token, next));
            parts.push(if parted { " " } else { "" }.to_owned());
        }
        parts
    }

    pub(super) fn spell(&self, tokens: &[Token]) -> Vec<char> {
        self.spell_apart(tokens).iter().flat_map(|part| part.chars()).collect()
    }
}

fn pieces<'c>(cut: &'c Cut, roles: &'c [Role]) -> impl Iterator<Item = Piece> + 'c {
    roles.iter().enumerate().map(|(index, role)| match *role {
        Role::Literal => Piece::Literal(cut.spelling(index).to_owned()),
        Role::Keyword => Piece::Keyword(cut.spelling(index).to_ascii_uppercase()),
        Role::Class(id) => Piece::Class(id),
        Role::Open(_) => Piece::Open,
        Role::Close(_) => Piece::Close,
    })
}

/// Each token between its neighbours, and then the end of the text after the last token.
pub(super) fn triples(tokens: &[Token]) -> impl Iterator<Item = [Option<Token>; 3]> {
    let at = |index: usize| tokens.get(index).copied();
    (0..=tokens.len()).map(move |index| [at(index.wrapping_sub(1)), at(index), at(index + 1)])
}
