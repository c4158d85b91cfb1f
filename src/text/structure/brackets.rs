//! Where each character is a token, a bracket is often just a character. The oracle tells which are brackets.

use super::Oracle;
use crate::learner::asker::{all, filter};
use crate::learner::automaton::{Bracket, Nesting, Word};

/// So many pairs of a bracket are tried, each in an example of its own.
const VOTERS: usize = 5;

/// Drops the brackets that need no closer, and finds those in which no opener opens.
pub(super) async fn confirm(nesting: &mut Nesting, words: &[Word], oracle: &Oracle<'_>) {
    oracle.begin("phrases");
    let most_pass = async |texts: Vec<Word>| {
        2 * filter(&texts, async |&text| oracle.accepts(text.clone()).await).await.len() > texts.len()
    };
    let verdicts = all(nesting.brackets.iter().map(async |bracket| {
        let closers = closers(nesting, bracket, words);
        let without = closers.iter().map(|&(word, at)| [&word[..at], &word[at + 1..]].concat());
        let openers = Vec::from_iter(nesting.brackets.iter().flat_map(|other| &other.openers).copied());
        let with = closers.iter().map(|&(word, at)| [&word[..at], &openers, &word[at..]].concat());
        (most_pass(without.collect()).await, most_pass(with.collect()).await)
    }))
    .await;
    let judged = std::mem::take(&mut nesting.brackets).into_iter().zip(verdicts);
    nesting.brackets = Vec::from_iter(
        judged.filter(|(_, (is_idle, _))| !is_idle).map(|(bracket, (_, is_flat))| Bracket { is_flat, ..bracket }),
    );
}

/// A few examples, each with the place of the last closer that has a partner.
fn closers<'w>(nesting: &Nesting, bracket: &Bracket, words: &'w [Word]) -> Vec<(&'w Word, usize)> {
    let last = |word: &'w Word| {
        let text = nesting.nest(word.clone());
        let closes = |&at: &usize| bracket.closers.contains(&word[at]) && text.item_end(at).is_none();
        Some((word, (0..word.len()).rfind(closes)?))
    };
    words.iter().filter_map(last).take(VOTERS).collect()
}
