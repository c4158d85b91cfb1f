//! The lexer while it is being learned. Kinds are only added or changed, so a token keeps its meaning throughout.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::corpus::{Context, Gap};
use super::directives::Directives;
use super::region::{Ending, Region};
use crate::lexer::{Definition, Form, Joint, Kind, Lexer, Mode, ModeId, Nest, Pattern, Role, Token, Tokens};
use crate::text::chars::{BRACKETS, Chars, DIGITS, FOREIGN_LETTERS, LOWER, MARKS, UPPER, is_phrase, is_wordy};
use crate::text::habits::{COMMENT, regex};

/// How finely a text is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grain {
    /// Into words and marks, with white space as trivia.
    Spaced,
    /// Into words and marks, of which each space is one.
    Words,
    /// The same, with letters apart from digits.
    Runs,
    Characters,
}

#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub(super) grain: Grain,
    /// Its conditions and joints name only parents. [`lexer`](Self::lexer) adds their children.
    pub(super) definition: Definition,
    /// Any run of letters, and any run that begins with a digit. They give way to classes and keywords.
    pub(super) word: Token,
    pub(super) number: Token,
    pub(super) blank: Token,
    pub(super) line_break: Token,
    /// The marks that occur within words.
    pub(super) joiners: Chars,
    /// Whether some class has both words and numbers.
    pub(super) words_are_numbers: bool,
    pub(super) regions: Vec<Region>,
    pub(super) directives: Directives,
    /// The names in a start tag and in an end tag, if the format has tags.
    pub(super) tags: Vec<Token>,
    /// For each kind with many members, one that shows as much of it as it can: a place that takes it takes the others.
    pub(super) specimens: BTreeMap<Token, String>,
    /// For a kind that is not valid everywhere, whether it was in each context.
    pub(super) sightings: BTreeMap<Token, BTreeMap<Context, bool>>,
    /// For pairs of parents, whether it matters that they touch.
    pub(super) touching: BTreeMap<(ModeId, Token, Token), bool>,
    /// The token that each behaves like where nothing else is known: a keyword like a word, `+=` like `=`.
    parents: BTreeMap<Token, Token>,
    literals: HashMap<String, Token>,
}

impl Draft {
    /// A lexer that reads any text of these characters.
    pub(super) fn new(grain: Grain, alphabet: &Chars) -> Self {
        let mut definition = Definition::default();
        let blank = definition.add(Kind::pattern("SPACE", regex("[ \t]+").only_if(grain == Grain::Spaced)).trivia());
        let line_break = Kind::pattern("LINE_BREAK", regex("\r?\n").only_if(grain != Grain::Characters));
        let line_break = definition.add(if grain == Grain::Spaced { line_break.trivia() } else { line_break });
        let [word, number] = ["WORD", "NUMBER"].map(|name| definition.add(Kind::pattern(name, Pattern::NOTHING)));
        let (joiners, words_are_numbers, regions, tags, specimens, sightings, touching, parents, literals) =
            Default::default();
        let mut draft = Self {
            grain,
            definition,
            word,
            number,
            blank,
            line_break,
            joiners,
            words_are_numbers,
            regions,
            directives: Directives::default(),
            tags,
            specimens,
            sightings,
            touching,
            parents,
            literals,
        };
        let is_literal = |character: char| match grain {
            Grain::Spaced => !is_wordy(character) && !" \t\n".contains(character),
            Grain::Words | Grain::Runs => !is_wordy(character) && character != '\n',
            Grain::Characters => true,
        };
        for character in alphabet.with(MARKS).iter().filter(|&character| is_literal(character)) {
            draft.literal(&character.to_string());
        }
        if grain != Grain::Characters {
            draft.set_words(alphabet);
            for (name, (open, close)) in ["round", "square", "curly"].into_iter().zip(BRACKETS) {
                let (open, close, mode) = (draft.literal(open), vec![draft.literal(close)], draft.mode(name, false));
                draft.definition.nests.push(Nest { open, close, mode, forbids: String::new() });
            }
        }
        draft
    }

    /// Makes words of the letters, the digits and the joiners.
    pub(super) fn set_words(&mut self, alphabet: &Chars) {
        let foreign =
            Chars::new(FOREIGN_LETTERS).with(Chars::from_iter(alphabet.iter().filter(|&letter| is_wordy(letter))));
        let letters = foreign.with(LOWER).with(UPPER).with('_').without(DIGITS);
        let (word, number) = if self.grain == Grain::Runs {
            (Pattern::set(letters).plus(), Pattern::set(DIGITS).plus())
        } else {
            let rest = Pattern::set(letters.with(DIGITS).with(&self.joiners)).star();
            let digits = Pattern::set(letters.with(DIGITS)).star();
            (
                Pattern::set(letters.with(&self.joiners).without(self.comment_marks())).then(rest),
                Pattern::set(DIGITS).then(digits),
            )
        };
        self.kind_mut(self.word).form = Form::Pattern(word);
        self.kind_mut(self.number).form = Form::Pattern(number);
    }

    /// The marks that open a comment by themselves. A word may hold one, but not begin with it.
    pub(super) fn comment_marks(&self) -> Chars {
        let comments = self.regions.iter().filter(|region| self.definition.name(region.token) == COMMENT);
        comments.map(|region| &*region.opener).filter(|opener| opener.len() == 1).collect()
    }

    pub(super) fn is_spaced(&self) -> bool {
        self.grain == Grain::Spaced
    }

    pub(super) fn kind_mut(&mut self, token: Token) -> &mut Kind {
        let index = self.definition.tokens().position(|(own, _)| own == token).unwrap_or_default();
        &mut self.definition.kinds[index]
    }

    pub(super) fn is_trivia(&self, token: Token) -> bool {
        self.definition.kind(token).is_some_and(Kind::is_trivia)
    }

    /// The text of a literal.
    pub(super) fn text(&self, token: Token) -> Option<&str> {
        self.definition.kind(token)?.text()
    }

    pub(super) fn known_literal(&self, text: &str) -> Option<Token> {
        self.literals.get(text).copied()
    }

    /// The token of a literal, which is added if it is new.
    pub(super) fn literal(&mut self, text: &str) -> Token {
        *self.literals.entry_ref(text).or_insert_with(|| self.definition.add(Kind::literal(text)))
    }

    /// The token of a literal that would otherwise be a member of `family`.
    pub(super) fn keyword(&mut self, text: &str, family: Token, role: Role) -> Token {
        self.known_literal(text).unwrap_or_else(|| {
            let token = self.literal(text);
            self.kind_mut(token).role = role;
            self.child(family, token)
        })
    }

    /// A phrase, or the text in a string, that takes no other text was cut wrongly, and its example will not be read.
    pub(super) fn may_be_keyword(&self, text: &str, family: Token) -> bool {
        let is_inside = |region: &Region| region.inside.as_ref().is_some_and(|inside| inside.text == family);
        !is_phrase(text) && !self.regions.iter().any(is_inside)
    }

    /// Leaves a keyword only this spelling. Says whether it had others.
    pub(super) fn mind_case(&mut self, keyword: Token, spelling: &str) -> bool {
        let Form::Caseless(old) = self.kind_mut(keyword).form.clone() else { return false };
        self.kind_mut(keyword).form = Form::Literal(spelling.to_owned());
        self.literals.remove(&old);
        self.literals.insert(spelling.to_owned(), keyword);
        true
    }

    /// Lets each of these characters be a member of a class too, where it stands alone.
    pub(super) fn soften(&mut self, characters: &Chars) {
        for kind in self.definition.kinds.iter_mut().filter(|kind| kind.role == Role::Token && kind.modes.is_empty()) {
            if kind.text().and_then(|text| text.parse().ok()).is_some_and(|alone| characters.has(alone)) {
                kind.role = Role::Soft;
            }
        }
    }

    pub(super) fn child(&mut self, parent: Token, child: Token) -> Token {
        self.parents.insert(child, parent);
        child
    }

    pub(super) fn parent(&self, token: Token) -> Token {
        self.parents.get(&token).copied().unwrap_or(token)
    }

    /// The token's parent if that is a word, a number or a region, and else the token.
    pub(super) fn family(&self, token: Token) -> Token {
        Some(self.parent(token)).filter(|&parent| self.text(parent).is_none()).unwrap_or(token)
    }

    pub(super) fn mode(&mut self, name: &str, exclusive: bool) -> ModeId {
        self.definition.modes.push(Mode { name: name.to_owned(), exclusive });
        ModeId(self.definition.modes.len() - 1)
    }

    /// The mode in which joints are the same as in this one. Only the code in a string has joints of its own.
    pub(super) fn realm(&self, mode: ModeId) -> ModeId {
        if mode.0 <= BRACKETS.len() { ModeId::default() } else { mode }
    }

    pub(super) fn lexer(&self) -> Lexer {
        let mut definition = self.definition.clone();
        for ((token, _), kind) in self.definition.tokens().zip(&mut definition.kinds) {
            if let Some(sightings) = self.sightings.get(&token) {
                // Free text must not spread to places where it has not been seen.
                let is_text = self.regions.iter().any(|region| region.token == token && region.opener.is_empty());
                kind.after = self.condition(sightings, is_text);
                if is_text {
                    let modes = sightings.iter().filter(|(_, valid)| **valid).map(|(context, _)| context.mode);
                    kind.modes = BTreeSet::from_iter(modes).into_iter().collect();
                }
            }
        }
        self.keep_nests_out_of_text(&mut definition);
        self.directives.reserve_breaks(self.line_break, &mut definition);
        definition.touch = self.touch_joints();
        for side in definition
            .breaks
            .iter_mut()
            .chain(&mut definition.touch)
            .flat_map(|joint| [&mut joint.left, &mut joint.right])
        {
            let (Tokens::Only(listed) | Tokens::Except(listed)) = side;
            self.add_overlapping(listed);
        }
        // The patterns are small and match no empty text, so only a corpus of absurd members can make this fail.
        Lexer::new(definition).unwrap_or_default()
    }

    /// A bracket that is free text where it stands opens nothing.
    fn keep_nests_out_of_text(&self, definition: &mut Definition) {
        for region in self.regions.iter().filter(|region| region.opener.is_empty()) {
            let is_in_main = |kind: &&Kind| kind.modes.contains(&ModeId::default());
            let Some(Tokens::Only(places)) =
                definition.kind(region.token).filter(is_in_main).map(|kind| kind.after.clone())
            else {
                continue;
            };
            let is_text =
                |open: &&str| open.starts_with(|mark| region.body.chars.has(mark) && !region.not_first.has(mark));
            for open in
                BRACKETS.iter().map(|(open, _)| *open).filter(is_text).filter_map(|open| self.known_literal(open))
            {
                if let Some(Kind { after: Tokens::Except(others), .. }) = definition.kind_mut(open) {
                    others.extend(&places);
                }
            }
        }
    }

    /// Adds the kinds that may share a lexeme with one of these, so that a marker does not depend on the member.
    fn add_overlapping(&self, tokens: &mut BTreeSet<Token>) {
        let circle = |token| {
            let is_reserved =
                self.definition.kind(token).is_some_and(|kind| kind.text().is_some() && kind.role == Role::Token);
            let family = self.family(token);
            (!is_reserved).then_some(if family == self.number && self.words_are_numbers { self.word } else { family })
        };
        let is_listed =
            |region: &&Region| self.known_literal(&region.opener).is_some_and(|mark| tokens.contains(&mark));
        let comments =
            self.regions.iter().filter(|region| region.ending == Ending::Open && !self.is_trivia(region.token));
        tokens.extend(Vec::from_iter(comments.filter(is_listed).map(|region| region.token)));
        let circles: BTreeSet<_> = tokens.iter().filter_map(|&token| circle(token)).collect();
        tokens.extend(
            self.definition
                .tokens()
                .map(|(token, _)| token)
                .filter(|&token| circle(token).is_some_and(|own| circles.contains(&own))),
        );
    }

    /// The tokens with the children for which `inherits` holds.
    pub(super) fn with_children(&self, tokens: &BTreeSet<Token>, inherits: impl Fn(Token) -> bool) -> BTreeSet<Token> {
        let children = self.parents.iter().filter(|&(&child, parent)| tokens.contains(parent) && inherits(child));
        tokens.iter().chain(children.map(|(child, _)| child)).copied().collect()
    }

    /// The simplest set that holds in the contexts where a kind was valid and not in the others, or fails in the fewest.
    fn condition(&self, sightings: &BTreeMap<Context, bool>, prefers_only: bool) -> Tokens {
        let facts = |context: &Context| {
            let is_line_start = context.gap == Gap::Break || context.before == Token::EDGE;
            let gap =
                if is_line_start { Some(Token::NEWLINE) } else { (context.gap == Gap::None).then_some(Token::TOUCH) };
            gap.into_iter().chain([context.before])
        };
        // Greedy set cover of the contexts with one verdict, by facts that mostly have that verdict.
        let cover = |verdict: bool| {
            let (mut open, mut listed) = (Vec::from_iter(sightings), BTreeSet::new());
            loop {
                let mut gains = BTreeMap::<Token, isize>::new();
                for &(context, &valid) in &open {
                    facts(context)
                        .for_each(|fact| *gains.entry(fact).or_default() += if valid == verdict { 1 } else { -2 });
                }
                match gains.into_iter().max_by_key(|&(_, gain)| gain).filter(|&(_, gain)| gain > 0) {
                    Some((fact, _)) => {
                        open.retain(|(context, _)| facts(context).all(|own| own != fact));
                        listed.insert(fact);
                    }
                    None => break,
                }
            }
            let errs = |&(context, &valid): &(&Context, &bool)| {
                facts(context).any(|fact| listed.contains(&fact)) != (valid == verdict)
            };
            let errors = sightings.iter().filter(errs).count();
            (
                errors,
                self.with_children(&listed, |child| sightings.keys().all(|context| context.before != child)),
                listed.len(),
            )
        };
        let ((only_errors, only, only_size), (except_errors, except, except_size)) = (cover(true), cover(false));
        if prefers_only || !only.is_empty() && (only_errors, only_size) < (except_errors, except_size) {
            Tokens::Only(only)
        } else {
            Tokens::Except(except)
        }
    }

    fn touch_joints(&self) -> Vec<Joint> {
        let mut rows = BTreeMap::<_, BTreeSet<_>>::new();
        let mut edges = BTreeSet::new();
        let free = self.touching.iter().filter(|(_, matters)| !**matters);
        let free_ends =
            Vec::from_iter(free.map(|(&(_, left, right), _)| [left, right].map(|side| side == Token::EDGE)));
        for (&(mode, left, right), _) in self.touching.iter().filter(|(_, matters)| **matters) {
            // An end of the text that takes no gap beside one token takes none beside any, unless one is known to.
            // That is not so of the line that names a script's program.
            let end = [left, right].map(|side| side == Token::EDGE);
            match end.map(|is_edge| is_edge && !free_ends.contains(&end) && self.definition.name(right) != COMMENT) {
                [false, false] => rows.entry((mode, left)).or_default().insert(right),
                [is_start, _] => edges.insert(is_start),
            };
        }
        let edges = edges.into_iter().map(|is_start| {
            let [edge, others] = [Tokens::Only, Tokens::Except].map(|tokens| tokens([Token::EDGE].into()));
            let (left, right) = if is_start { (edge, others) } else { (others, edge) };
            Joint { modes: Vec::new(), left, right }
        });
        let mut joints = BTreeMap::<_, BTreeSet<_>>::new();
        for ((mode, left), rights) in rows {
            joints.entry((mode, rights)).or_default().insert(left);
        }
        let expanded = |tokens| Tokens::Only(self.with_children(&tokens, |child| self.family(child) != child));
        let joint = |((mode, right), left)| {
            let modes = if mode == ModeId::default() { Vec::new() } else { vec![mode] };
            Joint { modes, left: expanded(left), right: expanded(right) }
        };
        joints.into_iter().map(joint).chain(edges).collect()
    }
}
