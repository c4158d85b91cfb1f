//! Starting from the user's grammar.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::{Amender, Hint, characters};
use crate::lexer::{Form, Kind, Lexer, Scanner, Token};
use crate::text::examiner::Examiner;
use crate::text::islands;
use crate::{Grammar, Result};

/// A specimen is the member of up to this many bytes that has the most different ones.
const LONGEST_SPECIMEN: usize = 12;

/// Adds to a grammar what the texts need, the shortest first. Gives it, and whether the work came to its end.
pub(in crate::text) fn extend<'t>(
    grammar: &Grammar<char>,
    texts: &[&'t str],
    seed: u64,
    examiner: &mut Examiner,
) -> (Amender<'t>, Result<()>) {
    let (rules, lexer) = match grammar.over_tokens().zip(grammar.lexer().cloned()) {
        Some(both) => both,
        None => characters::over_tokens(grammar, texts.iter().flat_map(|text| text.chars())),
    };
    let mut amender = Amender::new(&rules, &lexer, specimens(&lexer, texts), Vec::new(), seed);
    amender.is_over_characters = grammar.lexer().is_none();
    let outcome = amender.take(grammar, texts, examiner);
    (amender, outcome)
}

impl<'t> Amender<'t> {
    /// The examples that it derives.
    pub(in crate::text) fn derived(&self) -> &[&'t str] {
        &self.derived
    }

    fn take(&mut self, grammar: &Grammar<char>, texts: &[&'t str], examiner: &mut Examiner) -> Result<()> {
        let (mut parser, mut missed) = (grammar.parser(), Vec::new());
        for &text in texts {
            if parser.accepts(&Vec::from_iter(text.chars())) { &mut self.derived } else { &mut missed }.push(text);
            examiner.teacher.checkpoint()?;
        }
        // A lexer of their own shows the tokens that the examples have and the grammar lacks.
        let mut scanner = match missed.is_empty() || self.is_over_characters {
            true => None,
            false => Some(islands::reading(texts, self.seed, examiner)?.speller.lexer.scanner()),
        };
        examiner.teacher.begin("amend");
        for text in missed {
            let hints = scanner.as_mut().map(|scanner| hints(scanner, text)).unwrap_or_default();
            if self.amend(text, &hints, examiner)? {
                self.derived.push(text);
            }
            examiner.teacher.report_covered(self.derived.len());
        }
        Ok(())
    }
}

fn hints(scanner: &mut Scanner, text: &str) -> Vec<Hint> {
    let mut lexemes = Vec::new();
    let _partly = scanner.scan(text, true, |lexeme| lexemes.push(lexeme));
    let hints = lexemes.into_iter().filter_map(|lexeme| {
        let kinds = scanner.kinds(&lexeme).iter().filter_map(|&token| scanner.lexer().kind(token));
        let kind = kinds.min_by_key(|kind| kind.text().is_none())?;
        let is_portable = kind.modes.is_empty() && !matches!(kind.form, Form::Echo(_));
        is_portable.then(|| Hint {
            span: lexeme.span,
            kind: Kind { role: kind.role, ..Kind::new(&kind.name, kind.form.clone()) },
        })
    });
    hints.collect()
}

/// A member of each class from the examples, which is no keyword.
fn specimens(lexer: &Lexer, texts: &[&str]) -> BTreeMap<Token, String> {
    let (mut scanner, mut specimens, mut seen) = (lexer.scanner(), BTreeMap::<Token, &str>::new(), HashSet::new());
    let variety = |member: &str| HashSet::<u8>::from_iter(member.bytes()).len();
    for text in texts {
        for lexeme in scanner.lex(text).unwrap_or_default() {
            let (member, kinds) = (&text[lexeme.span.clone()], scanner.kinds(&lexeme));
            let is_class = |&token: &Token| lexer.kind(token).is_some_and(|kind| matches!(kind.form, Form::Pattern(_)));
            if member.len() <= LONGEST_SPECIMEN && kinds.iter().all(is_class) && seen.insert(member) {
                for &token in kinds {
                    let best = specimens.entry(token).or_insert(member);
                    *best = if variety(member) > variety(best) { member } else { best };
                }
            }
        }
    }
    specimens.into_iter().map(|(token, member)| (token, member.to_owned())).collect()
}
