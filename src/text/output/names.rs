//! Names for nonterminals, from the look of their rules.

use crate::Grammar;
use crate::grammar::{Item, NonterminalId};
use crate::learner::lazy::Token;
use crate::text::chars::{is_bracket, is_wordy};
use crate::text::lexicon::{Lexicon, Piece};

/// The name of a nonterminal that looks like nothing in particular.
pub(super) const FALLBACK: &str = "item";

/// A symbol of a rule, as far as it matters for a name.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Look {
    Word(String),
    Sign(String),
    /// A bracket, comma, semicolon or line break.
    Stop(char),
    Class(&'static str),
    Tag,
    Rule(NonterminalId),
}

/// The bodies of each nonterminal, without the empty ones.
struct Looks(Vec<Vec<Vec<Look>>>);

/// A name for each nonterminal. They need not differ.
pub(super) fn names(lexicon: &Lexicon, structure: &Grammar<Token>) -> Vec<String> {
    let bodies =
        |id| structure.bodies(id).iter().map(|body| looks(lexicon, body)).filter(|body| !body.is_empty()).collect();
    let looks = Looks(structure.nonterminals().map(bodies).collect());
    structure.nonterminals().map(|id| looks.list_name(id).unwrap_or_else(|| looks.name(id))).collect()
}

fn looks(lexicon: &Lexicon, body: &[Item<Token>]) -> Vec<Look> {
    let mut looks = Vec::new();
    for item in body {
        let piece = match item {
            Item::Terminal(token) => &lexicon.kind(*token).piece,
            Item::Nonterminal(id) => {
                looks.push(Look::Rule(*id));
                continue;
            }
            Item::Class(_) | Item::Token(_) => continue,
        };
        match piece {
            Piece::Literal(text) | Piece::Keyword(text) => match (text.trim_matches([' ', '\t']), looks.last_mut()) {
                ("", _) => {}
                (word, _) if word.starts_with(is_wordy) => {
                    looks.push(Look::Word(word.to_lowercase().replace(|other| !is_wordy(other), "")))
                }
                (stop, _) if stop.starts_with(|first| is_bracket(first) || ",;\n\r".contains(first)) => {
                    looks.extend(stop.chars().next().map(Look::Stop))
                }
                (sign, Some(Look::Sign(before))) if !lexicon.is_spaced() => before.push_str(sign),
                (sign, _) => looks.push(Look::Sign(sign.to_owned())),
            },
            Piece::Class(id) => match lexicon.classifier.class(*id).name {
                "spaces" => {}
                "newline" => looks.push(Look::Stop('\n')),
                name => looks.push(Look::Class(name)),
            },
            Piece::Open | Piece::Close => looks.push(Look::Tag),
        }
    }
    looks
}

fn is_pair(body: &[Look]) -> bool {
    matches!(body, [Look::Class(_) | Look::Rule(_), Look::Sign(sign), Look::Class(_) | Look::Rule(_)] if [":", "=", "=>"].contains(&&**sign))
}

impl Looks {
    fn bodies(&self, id: NonterminalId) -> &[Vec<Look>] {
        &self.0[id.index()]
    }

    fn is_operator(&self, look: &Look) -> bool {
        let is_sign = |look: &Look| matches!(look, Look::Sign(_));
        let Look::Rule(id) = look else { return is_sign(look) };
        let looks = || self.bodies(*id).iter().flatten();
        let bare = |look: &Look| is_sign(look) || matches!(look, Look::Word(_));
        let part = |look: &Look| {
            bare(look) || matches!(look, Look::Rule(inner) if self.bodies(*inner).iter().flatten().all(bare))
        };
        looks().any(is_sign) && looks().all(part)
    }

    fn is_infix(&self, body: &[Look]) -> bool {
        matches!(body, [Look::Rule(_), middle, Look::Rule(_)] if self.is_operator(middle)) && !is_pair(body)
    }

    /// What the nonterminal is a list of, if it is one: one rule adds at an end, and the others are first elements.
    fn element(&self, id: NonterminalId) -> Option<Vec<Look>> {
        let itself = Look::Rule(id);
        let (growing, first): (Vec<_>, Vec<_>) = self.bodies(id).iter().partition(|body| body.contains(&itself));
        let solid = |body: &[Look]| -> Vec<Look> {
            body.iter()
                .filter(|&look| *look != itself && !matches!(look, Look::Stop(',' | ';' | '\n')))
                .cloned()
                .collect()
        };
        let [growing] = growing[..] else { return None };
        let added = solid(growing);
        let at_an_end = growing.first() == Some(&itself) || growing.last() == Some(&itself);
        let alike = first.iter().all(|body| added.ends_with(&solid(body)) || added.starts_with(&solid(body)));
        (at_an_end && alike && !self.is_infix(growing)).then_some(added)
    }

    fn list_name(&self, id: NonterminalId) -> Option<String> {
        let element = match &self.element(id)?[..] {
            pair if is_pair(pair) => "pair".to_owned(),
            [Look::Rule(other)] if self.element(*other).is_none() => self.name(*other),
            [Look::Class(name)] | [Look::Sign(_), Look::Class(name)] => name.to_string(),
            _ => FALLBACK.to_owned(),
        };
        Some(element + "_list")
    }

    /// The keywords of the first rule, if every rule has one of them.
    fn keywords(&self, id: NonterminalId) -> Option<String> {
        let bodies = self.bodies(id);
        let words = bodies
            .first()?
            .iter()
            .filter_map(|look| if let Look::Word(word) = look { Some(word.trim_matches('_')) } else { None });
        let name = words.take(3).collect::<Vec<_>>().join("_");
        let shared =
            bodies.iter().all(|body| body.iter().any(|look| matches!(look, Look::Word(_)) && bodies[0].contains(look)));
        (shared && name.len() > 1 && name.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_'))
            .then_some(name)
    }

    /// The symbols that come right after the nonterminal in the rules.
    fn followers(&self, id: NonterminalId) -> impl Iterator<Item = &Look> {
        self.0
            .iter()
            .flatten()
            .flat_map(|body| body.windows(2))
            .filter(move |pair| pair[0] == Look::Rule(id))
            .map(|pair| &pair[1])
    }

    fn name(&self, id: NonterminalId) -> String {
        let bodies = self.bodies(id);
        let count = |test: &dyn Fn(&[Look]) -> bool| bodies.iter().filter(|body| test(body)).count();
        let all = |test: &dyn Fn(&[Look]) -> bool| count(test) == bodies.len();
        let commands = count(&|body| matches!(body, [Look::Word(_), _, ..] | [_, .., Look::Stop(';' | '\n')]));
        let infix = count(&|body| self.is_infix(body));
        let compares = |body: &[Look]| matches!(body, [_, Look::Sign(sign), _] if ["==", "=", "<", ">", "<=", ">=", "!="].contains(&&**sign));
        let enclosed = |open| all(&|body| body.len() > 1 && body[0] == Look::Stop(open));
        let operands =
            count(&|body| matches!(body, [Look::Class(_)] | [Look::Sign(_) | Look::Rule(_), Look::Class(_)]));
        let nests = count(&|body| matches!(body, [Look::Stop('('), .., Look::Stop(')')]));
        let name = match self.keywords(id) {
            _ if bodies.is_empty() => "spacing",
            _ if count(&|body| body.contains(&Look::Tag)) > 0 => "element",
            Some(keywords) => return keywords,
            _ if all(&|body| matches!(body, [Look::Word(_)])) => match self.followers(id).next() {
                Some(Look::Stop('(')) if bodies.len() > 3 => "function",
                _ => "keyword",
            },
            _ if all(&|body| matches!(body, [Look::Sign(_)]))
                && self.followers(id).all(|next| matches!(next, Look::Class(_))) =>
            {
                "prefix"
            }
            _ if self.is_operator(&Look::Rule(id)) => "operator",
            _ if all(&|body| body.iter().all(|look| matches!(look, Look::Stop(_)))) => "separator",
            _ if all(&is_pair) => "pair",
            _ if enclosed('{') => "block",
            _ if enclosed('[') => "brackets",
            _ if enclosed('(') => "parentheses",
            _ if 3 * commands >= bodies.len() && commands > infix => "statement",
            _ if count(&compares) > 0 && operands == 0 && count(&compares) >= infix => "condition",
            _ if infix > 0 => "expression",
            _ if nests > 0 => "term",
            _ if operands > 0 => "value",
            _ => FALLBACK,
        };
        name.to_owned()
    }
}
