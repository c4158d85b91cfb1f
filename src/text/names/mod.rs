//! Names for rules, from their keywords, their marks and the places where they are used.

mod roles;

use std::collections::{BTreeMap, BTreeSet};

use crate::Grammar;
use crate::grammar::{Expression, Item, NonterminalId};
use crate::lexer::{Lexer, Token};

type Term = Expression<Token>;

/// The marks that can stand in a name.
const MARKS: [(&str, &str); 32] = [
    (",", "comma"),
    (";", "semicolon"),
    (":", "colon"),
    (".", "dot"),
    ("*", "star"),
    ("**", "double_star"),
    ("...", "ellipsis"),
    ("=", "equals"),
    ("@", "at"),
    ("#", "hash"),
    ("$", "dollar"),
    ("%", "percent"),
    ("&", "ampersand"),
    ("|", "bar"),
    ("/", "slash"),
    ("\\", "backslash"),
    ("-", "minus"),
    ("+", "plus"),
    ("!", "bang"),
    ("?", "question"),
    ("~", "tilde"),
    ("^", "caret"),
    ("<", "angle"),
    ("->", "arrow"),
    ("=>", "arrow"),
    ("<-", "arrow"),
    ("::", "double_colon"),
    ("(", "parentheses"),
    ("[", "brackets"),
    ("{", "braces"),
    ("==", "comparison"),
    (":=", "binding"),
];

/// Gives each rule a name of its own.
pub(super) fn name_rules(grammar: &mut Grammar<Token>, lexer: &Lexer) {
    let terms = BTreeMap::from_iter(grammar.named().map(|id| (id, grammar.expression(id))));
    let mut namer = Namer { lexer, terms: &terms, names: BTreeMap::new(), parents: BTreeMap::new() };
    for (&id, term) in &terms {
        namer.note_places(id, term, Place::Whole);
    }
    // A name may be made from that of a part or of the parent, so all are given again when those are known.
    for _ in 0..3 {
        for &id in terms.keys() {
            let name = namer.name(id, id == grammar.start());
            namer.names.insert(id, name);
        }
    }
    namer.distinct_names().into_iter().for_each(|(id, name)| grammar.set_name(id, name));
}

/// How a rule is used in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    /// As one of its alternatives, but for a terminator.
    Whole,
    /// As its beginning.
    First,
    /// Right after a name or a rule.
    Suffix,
    Other,
}

struct Namer<'n> {
    lexer: &'n Lexer,
    terms: &'n BTreeMap<NonterminalId, Term>,
    names: BTreeMap<NonterminalId, String>,
    /// The uses of each rule: where, how, and whether within a repetition.
    parents: BTreeMap<NonterminalId, Vec<(NonterminalId, Place)>>,
}

fn token(term: &Term) -> Option<Token> {
    if let Expression::Item(Item::Terminal(token)) = term { Some(*token) } else { None }
}

fn rule(term: &Term) -> Option<NonterminalId> {
    if let Expression::Item(Item::Nonterminal(id)) = term { Some(*id) } else { None }
}

fn factors(term: &Term) -> &[Term] {
    if let Expression::Sequence(parts) = term { parts } else { std::slice::from_ref(term) }
}

fn alternatives(term: &Term) -> &[Term] {
    if let Expression::Choice(parts) = term { parts } else { std::slice::from_ref(term) }
}

/// The term and all terms in it.
fn subterms(term: &Term) -> Vec<&Term> {
    [term].into_iter().chain(term.parts().iter().flat_map(subterms)).collect()
}

fn is_repetition(term: &Term) -> bool {
    matches!(term, Expression::Star(_) | Expression::Plus(_))
}

impl<'n> Namer<'n> {
    fn text(&self, token: Token) -> Option<&'n str> {
        self.lexer.kind(token)?.text().map(str::trim)
    }

    fn is(&self, term: &Term, texts: &[&str]) -> bool {
        token(term).and_then(|token| self.text(token)).is_some_and(|text| texts.contains(&text))
    }

    fn keyword(&self, token: Token) -> Option<String> {
        let is_word =
            |text: &&str| text.len() > 1 && text.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_');
        self.text(token).filter(is_word).map(str::to_ascii_lowercase)
    }

    fn sign(&self, token: Token) -> Option<&'n str> {
        self.text(token).filter(|text| {
            !text.is_empty() && text.chars().all(|mark| mark.is_ascii_punctuation() && !"()[]{},;\"'`".contains(mark))
        })
    }

    fn class(&self, token: Token) -> Option<String> {
        let kind = self.lexer.kind(token).filter(|kind| kind.text().is_none())?;
        Some(kind.name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_').to_ascii_lowercase())
    }

    /// A word for a token.
    fn word(&self, token: Token) -> Option<String> {
        let mark =
            || MARKS.iter().find(|(mark, _)| Some(*mark) == self.text(token)).map(|(_, name)| (*name).to_owned());
        self.keyword(token).or_else(mark).or_else(|| self.class(token))
    }

    fn is_terminator(&self, term: &Term) -> bool {
        let is_one = |term: &Term| token(term) == Some(Token::NEWLINE) || self.is(term, &[";", ""]);
        self.tokens_of(term).is_some_and(|terms| terms.into_iter().all(is_one))
    }

    /// The tokens that the term is a choice of, if it is one.
    fn tokens_of<'t>(&'t self, term: &'t Term) -> Option<Vec<&'t Term>> {
        let (mut open, mut seen, mut tokens) = (vec![term], BTreeSet::new(), Vec::new());
        while let Some(term) = open.pop() {
            match (term, rule(term)) {
                (_, Some(id)) => open.extend(seen.insert(id).then(|| &self.terms[&id])),
                (Expression::Choice(parts), _) => open.extend(parts.iter().rev()),
                _ => tokens.push(token(term).and(Some(term))?),
            }
        }
        Some(tokens)
    }

    fn is_operator(&self, term: &Term) -> bool {
        let is_sign = |term: &&Term| token(term).is_some_and(|token| self.sign(token).is_some());
        self.tokens_of(term)
            .is_some_and(|terms| 2 * terms.iter().copied().filter(is_sign).count() >= terms.len().max(1))
    }

    fn note_places(&mut self, parent: NonterminalId, term: &Term, place: Place) {
        if let Some(id) = rule(term) {
            self.parents.entry(id).or_default().push((parent, place));
        }
        let parts = term.parts();
        for (index, part) in parts.iter().enumerate() {
            let place = match term {
                Expression::Sequence(_) if index > 0 && self.ends_as_operand(&parts[index - 1]) => Place::Suffix,
                Expression::Sequence(_) if index > 0 => Place::Other,
                Expression::Sequence(_)
                    if place == Place::Whole && !parts[1..].iter().all(|part| self.is_terminator(part)) =>
                {
                    Place::First
                }
                _ => place,
            };
            self.note_places(parent, part, place);
        }
    }

    fn ends_as_operand(&self, term: &Term) -> bool {
        match term {
            Expression::Item(_) => token(term).map_or(!self.is_operator(term), |token| self.class(token).is_some()),
            Expression::Sequence(parts) => parts.last().is_some_and(|last| self.ends_as_operand(last)),
            _ => term.parts().iter().any(|part| self.ends_as_operand(part)),
        }
    }

    /// The tokens that a term can begin with, in the order in which they are written.
    fn beginnings(&self, term: &'n Term) -> Vec<Token> {
        let (mut open, mut seen, mut tokens) = (vec![term], BTreeSet::new(), Vec::new());
        while let Some(term) = open.pop() {
            tokens.extend(token(term).filter(|token| !tokens.contains(token)));
            open.extend(rule(term).filter(|&id| seen.insert(id)).map(|id| &self.terms[&id]));
            let is_needed = |part: &Term| !matches!(part, Expression::Optional(_) | Expression::Star(_));
            let needed = term.parts().iter().position(is_needed).filter(|_| matches!(term, Expression::Sequence(_)));
            open.extend(term.parts().iter().take(needed.map_or(usize::MAX, |index| index + 1)).rev());
        }
        tokens
    }

    /// The tokens of a rule and of its parts, nearest first, but not those within further brackets.
    fn contents(&self, id: NonterminalId) -> Vec<Token> {
        let (mut rules, mut tokens, mut next) = (vec![id], Vec::new(), 0);
        while let Some(&own) = rules.get(next) {
            let terms = subterms(&self.terms[&own]).into_iter();
            for term in terms.take(if own != id && self.opener(own).is_some() { 2 } else { usize::MAX }) {
                tokens.extend(token(term).filter(|token| !tokens.contains(token)));
                rules.extend(rule(term).filter(|other| !rules.contains(other)));
            }
            next += 1;
        }
        tokens
    }

    /// The bracket that each alternative of a rule begins with, and ends with the partner of.
    fn opener(&self, id: NonterminalId) -> Option<Token> {
        let opener = |term: &Term| {
            let [first, .., last] = factors(term) else { return None };
            let is_nest = |open| {
                self.lexer
                    .nests
                    .iter()
                    .any(|nest| nest.open == open && token(last).is_some_and(|close| nest.close.contains(&close)))
            };
            let is_pair = [["(", ")"], ["[", "]"], ["{", "}"]]
                .iter()
                .any(|[open, close]| self.is(first, &[open]) && self.is(last, &[close]));
            token(first).filter(|&open| is_pair || open == Token::INDENT || is_nest(open))
        };
        let openers = BTreeSet::from_iter(alternatives(&self.terms[&id]).iter().map(opener));
        openers.first().copied().flatten().filter(|_| openers.len() == 1)
    }

    fn uses(&self, id: NonterminalId) -> impl Iterator<Item = (&str, Place)> {
        let uses = self.parents.get(&id).into_iter().flatten().filter(move |(parent, _)| *parent != id);
        uses.map(|(parent, place)| (self.names.get(parent).map_or("", String::as_str), *place))
    }

    /// Whether the rule has a part whose name ends so.
    fn mentions(&self, id: NonterminalId, ending: &str) -> bool {
        let names = subterms(&self.terms[&id])
            .into_iter()
            .filter_map(|term| self.names.get(&rule(term).filter(|&other| other != id)?));
        names.into_iter().any(|name| name.ends_with(ending))
    }

    /// A word for a token or a rule.
    fn called(&self, term: &Term) -> Option<String> {
        token(term).and_then(|token| self.word(token)).or_else(|| self.names.get(&rule(term)?).cloned())
    }

    /// Of the rules with one name, the most used keeps it. The others say how they differ from that, or where they stand.
    fn distinct_names(&self) -> BTreeMap<NonterminalId, String> {
        let mut ids = Vec::from_iter(self.terms.keys().copied());
        ids.sort_by_key(|&id| std::cmp::Reverse(self.uses(id).count()));
        let (mut owners, mut names) = (BTreeMap::<String, NonterminalId>::new(), BTreeMap::new());
        ids.iter().for_each(|&id| _ = owners.entry(self.names[&id].clone()).or_insert(id));
        for id in ids {
            let name = &self.names[&id];
            let (own, model) = (self.contents(id), self.contents(owners[name]));
            let only = |tokens: &[Token], others: &[Token], link: &str| {
                let words = tokens.iter().filter(|token| !others.contains(token)).filter_map(|&token| self.word(token));
                Vec::from_iter(words.map(|word| format!("{name}_{link}_{word}")))
            };
            let (with, without) = (only(&own, &model, "with"), only(&model, &own, "without"));
            let stems = self.uses(id).filter_map(|(parent, _)| {
                parent.split('_').next().filter(|stem| !stem.is_empty() && !name.contains(stem))
            });
            let placed = Vec::from_iter(stems.map(|stem| format!("{stem}_{name}")));
            let is_near = with.len() + without.len() <= own.len() / 2;
            let wishes = if is_near { [without, with, placed] } else { [placed, with, without] }.concat();
            let wishes = [name.clone()].into_iter().chain(wishes).chain((2..).map(|number| format!("{name}_{number}")));
            let name =
                wishes.into_iter().find(|wish| owners.get(wish).is_none_or(|&owner| owner == id)).unwrap_or_default();
            owners.insert(name.clone(), id);
            names.insert(id, name);
        }
        names
    }
}
