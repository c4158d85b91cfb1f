//! Formats with no words, in which each character is a token: which characters stand for a class of others.

use hashbrown::HashMap;

use super::Study;
use crate::lexer::{Kind, Pattern, Token};
use crate::text::chars::{BEYOND_ASCII, Chars, DIGITS, LOWER, UPPER, is_wordy, plainest, witnesses};
use crate::text::site::Site;

/// Fewer characters that can stand for each other are left to the rules.
const FEWEST_MEMBERS: usize = 5;

/// So many places are tried with every character.
const MOST_SURVEYS: usize = 12;

/// A character is taken for what it was before, if so many tokens before it are the same.
const HISTORY: usize = 3;

/// What is known of the classes.
struct Survey {
    /// The characters that are tokens by themselves.
    singles: Chars,
    /// The largest first.
    classes: Vec<(Token, Chars)>,
    made: usize,
}

impl Study<'_, '_, '_> {
    /// Gives each character of the examples the widest class that its place takes, if it takes one.
    pub(super) async fn find_characters(&mut self) {
        self.probe.begin("classes");
        let mut survey = Survey { singles: self.add_unseen_characters(), classes: Vec::new(), made: 0 };
        // A large corpus of text shows the structure learner where a character stands for others of its kind.
        if self.is_thorough() && !self.is_binary() {
            for (name, members) in [("LOWER", LOWER), ("UPPER", UPPER), ("DIGIT", DIGITS)] {
                let members = Chars::from(members);
                let token = self.draft.definition.add(Kind::pattern(name, Pattern::set(&members)));
                self.draft.specimens.extend(plainest(&members).map(|specimen| (token, specimen.to_string())));
                self.draft.soften(&members);
            }
            return;
        }
        let mut known = HashMap::new();
        for text in self.texts.clone() {
            let (mut before, mut made) = ([Token::EDGE; HISTORY], Vec::new());
            for (at, own) in text.char_indices() {
                let literal = self.draft.literal(&own.to_string());
                let is_held =
                    |class: &Token| survey.classes.iter().any(|(token, members)| token == class && members.has(own));
                let class = known.get(&(before, None)).copied().filter(is_held);
                let choice = match class.or(known.get(&(before, Some(own))).copied()) {
                    Some(choice) => choice,
                    None => self
                        .class_at(&Site::at(text, at..at + own.len_utf8()), own, &mut survey)
                        .await
                        .unwrap_or(literal),
                };
                known.insert((before, (choice == literal).then_some(own)), choice);
                made.push((at, choice));
                before.rotate_left(1);
                before[HISTORY - 1] = choice;
            }
            self.choices.made.push(made);
        }
        for (token, members) in &survey.classes {
            // A specimen passes in the places of as few other classes as can be.
            let others = survey.classes.iter().map(|(_, others)| others);
            let own = others.fold(members.clone(), |own, others| {
                Some(own.without(others)).filter(|own| !own.is_empty()).unwrap_or(own)
            });
            let unseen = Some(own.without(&self.alphabet)).filter(|unseen| !unseen.is_empty()).unwrap_or(own);
            self.draft.specimens.extend(plainest(&unseen).map(|specimen| (*token, specimen.to_string())));
            self.draft.soften(members);
        }
    }

    /// The class of all that a place takes, which has `own`.
    async fn class_at(&mut self, site: &Site, own: char, survey: &mut Survey) -> Option<Token> {
        let takes = async |character: char| site.takes(self.probe, &character.to_string()).await;
        let near = [-1, 1].into_iter().filter_map(|step| char::from_u32((own as u32).checked_add_signed(step)?));
        let near: Vec<_> = near.filter(|&near| survey.singles.has(near)).collect();
        if site.filter(self.probe, near, char::to_string).await.is_empty() {
            return None;
        }
        for (token, members) in survey.classes.iter().filter(|(_, members)| members.has(own)) {
            let ends =
                |chars: &Chars| Vec::from_iter(chars.ranges().iter().flat_map(|&(first, last)| [first, last]).take(8));
            let (inside, outside) = (ends(members), survey.singles.without(members));
            let is_within = site.filter(self.probe, inside.clone(), char::to_string).await == inside;
            if is_within && (outside.is_empty() || !takes(plainest(&outside).unwrap_or(own)).await) {
                return Some(*token);
            }
        }
        survey.made += 1;
        if survey.made > MOST_SURVEYS {
            return None;
        }
        let members = Chars::from_iter(site.filter(self.probe, survey.singles.iter(), char::to_string).await).with(own);
        if let Some((known, _)) = survey.classes.iter().find(|(_, others)| *others == members) {
            return Some(*known);
        }
        (members.len() >= FEWEST_MEMBERS).then(|| {
            let token = self
                .draft
                .definition
                .add(Kind::pattern(if self.is_binary() { "BYTE" } else { "CHARACTER" }, Pattern::set(&members)));
            survey.classes.push((token, members));
            survey.classes.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));
            token
        })
    }

    fn is_binary(&self) -> bool {
        self.alphabet.iter().any(|byte| byte.is_control() && !byte.is_whitespace())
            && self.alphabet.without('\0'..='\u{ff}').is_empty()
    }

    /// Makes tokens of the characters that no example has, and gives all that are tokens by themselves.
    fn add_unseen_characters(&mut self) -> Chars {
        let is_binary = self.is_binary();
        let singles =
            if is_binary { Chars::from('\0'..='\u{ff}') } else { Chars::from(' '..='~').with("\0\t\n\r\x7f") };
        for single in singles.iter() {
            self.draft.literal(&single.to_string());
        }
        let blocks = BEYOND_ASCII.into_iter().chain(['\x01'..='\x1f']).filter(|_| !is_binary);
        for block in blocks.map(|block| Chars::from(block).without(&singles).without(&self.alphabet)) {
            // The middle of a block is less likely to be special than its ends.
            let specimen = block.iter().find(|&letter| is_wordy(letter)).or(witnesses(&block).chars().next());
            if let Some(specimen) = specimen {
                let token = self.draft.definition.add(Kind::pattern("", Pattern::set(block)));
                self.draft.specimens.insert(token, specimen.to_string());
            }
        }
        singles.with(&self.alphabet)
    }
}
