//! Lays a grammar out as BNF text.

mod lexer;
mod page;

use std::fmt;

use super::{Grammar, spelling};
use crate::Symbol;

/// Prints BNF with `*`, `+`, `?`, groups and classes, recovered from the plain rules. Rules that were
/// [defined](Grammar::define) by expressions are printed as they were given. A lexer follows the rules.
///
/// The alternate form, `{:#}`, puts each rule's [example](Grammar::example) above it as a comment.
///
/// For characters, and for tokens that are strings other than the empty one, the text reads back to the same language.
///
/// ```
/// let grammar = cfglearn::Grammar::from_bnf(r#"list ::= item | list "," item  item ::= "a" | "b" | "c""#)?;
/// assert_eq!(grammar.to_string(), "list ::= item (\",\" item)*\nitem ::= [a-c]");
/// # Ok::<(), cfglearn::grammar::BnfError>(())
/// ```
impl<T: Symbol> fmt::Display for Grammar<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ebnf = self.ebnf();
        let names: Vec<String> = ebnf.names.iter().map(|name| spelling::name(name)).collect();
        let rules =
            page::definitions(ebnf.definitions.iter().map(|(id, formula)| (&*names[id.index()], formula)), &names);
        for (index, (rule, (id, _))) in rules.zip(&ebnf.definitions).enumerate() {
            f.write_str(if index > 0 { "\n" } else { "" })?;
            if let Some(example) = self.example(*id).filter(|_| f.alternate()) {
                writeln!(f, "# {}", spelling::literal(example))?;
            }
            f.write_str(&rule)?;
        }
        self.printed_lexer().iter().try_for_each(|section| write!(f, "\n\n{section}"))
    }
}

impl<T: Symbol> Grammar<T> {
    /// The part of the printed form that follows the rules.
    pub(crate) fn printed_lexer(&self) -> Option<String> {
        self.lexer.as_ref().map(|own| lexer::section(own, &self.used_tokens()))
    }
}
