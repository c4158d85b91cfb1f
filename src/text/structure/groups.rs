//! Symbols that can stand for each other, such as most binary operators. The learner sees one of each group.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use hashbrown::HashSet;

use super::shorthand::Shorthand;
use super::{Oracle, hints};
use crate::Grammar;
use crate::learner::Token;
use crate::learner::asker::{all, bisect, failing, filter};
use crate::learner::automaton::Word;
use crate::text::chars::{is_bracket, is_wordy};
use crate::text::habits::STRING;

/// The marks that operators are made of.
const SIGNS: &str = "!#$%&*+-/<=>?@^|~";

/// The others that one symbol is compared with in vain, before it is left at that.
const MOST_REFUSALS: usize = 40;
/// So many that share no neighbour are tried too: with few examples, even synonyms may not.
const STRANGERS: usize = 5;
/// A symbol is tried in so many words.
const SITES: usize = 3;
/// Only so many words are looked at.
const SAMPLE: usize = 160;

/// Only symbols of one sort are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sort {
    Sign,
    Word,
    Quoted,
}

/// Pairs of neighbours.
type Places = BTreeSet<[Option<Token>; 2]>;

/// Where a symbol stands in the sample.
#[derive(Default)]
struct Usage<'w> {
    count: usize,
    neighbours: [BTreeSet<Option<Token>>; 2],
    /// Each word with the pairs of neighbours that the symbol has in it.
    words: Vec<(&'w [Token], Places)>,
}

/// A symbol, and words that show it between as many neighbours as a few words can.
struct Sites<'w>(Token, Vec<&'w [Token]>);

impl Shorthand {
    /// Finds the groups. The words are sorted by length.
    pub(super) async fn find_groups(&mut self, words: &[Word], oracle: &Oracle<'_>) {
        oracle.begin("groups");
        let usages = usages(words.iter().step_by(words.len().div_ceil(SAMPLE).max(1)));
        let mut open: Vec<_> = usages.keys().copied().filter(|&symbol| self.sort(symbol).is_some()).collect();
        open.sort_by_key(|symbol| Reverse(usages[symbol].count));
        while !open.is_empty() {
            let seed = open.remove(0);
            let shares = |other: &Token, side: usize| {
                !usages[&seed].neighbours[side].is_disjoint(&usages[other].neighbours[side])
            };
            let sides = |other: &Token| (0..2).filter(|&side| shares(other, side)).count();
            let mut candidates =
                Vec::from_iter(open.iter().copied().filter(|&other| self.shape(other) == self.shape(seed)));
            candidates.sort_by_key(|other| Reverse(sides(other)));
            candidates.truncate(candidates.iter().filter(|other| sides(other) > 0).count().max(STRANGERS));
            let own = usages[&seed].sites(seed);
            let (mut members, mut refusals) = (Vec::new(), 0);
            for batch in candidates.chunks(8) {
                if refusals < MOST_REFUSALS {
                    let passed = filter(batch.to_vec(), async |&other| self.take(&own, other, oracle).await).await;
                    refusals += batch.len() - passed.len();
                    members.extend(passed);
                }
            }
            if members.is_empty() || self.is_name(&own, oracle).await {
                continue;
            }
            let mut members =
                filter(members, async |other| self.take(&usages[other].sites(*other), seed, oracle).await).await;
            if members.is_empty() {
                continue;
            }
            open.retain(|symbol| !members.contains(symbol));
            members.insert(0, seed);
            // The head must not have uses of its own that the sample does not show, as `-` may. Long and rare is safest.
            let safety =
                |symbol: &&Token| (self.text(**symbol).map(|text| text.len().min(2)), Reverse(usages[*symbol].count));
            let head = members.iter().max_by_key(safety).copied().filter(|_| self.sort(seed) != Some(Sort::Quoted));
            let unseen = self.unseen_signs(seed, &usages);
            members.extend(filter(unseen, async |&sign| self.take(&own, sign, oracle).await).await);
            self.heads.extend(members.into_iter().map(|member| (member, head.unwrap_or(seed))));
        }
    }

    fn sort(&self, symbol: Token) -> Option<Sort> {
        let Some(text) = self.text(symbol) else {
            return self.kind(self.phrase(symbol)[0]).filter(|kind| kind.name == STRING).map(|_| Sort::Quoted);
        };
        let is_nest = |token: &Token| {
            self.lexer.nests.iter().any(|nest| nest.close.iter().chain([&nest.open]).any(|own| own.0 == token.0))
        };
        match text.trim_matches(' ') {
            // These join parts of a name or a pair. They pass for operators in many places, and are none.
            "" | "." | ":" => None,
            text if text.contains(|mark: char| is_bracket(mark) || mark.is_control() || ",;".contains(mark)) => None,
            _ if self.phrase(symbol).iter().any(is_nest) => None,
            text if text.contains(is_wordy) => Some(Sort::Word),
            _ => Some(Sort::Sign),
        }
    }

    /// The sort, and whether there is a space at either end.
    fn shape(&self, symbol: Token) -> (Option<Sort>, bool, bool) {
        let text = self.text(symbol).unwrap_or_default();
        (self.sort(symbol), text.starts_with(' '), text.ends_with(' '))
    }

    /// Whether the other symbol passes in all the places.
    async fn take(&self, Sites(own, words): &Sites<'_>, other: Token, oracle: &Oracle<'_>) -> bool {
        for word in words {
            let changed = Word::from_iter(word.iter().map(|symbol| if symbol == own { other } else { *symbol }));
            if !oracle.accepts(self.tokens(&changed)).await {
                return false;
            }
        }
        true
    }

    /// Where a name passes, so does each keyword that may be a name.
    async fn is_name(&self, sites: &Sites<'_>, oracle: &Oracle<'_>) -> bool {
        let wider = hints::wider_kinds(&self.lexer).get(sites.0.0 as usize).cloned().unwrap_or_default();
        !filter(wider, async |&class| self.take(sites, class, oracle).await).await.is_empty()
    }

    /// Symbols like this sign, for the signs of the lexer that no example has.
    fn unseen_signs(&mut self, like: Token, usages: &BTreeMap<Token, Usage>) -> Vec<Token> {
        let is_space = |token: &&Token| self.text(**token).as_deref() == Some(" ");
        let phrase = self.phrase(like).to_vec();
        let before = phrase.iter().take_while(is_space).count();
        let after = phrase.len() - phrase.iter().rev().take_while(is_space).count();
        let is_sign =
            |text: &str| text.chars().all(|mark| SIGNS.contains(mark)) || text.len() > 1 && !text.contains(is_wordy);
        let signs = self.lexer.tokens().filter(|(_, kind)| kind.modes.is_empty() && kind.text().is_some_and(is_sign));
        let signs: Vec<_> =
            signs.map(|(token, _)| Token(token.0)).filter(|_| self.sort(like) == Some(Sort::Sign)).collect();
        let mut symbols = Vec::from_iter(
            signs.into_iter().map(|sign| self.symbol([&phrase[..before], &[sign], &phrase[after..]].concat())),
        );
        symbols.retain(|symbol| {
            !usages.contains_key(symbol) && !self.heads.contains_key(symbol) && self.sort(*symbol).is_some()
        });
        symbols
    }

    /// The words with heads in place of the members, as far as the oracle accepts that.
    pub(super) async fn fold(&self, words: &[Word], oracle: &Oracle<'_>) -> Vec<Word> {
        oracle.begin("groups");
        let with = |word: &[Token], kept: &[Token]| {
            Word::from_iter(word.iter().map(|symbol| if kept.contains(symbol) { *symbol } else { self.head(*symbol) }))
        };
        let mut seen = HashSet::new();
        let folded = words.iter().map(|word| {
            let whole = with(word, &[]);
            let is_new = triples(&whole).filter(|&triple| seen.insert(triple)).count() > 0;
            async move {
                if !is_new || whole == *word || !oracle.rejects(self.tokens(&whole)).await {
                    return whole;
                }
                let members =
                    Vec::from_iter(BTreeSet::from_iter(word.iter().copied().filter(|&own| self.head(own) != own)));
                let only = |folded: &[Token]| {
                    with(word, &Vec::from_iter(members.iter().copied().filter(|own| !folded.contains(own))))
                };
                let kept =
                    failing(vec![members.clone()], async |folded| !oracle.rejects(self.tokens(&only(folded))).await)
                        .await;
                let partly = with(word, &kept);
                if oracle.rejects(self.tokens(&partly)).await { word.clone() } else { partly }
            }
        });
        all(folded.collect::<Vec<_>>()).await
    }

    /// Members that fail in a place where the grammar has their head.
    pub(super) async fn misfits(&self, short: &Grammar<Token>, seed: u64, oracle: &Oracle<'_>) -> BTreeSet<Token> {
        oracle.begin("groups");
        let (mut sampler, mut rng, groups) = (short.sampler(seed), Rng::with_seed(seed), self.groups());
        let mut trials = Vec::new();
        for id in short.nonterminals() {
            for (index, body) in short.bodies(id).iter().enumerate() {
                let sizes = groups.iter().filter(|(head, _)| body.contains(&crate::grammar::Item::Terminal(**head)));
                for _ in 0..sizes.map(|(_, members)| members.len().min(SITES + 1)).max().unwrap_or(0) {
                    let Some(plain) = sampler.sample_reaching(rng.usize(4..16), Some((id, index))) else { break };
                    let member = |symbol: &Token| {
                        groups.get(symbol).and_then(|members| rng.choice(members)).copied().unwrap_or(*symbol)
                    };
                    trials.push((Word::from_iter(plain.iter().map(member)), plain));
                }
            }
        }
        let blame = async |(varied, plain): &(Word, Word)| {
            let fails =
                async |count: usize| oracle.rejects(self.tokens(&[&varied[..count], &plain[count..]].concat())).await;
            (fails(plain.len()).await && !fails(0).await).then_some(())?;
            Some(varied[bisect(plain.len(), fails).await - 1])
        };
        all(trials.iter().map(blame)).await.into_iter().flatten().collect()
    }
}

/// Each symbol between its neighbours.
fn triples(word: &[Token]) -> impl Iterator<Item = (Option<Token>, Token, Option<Token>)> {
    (0..word.len()).map(|index| (word.get(index.wrapping_sub(1)).copied(), word[index], word.get(index + 1).copied()))
}

fn usages<'w>(sample: impl Iterator<Item = &'w Word>) -> BTreeMap<Token, Usage<'w>> {
    let mut usages = BTreeMap::<_, Usage>::new();
    for word in sample {
        let mut places = BTreeMap::<_, Places>::new();
        for (before, symbol, after) in triples(word) {
            let usage = usages.entry(symbol).or_default();
            usage.count += 1;
            usage.neighbours[0].insert(before);
            usage.neighbours[1].insert(after);
            places.entry(symbol).or_default().insert([before, after]);
        }
        for (symbol, places) in places {
            usages.entry(symbol).or_default().words.push((word, places));
        }
    }
    usages
}

impl<'w> Usage<'w> {
    fn sites(&self, symbol: Token) -> Sites<'w> {
        let (mut covered, mut words) = (Places::new(), Vec::new());
        while words.len() < SITES {
            let gain = |(word, places): &&(&[Token], Places)| {
                let new = places.difference(&covered).count();
                (new > 0, Reverse(word.len() / 1024), new, Reverse(word.len()))
            };
            let Some((word, places)) = self.words.iter().max_by_key(gain).filter(|best| gain(best).0) else { break };
            covered.extend(places);
            words.push(*word);
        }
        Sites(symbol, words)
    }
}
