//! What the readers of BNF and of grammar files share: expressions whose names are not yet looked up.

use hashbrown::HashMap;

use crate::class::Class;
use crate::grammar::{Expression, Item};
use crate::lexer::Pattern;

/// Parts within parts multiply, so all that they write out has a bound.
const LARGEST_WRITTEN_OUT: usize = 1 << 20;
/// The lexer has its own bound on depth. This one keeps the recursion safe until that is checked.
const DEEPEST: usize = 500;

#[derive(Clone, Debug)]
pub(in crate::grammar) enum Leaf {
    Name(String),
    Text(String),
    Class(Class<char>),
}

/// An expression as it was written. Its only items are terminals: leaves, each with its place.
pub(in crate::grammar) type Source<P> = Expression<(Leaf, P)>;

impl<P> Source<P> {
    /// The same expression with something else in place of each leaf.
    pub(in crate::grammar) fn resolve<E>(
        &self,
        leaf: &mut impl FnMut(&Leaf, &P) -> Result<Expression<char>, E>,
    ) -> Result<Expression<char>, E> {
        let parts = self.parts().iter().map(|part| part.resolve(leaf)).collect::<Result<Vec<_>, E>>()?;
        Ok(match self {
            Self::Item(Item::Terminal((own, place))) => leaf(own, place)?,
            Self::Item(_) | Self::Choice(_) => Expression::Choice(parts),
            Self::Sequence(_) => Expression::Sequence(parts),
            Self::Optional(_) => Expression::Sequence(parts).optional(),
            Self::Star(_) => Expression::Sequence(parts).star(),
            Self::Plus(_) => Expression::Sequence(parts).plus(),
        })
    }
}

/// Why a source is no pattern.
#[derive(Clone, Debug)]
pub(in crate::grammar) enum Flaw<P> {
    Undefined(String, P),
    Recursive(String, P),
    TooLarge,
}

/// Makes patterns of sources, which may use each other by name.
pub(in crate::grammar) struct Parts<'s, P> {
    sources: HashMap<&'s str, &'s Source<P>>,
    /// The names that have been used, and whether they are still being written out.
    open: HashMap<&'s str, bool>,
    size: usize,
}

impl<'s, P: Clone> Parts<'s, P> {
    pub(in crate::grammar) fn new(sources: impl IntoIterator<Item = (&'s str, &'s Source<P>)>) -> Self {
        Self { sources: sources.into_iter().collect(), open: HashMap::new(), size: 0 }
    }

    pub(in crate::grammar) fn is_used(&self, name: &str) -> bool {
        self.open.contains_key(name)
    }

    pub(in crate::grammar) fn pattern(&mut self, source: &Source<P>) -> Result<Pattern, Flaw<P>> {
        self.write_out(source, 0)
    }

    fn write_out(&mut self, source: &Source<P>, depth: usize) -> Result<Pattern, Flaw<P>> {
        self.size += match source {
            Source::Item(Item::Terminal((Leaf::Text(text) | Leaf::Name(text), _))) => 1 + text.len() / 8,
            Source::Item(Item::Terminal((Leaf::Class(class), _))) => 1 + class.ranges().len(),
            _ => 1,
        };
        if self.size > LARGEST_WRITTEN_OUT || depth > DEEPEST {
            return Err(Flaw::TooLarge);
        }
        let mut parts = Vec::new();
        for part in source.parts() {
            parts.push(self.write_out(part, depth + 1)?);
        }
        Ok(match source {
            Source::Item(Item::Terminal((Leaf::Text(text), _))) => text.as_str().into(),
            Source::Item(Item::Terminal((Leaf::Class(class), _))) => class.clone().into(),
            Source::Item(Item::Terminal((Leaf::Name(name), place))) => {
                let undefined = || Flaw::Undefined(name.clone(), place.clone());
                let (&key, &part) = self.sources.get_key_value(&**name).ok_or_else(undefined)?;
                if self.open.insert(key, true) == Some(true) {
                    return Err(Flaw::Recursive(name.clone(), place.clone()));
                }
                let pattern = self.write_out(part, depth + 1)?;
                self.open.insert(key, false);
                pattern.named(name)
            }
            Source::Item(_) | Source::Choice(_) => Pattern::choice(parts),
            Source::Sequence(_) => Pattern::sequence(parts),
            Source::Optional(_) => Pattern::sequence(parts).optional(),
            Source::Star(_) => Pattern::sequence(parts).star(),
            Source::Plus(_) => Pattern::sequence(parts).plus(),
        })
    }
}
