//! Tokens that can stand for each other, such as most binary operators. The structure learner sees one of each group.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::chars::{is_bracket, is_wordy};
use super::cut::Shape;
use super::lexicon::{Kind, Lexicon, Piece, triples};
use super::probe::Probe;
use super::shapes::body::JUNK;
use super::site::{Site, Slot};
use crate::grammar::Item;
use crate::learner::lazy::Token;
use crate::{Answer, Grammar, Result};

/// The marks that operators are made of.
const SIGNS: &str = "!#$%&*+-/<=>?@^|~";

#[derive(Clone, Debug, Default)]
pub(super) struct Groups {
    /// For each member of a group, the one that stands for the group.
    heads: BTreeMap<Token, Token>,
    /// The runs of three tokens in the sentences that have passed with their heads in place.
    verified: HashSet<[Option<Token>; 3]>,
}

/// Only tokens of one sort are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sort {
    Sign,
    Word,
    Quoted,
}

/// Pairs of neighbours.
type Places = BTreeSet<[Option<Token>; 2]>;

/// Where a token stands in the sample.
#[derive(Default)]
struct Usage<'s> {
    count: usize,
    neighbours: [BTreeSet<Option<Token>>; 2],
    /// Each sentence with the pairs of neighbours that the token has in it.
    sentences: Vec<(&'s [Token], Places)>,
}

impl Groups {
    /// The others that one token is compared with in vain, before it is left at that.
    const MOST_REFUSALS: usize = 40;
    const STRANGERS: usize = 5;

    pub(super) fn find(lexicon: &mut Lexicon, sample: &[Vec<Token>], probe: &mut Probe) -> Result<Self> {
        probe.teacher.begin("groups");
        let usages = usages(sample);
        let mut open: Vec<_> = usages.keys().copied().filter(|&token| sort(lexicon, token).is_some()).collect();
        open.sort_by_key(|token| Reverse(usages[token].count));
        let mut groups = Self::default();
        while !open.is_empty() {
            let seed = open.remove(0);
            let shared = |other: &Token| {
                [0, 1].map(|side| usages[&seed].neighbours[side].intersection(&usages[other].neighbours[side]).count())
            };
            let padding = |token: Token| {
                let text = lexicon.spell_apart(&[token]).concat();
                (sort(lexicon, token), lexicon.kind(token).tight, text.starts_with(' '), text.ends_with(' '))
            };
            let sides = |other: &Token| shared(other).iter().filter(|&&count| count > 0).count();
            let mut candidates: Vec<_> =
                open.iter().copied().filter(|&other| padding(other) == padding(seed)).collect();
            candidates.sort_by_key(|other| Reverse(sides(other)));
            // A few that share no neighbour are tried too: with few examples, even synonyms may not.
            candidates.truncate(candidates.iter().filter(|other| sides(other) > 0).count().max(Self::STRANGERS));
            let own = sites(lexicon, seed, &usages[&seed]);
            let mut members = vec![seed];
            let mut refusals = 0;
            for batch in candidates.chunks(8) {
                if refusals < Self::MOST_REFUSALS {
                    let passed = takes(&own, batch.to_vec(), |&token| lexicon.spell_apart(&[token]).concat(), probe)?;
                    refusals += batch.len() - passed.len();
                    members.extend(passed);
                }
            }
            if members.len() < 2 || takes_anything(lexicon, seed, &own, probe)? {
                continue;
            }
            let spelled = lexicon.spell_apart(&[seed]).concat();
            let theirs: Vec<_> = members[1..].iter().map(|member| sites(lexicon, *member, &usages[member])).collect();
            for (member, sites) in members.split_off(1).into_iter().zip(theirs) {
                members.extend(takes(&sites, vec![member], |_| spelled.clone(), probe)?);
            }
            if members.len() < 2 {
                continue;
            }
            open.retain(|token| !members.contains(token));
            // The head must not have uses of its own that the sample does not show, as `-` may. Long and rare is safest.
            let safety = |token: &&Token| (lexicon.spell(&[**token]).len().min(2), Reverse(usages[*token].count));
            let head = members
                .iter()
                .max_by_key(safety)
                .copied()
                .filter(|_| sort(lexicon, seed) != Some(Sort::Quoted))
                .unwrap_or(seed);
            if sort(lexicon, seed) == Some(Sort::Sign) {
                members.extend(guess_signs(lexicon, seed, &own, probe)?);
            }
            groups.heads.extend(members.into_iter().map(|member| (member, head)));
        }
        Ok(groups)
    }

    pub(super) fn head(&self, token: Token) -> Token {
        self.heads.get(&token).copied().unwrap_or(token)
    }

    /// Takes a member out of its group.
    pub(super) fn expel(&mut self, member: Token) {
        self.heads.remove(&member);
    }

    /// The sentence with heads in place of the members, as far as the oracle accepts that.
    pub(super) fn fold(&mut self, sentence: &[Token], lexicon: &Lexicon, probe: &mut Probe) -> Result<Vec<Token>> {
        probe.teacher.begin("groups");
        let members: BTreeSet<_> = sentence.iter().copied().filter(|&token| self.head(token) != token).collect();
        let folded = |members: &[Token]| -> Vec<Token> {
            sentence.iter().map(|token| if members.contains(token) { self.head(*token) } else { *token }).collect()
        };
        let spell = |members: &[Token]| lexicon.spell_apart(&folded(members)).concat();
        let mut members = Vec::from_iter(members);
        let whole = folded(&members);
        let new = triples(&whole).any(|triple| !self.verified.contains(&triple));
        if new && !members.is_empty() && probe.ask(spell(&members))? == Answer::No {
            members = probe.sift(vec![members], spell)?;
            if probe.ask(spell(&members))? == Answer::No {
                members.clear();
            }
        }
        let folded = folded(&members);
        self.verified.extend(triples(&folded));
        Ok(folded)
    }

    /// The grammar with each group in place of its head.
    pub(super) fn expand(&self, folded: &Grammar<Token>) -> Grammar<Token> {
        let mut members = BTreeMap::<_, Vec<_>>::new();
        self.heads.iter().for_each(|(&member, &head)| members.entry(head).or_default().push(member));
        members.retain(|_, members| members.len() > 1);
        let mut grammar = Grammar::new("");
        for id in folded.nonterminals() {
            if id != folded.start() {
                grammar.add_nonterminal("");
            }
            folded.evidence(id).into_iter().for_each(|evidence| grammar.set_evidence(id, evidence.clone()));
        }
        let ids: BTreeMap<_, _> = members.keys().map(|&head| (head, grammar.add_nonterminal(""))).collect();
        for (head, members) in &members {
            members.iter().for_each(|&member| grammar.add_rule(ids[head], [Item::Terminal(member)]));
        }
        let uses = |head: &Token| {
            folded.rules().flat_map(|(_, body)| body).filter(|item| **item == Item::Terminal(*head)).count()
        };
        for (id, body) in folded.rules() {
            match body {
                [Item::Terminal(head)] if members.contains_key(head) && uses(head) == 1 => {
                    members[head].iter().for_each(|&member| grammar.add_rule(id, [Item::Terminal(member)]));
                }
                _ => grammar.add_rule(
                    id,
                    body.iter().map(|item| match item {
                        Item::Terminal(head) if ids.contains_key(head) => Item::Nonterminal(ids[head]),
                        item => item.clone(),
                    }),
                ),
            }
        }
        grammar.trimmed()
    }
}

fn sort(lexicon: &Lexicon, token: Token) -> Option<Sort> {
    match &lexicon.kind(token).piece {
        Piece::Literal(text) | Piece::Keyword(text) => match text.trim_matches(' ') {
            text if text.is_empty()
                || text.contains(|mark: char| is_bracket(mark) || mark.is_control() || ",;".contains(mark)) =>
            {
                None
            }
            // These join parts of a name or a pair. They pass for operators in many places, and are none.
            "." | ":" => None,
            text if text.contains(is_wordy) => Some(Sort::Word),
            _ => Some(Sort::Sign),
        },
        &Piece::Class(id) => {
            let class = lexicon.classifier.class(id);
            (matches!(class.shape, Shape::Region(_) | Shape::Quoted) && class.name != "text").then_some(Sort::Quoted)
        }
        Piece::Open | Piece::Close => None,
    }
}

fn usages(sample: &[Vec<Token>]) -> BTreeMap<Token, Usage<'_>> {
    let mut usages = BTreeMap::<_, Usage>::new();
    for sentence in sample {
        let mut places = BTreeMap::<_, BTreeSet<_>>::new();
        for [before, token, after] in triples(sentence) {
            let Some(token) = token else { continue };
            let usage = usages.entry(token).or_default();
            usage.count += 1;
            usage.neighbours[0].insert(before);
            usage.neighbours[1].insert(after);
            places.entry(token).or_default().insert([before, after]);
        }
        for (token, places) in places {
            usages.entry(token).or_default().sentences.push((sentence, places));
        }
    }
    usages
}

/// Up to three sentences that show the token between as many neighbours as they can, with a hole for each use.
fn sites(lexicon: &Lexicon, token: Token, usage: &Usage) -> Vec<Site> {
    let mut covered = BTreeSet::new();
    let mut slots = Vec::new();
    while slots.len() < 3 {
        let gain = |(sentence, places): &&(&[Token], BTreeSet<_>)| {
            let new = places.difference(&covered).count();
            (new > 0, Reverse(sentence.len() / 1024), new, Reverse(sentence.len()))
        };
        let Some((sentence, places)) = usage.sentences.iter().max_by_key(gain).filter(|best| gain(best).0) else {
            break;
        };
        covered.extend(places.iter().copied());
        let parts = lexicon.spell_apart(sentence);
        let ends: Vec<_> =
            parts.iter().scan(0, |end, part| Some(*end + part.len()).inspect(|new| *end = *new)).collect();
        let holes = (0..sentence.len())
            .filter(|&index| sentence[index] == token)
            .map(|index| ends[2 * index]..ends[2 * index + 1]);
        slots.push(Slot::new(&parts.concat(), holes));
    }
    slots.into_iter().map(Site::from).collect()
}

/// The items that all the sites take.
fn takes<T>(sites: &[Site], mut items: Vec<T>, filler: impl Fn(&T) -> String, probe: &mut Probe) -> Result<Vec<T>> {
    for site in sites {
        items = site.filter(probe, items, &filler)?;
    }
    Ok(items)
}

/// Where junk passes, so does any token, and where a name passes, so does each keyword that may be a name.
fn takes_anything(lexicon: &Lexicon, seed: Token, sites: &[Site], probe: &mut Probe) -> Result<bool> {
    let classes = lexicon
        .classifier
        .classes()
        .filter(|(_, class)| class.has_soft_keywords() && sort(lexicon, seed) == Some(Sort::Word));
    let fillers = classes.map(|(_, class)| class.specimen()).chain([JUNK]).collect();
    Ok(!takes(sites, fillers, |filler| filler.to_string(), probe)?.is_empty())
}

/// The operators that no example has and the sites take. Two operators in a row are not one.
fn guess_signs(lexicon: &mut Lexicon, seed: Token, sites: &[Site], probe: &mut Probe) -> Result<Vec<Token>> {
    let own = lexicon.spell_apart(&[seed]).concat();
    let mut guesses: Vec<_> = SIGNS.chars().map(String::from).collect();
    let long = |token| {
        sort(lexicon, token) == Some(Sort::Sign)
            && matches!(&lexicon.kind(token).piece, Piece::Literal(sign) if sign.len() > 1)
    };
    if lexicon.is_spaced() && (0..lexicon.kinds().len() as u32).map(Token).any(long) {
        guesses.extend(
            SIGNS.chars().flat_map(|sign| [format!("{sign}{sign}"), format!("{sign}="), format!("{sign}{sign}=")]),
        );
        guesses.extend(["<>", "->", "=>", "<-", "<=>", "!==", ">>>", ">>>=", ":=", ".."].map(String::from));
    }
    let tight = lexicon.kind(seed).tight;
    let kind = |sign: &str| Kind { piece: Piece::Literal(own.replace(own.trim_matches(' '), sign)), tight };
    guesses.retain(|sign| {
        !lexicon.kinds().contains(&kind(sign))
            && !lexicon.cutter.openers().any(|opener| !opener.is_empty() && sign.contains(opener))
    });
    let mut found = Vec::new();
    for sign in takes(sites, guesses, |sign| own.replace(own.trim_matches(' '), sign), probe)? {
        let parted = (1..sign.len()).map(|cut| [&sign[..cut], " ", &sign[cut..]].concat()).collect();
        if takes(sites, parted, String::clone, probe)?.is_empty() {
            found.push(lexicon.token(&kind(&sign)));
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}
