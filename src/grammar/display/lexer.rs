//! Prints a lexer: the definitions of its tokens and of their parts, and then its declarations.

use std::collections::BTreeSet;
use std::fmt;

use hashbrown::HashSet;

use super::page;
use crate::grammar::ebnf::Formula;
use crate::grammar::lexed::new_parts;
use crate::grammar::spelling::{self, quoted};
use crate::lexer::{Definition, Extent, Fence, Form, Joint, Kind, Lexer, ModeId, Pattern, Role, Token, Tokens};

/// Prints the definitions and declarations that follow the rules of a [grammar](crate::Grammar) with this lexer.
impl fmt::Display for Lexer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&section(self, &BTreeSet::new()))
    }
}

pub(super) fn section(lexer: &Definition, used: &BTreeSet<Token>) -> String {
    let definitions = token_definitions(lexer);
    let definitions = page::definitions(definitions.iter().map(|(name, formula)| (*name, formula)), &[]);
    let mut declarations = Declarations { lexer, lines: Vec::new() };
    declarations.kinds(used);
    declarations.modes();
    declarations.layout();
    Vec::from_iter(["%tokens".to_owned()].into_iter().chain(definitions).chain(declarations.lines)).join("\n")
}

/// Each named kind, followed by the parts that it is the first to use.
pub(crate) fn token_definitions(lexer: &Definition) -> Vec<(&str, Formula)> {
    let (mut definitions, mut seen) = (Vec::new(), BTreeSet::new());
    for kind in lexer.kinds.iter().filter(|kind| !kind.name.is_empty()) {
        definitions.push((
            &*kind.name,
            match &kind.form {
                Form::Literal(text) | Form::Caseless(text) | Form::Whole(text) => Formula::Terminal(quoted(text)),
                // A text alone would be a literal, which is reserved.
                Form::Pattern(Pattern::Text(text)) => Formula::Terminal(format!("({})", quoted(text))),
                Form::Pattern(pattern) | Form::Echo(pattern) => formula(pattern),
                Form::Fence(own) => fence(own),
            },
        ));
        definitions.extend(new_parts(kind, &mut seen).into_iter().map(|(name, part)| (name, formula(part))));
    }
    definitions
}

fn formula(pattern: &Pattern) -> Formula {
    match pattern {
        Pattern::Text(text) => Formula::Terminal(quoted(text)),
        Pattern::Set(class) => Formula::Terminal(class.to_string()),
        Pattern::Named(name, _) => Formula::Terminal(name.clone()),
        Pattern::Sequence(parts) => Formula::Sequence(parts.iter().map(formula).collect()),
        Pattern::Choice(parts) => Formula::Choice(parts.iter().map(formula).collect()),
        Pattern::Optional(part) => match &**part {
            Pattern::Repeat(inner) => Formula::Star(Box::new(formula(inner))),
            _ => Formula::Optional(Box::new(formula(part))),
        },
        Pattern::Repeat(part) => Formula::Plus(Box::new(formula(part))),
    }
}

fn fence(Fence { before, tag, after, body, extent }: &Fence) -> Formula {
    let factors = |pattern| match formula(pattern) {
        Formula::Sequence(parts) => parts,
        other => vec![other],
    };
    let word = |word: &str| Formula::Terminal(word.to_owned());
    let text = |text: &str| (!text.is_empty()).then(|| word(&quoted(text)));
    let has_tag = *tag != Pattern::EMPTY || *after != Pattern::EMPTY;
    let mut parts = factors(before);
    parts.extend(has_tag.then(|| word(&format!("{{{}}}", page::line(&formula(tag))))));
    parts.extend(factors(after));
    parts.push(word("..."));
    match extent {
        Extent::Closer(left, right) if !has_tag && right.is_empty() => parts.push(word(&quoted(left))),
        Extent::Closer(left, right) => parts.extend([text(left), Some(word("{}")), text(right)].into_iter().flatten()),
        Extent::Nested(closer) => parts.extend([word("nested"), word(&quoted(closer))]),
        Extent::HereDocument => parts.push(word("here-document")),
        Extent::Indented => parts.push(word("indented")),
    }
    if *body != Pattern::any_text() {
        parts.extend([word("of"), formula(body)].into_iter().flat_map(|part| match part {
            Formula::Sequence(factors) if !factors.is_empty() => factors,
            _ => vec![part],
        }));
    }
    Formula::Sequence(parts)
}

struct Declarations<'l> {
    lexer: &'l Definition,
    lines: Vec<String>,
}

type Words = Vec<String>;

fn words<const N: usize>(words: [&str; N]) -> Words {
    words.map(str::to_owned).into()
}

/// The word before the others, if there are any.
fn clause(word: &str, others: Words) -> Words {
    if others.is_empty() { others } else { [words([word]), others].concat() }
}

impl Declarations<'_> {
    fn add<const N: usize>(&mut self, clauses: [Words; N]) {
        self.lines.extend(Some(page::paragraph(clauses.concat())).filter(|line| !line.is_empty()));
    }

    fn tokens<'t>(&self, tokens: impl IntoIterator<Item = &'t Token>) -> Words {
        tokens.into_iter().map(|&token| spelling::token(self.lexer, token)).collect()
    }

    fn those(&self, wanted: impl Fn(Token, &Kind) -> bool) -> Words {
        self.tokens(&Vec::from_iter(
            self.lexer.tokens().filter(|&(token, kind)| wanted(token, kind)).map(|(token, _)| token),
        ))
    }

    fn set(&self, word: &str, set: &Tokens) -> Words {
        match set {
            Tokens::Only(listed) if listed.is_empty() => words([word, "none"]),
            Tokens::Only(listed) => clause(word, self.tokens(listed)),
            Tokens::Except(listed) => clause(&format!("{word} any but"), self.tokens(listed)),
        }
    }

    fn mode_names(&self, modes: impl IntoIterator<Item = ModeId>) -> Words {
        modes.into_iter().map(|mode| self.lexer.modes[mode.0].name.clone()).collect()
    }

    fn within(&self, modes: &[ModeId]) -> Words {
        clause("in", self.mode_names(modes.iter().copied()))
    }

    fn kinds(&mut self, used: &BTreeSet<Token>) {
        let lexer = self.lexer;
        let mark = Vec::from_iter(lexer.skips_byte_order_mark.then(|| "bom".to_owned()));
        self.add([clause("%skip", [self.those(|_, kind| kind.role == Role::Trivia), mark].concat())]);
        self.add([clause("%continuation", self.those(|_, kind| kind.role == Role::Continuation))]);
        self.add([clause("%soft", self.those(|_, kind| kind.role == Role::Soft))]);
        let is_unused = |token, kind: &Kind| kind.name.is_empty() && kind.role == Role::Token && !used.contains(&token);
        self.add([clause("%reserved", self.those(is_unused))]);
        self.add([clause("%unreserved after", self.tokens(&lexer.unreserving))]);
        let caseless = self.those(|_, kind| matches!(kind.form, Form::Caseless(_)));
        let keywords =
            self.those(|_, kind| kind.text().is_some_and(|text| text.contains(|c: char| c.is_ascii_alphabetic())));
        self.add([if caseless == keywords && !caseless.is_empty() {
            words(["%caseless"])
        } else {
            clause("%caseless", caseless)
        }]);
        self.add([clause("%echo", self.those(|_, kind| matches!(kind.form, Form::Echo(_))))]);
        self.add([clause("%whole", self.those(|_, kind| matches!(kind.form, Form::Whole(_))))]);
        let mut seen = HashSet::new();
        for Kind { modes, after, .. } in &lexer.kinds {
            if (!modes.is_empty() || *after != Tokens::ALL) && seen.insert((modes, after)) {
                let alike = self.those(|_, kind| (&kind.modes, &kind.after) == (modes, after));
                self.add([clause("%only", alike), self.within(modes), self.set("after", after)]);
            }
        }
    }

    fn modes(&mut self) {
        let lexer = self.lexer;
        for alike in lexer.nests.chunk_by(|left, right| (left.mode, &left.forbids) == (right.mode, &right.forbids)) {
            let pairs =
                Vec::from_iter(alike.iter().map(|nest| self.tokens([&nest.open].into_iter().chain(&nest.close))));
            let forbids =
                Vec::from_iter(Some(&alike[0].forbids).filter(|text| !text.is_empty()).map(|text| quoted(text)));
            let mode = self.within(&Vec::from_iter(Some(alike[0].mode).filter(|mode| mode.0 > 0)));
            self.add([clause("%nest", pairs.join(&"|".to_owned())), mode, clause("without", forbids)]);
        }
        let all = || (0..lexer.modes.len()).map(ModeId);
        let is_entered = |mode: &ModeId| mode.0 == 0 || lexer.nests.iter().any(|nest| nest.mode == *mode);
        self.add([clause("%mode", self.mode_names(all().filter(|mode| !is_entered(mode))))]);
        self.add([clause("%exclusive", self.mode_names(all().filter(|mode| lexer.modes[mode.0].exclusive)))]);
    }

    fn layout(&mut self) {
        let lexer = self.lexer;
        for (word, joints) in [("%touch", &lexer.touch), ("%newline", &lexer.breaks)] {
            for Joint { modes, left, right } in joints {
                self.add([words([word]), self.within(modes), self.set("after", left), self.set("before", right)]);
            }
        }
        if lexer.ends_last_line {
            self.add([words(["%newline at end"])]);
        }
        if !lexer.indentation.modes.is_empty() {
            let openers = clause("after", self.tokens(&lexer.indentation.openers));
            self.add([words(["%indent"]), self.within(&lexer.indentation.modes), openers]);
        }
    }
}
