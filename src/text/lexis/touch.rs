//! Tokens that the lexer can tell apart with no gap between them, and that the parser cannot.

use std::cell::RefCell;

use hashbrown::HashSet;

use super::Study;
use crate::learner::asker::{all, failing, filter, pause};
use crate::lexer::{Spelling, Token};
use crate::text::habits::STRING;
use crate::text::site::Site;

/// Longer examples are passed over, unless none is shorter.
const LONGEST: usize = 1_000;

impl Study<'_, '_, '_> {
    /// Closes the gap between each two kinds of token that are neighbours, and notes where that fails.
    pub(super) async fn find_touching(&mut self) {
        self.probe.begin("spacing");
        if !self.draft.is_spaced() {
            return;
        }
        let (mut speller, mut seen, mut tried, mut trials) =
            (self.speller(), HashSet::new(), HashSet::new(), Vec::new());
        let scanner = RefCell::new(speller.lexer.scanner());
        let closed = |plain: &Spelling, gaps: &[usize]| {
            String::from_iter(
                plain
                    .0
                    .iter()
                    .enumerate()
                    .filter(|(part, _)| part % 2 == 1 || !gaps.contains(&(part / 2)))
                    .map(|(_, text)| &**text),
            )
        };
        let families = |tokens: &[Token], gap: usize| [gap - 1, gap].map(|index| self.draft.family(tokens[index]));
        let sentences = self.sentences.iter().flatten().enumerate();
        for (_, tokens) in sentences.filter(|(index, tokens)| *index == 0 || tokens.len() <= LONGEST) {
            pause().await;
            let is_new =
                |&gap: &usize| !tried.contains(&families(tokens, gap)) && seen.insert([tokens[gap - 1], tokens[gap]]);
            let mut gaps: Vec<_> = (1..tokens.len()).filter(is_new).collect();
            let Some(plain) = (!gaps.is_empty()).then(|| speller.spelling(tokens)).flatten() else { continue };
            let Ok(lexemes) = scanner.borrow_mut().lex(&plain.text()) else { continue };
            gaps.retain(|&gap| {
                let is_open = plain.0[2 * gap] == " " && self.draft.realm(lexemes[gap].mode).0 == 0;
                is_open
                    && scanner.borrow_mut().reads(&closed(&plain, &[gap]), tokens)
                    && tried.insert(families(tokens, gap))
            });
            trials.push((tokens, plain, gaps));
        }
        let culprits = all(trials.iter().map(async |(tokens, plain, gaps)| {
            let passes = async |gaps: &[usize]| {
                let text = closed(plain, gaps);
                let is_read = scanner.borrow_mut().reads(&text, tokens);
                is_read && !self.probe.rejects(text).await
            };
            let culprits = failing(vec![gaps.clone()], passes).await;
            let is_sound = !culprits.is_empty() && self.probe.accepts(plain.text()).await;
            Vec::from_iter(culprits.into_iter().filter(|_| is_sound).map(|gap| families(tokens, gap)))
        }))
        .await
        .concat();
        if !culprits.is_empty() {
            for [left, right] in culprits {
                let (lefts, rights) = (self.kin(left), self.kin(right));
                let pairs = lefts
                    .iter()
                    .flat_map(|&left| rights.iter().map(move |&right| ((Default::default(), left, right), true)));
                self.draft.touching.extend(pairs);
            }
            self.read_examples().await;
        }
    }

    /// Tries a blank beside each kind of token that begins or ends an example. Random gaps are there too seldom.
    pub(super) async fn find_bare_ends(&mut self) {
        let (mut speller, mut seen, mut trials) = (self.speller(), HashSet::new(), Vec::new());
        for tokens in self.sentences.iter().flatten().filter(|tokens| !tokens.is_empty() && self.draft.is_spaced()) {
            let [first, last] = [0, tokens.len() - 1].map(|index| self.draft.family(tokens[index]));
            for (end, pair) in [(0, [Token::EDGE, first]), (2 * tokens.len(), [last, Token::EDGE])] {
                if seen.insert(pair)
                    && let Some(plain) = speller.spelling(tokens).filter(|plain| plain.0[end].is_empty())
                {
                    let mut padded = plain.clone();
                    padded.0[end].push(' ');
                    let is_read = speller.printer.scanner().reads(&padded.text(), tokens);
                    trials.extend(is_read.then(|| (tokens.clone(), pair, plain, padded)));
                }
            }
        }
        let verdicts = all(trials.iter().map(|(.., padded)| self.probe.rejects(padded.text()))).await;
        let mut has_changed = false;
        for ((tokens, [left, right], plain, padded), is_rejected) in trials.into_iter().zip(verdicts) {
            if !is_rejected {
                self.draft.touching.entry((Default::default(), left, right)).or_insert(false);
            } else if speller.printer.scanner().reads(&padded.text(), &tokens) {
                has_changed |= self.mend(&tokens, plain, &padded, None, &mut speller).await;
            }
        }
        if has_changed {
            self.read_examples().await;
        }
    }

    /// Reserves each long opener that begins as an empty string does, if the parser commits to it.
    ///
    /// Then `""""` is an error, and not two strings.
    pub(super) async fn find_commitments(&mut self) {
        self.probe.begin("strings");
        let regions = || self.draft.regions.iter().filter(|region| self.draft.is_spaced() && !region.opener.is_empty());
        let quotes = regions().filter(|short| {
            short.closer().len() == 1 && regions().any(|long| long.closer() == short.closer().repeat(3))
        });
        let (mut speller, mut trials) = (self.speller(), Vec::new());
        let uses = |token| {
            self.sentences
                .iter()
                .flatten()
                .find_map(|tokens| Some((tokens, tokens.iter().position(|&own| own == token)?)))
        };
        for short in quotes.clone() {
            let bare = quotes.clone().find(|bare| bare.opener == short.closer());
            let site = bare.and_then(|bare| uses(bare.token)).and_then(|(tokens, index)| speller.site(tokens, index));
            trials.extend(site.map(|site| (site, [&short.opener, short.closer()].concat(), short.closer().to_owned())));
        }
        let commits = async |(site, empty, quote): &(Site, String, String)| {
            let [parted, joined] = [" ", ""].map(|gap| [empty, gap, quote, "q", quote].concat());
            site.verdicts(self.probe, [&parted, &joined]).await == [true, false]
        };
        for (_, empty, quote) in filter(trials, commits).await {
            self.draft.literal(&(empty + &quote));
        }
    }

    /// The token, or for a string all the kinds of string.
    pub(super) fn kin(&self, token: Token) -> Vec<Token> {
        let strings = Vec::from_iter(
            self.draft.definition.tokens().filter(|(_, kind)| kind.name == STRING).map(|(string, _)| string),
        );
        if strings.contains(&token) { strings } else { vec![token] }
    }
}
