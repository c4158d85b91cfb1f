//! The lexer's state between two tokens, as far as the rules can carry it.

use crate::lexer::Token;
use crate::lexer::regular::Margin;

/// Blocks are indented no deeper.
pub(super) const DEEPEST_BLOCK: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cursor {
    /// The number of a trace.
    pub(super) trace: u32,
    /// The number of a stack of nests.
    pub(super) stack: u32,
    /// Whether there are nests below those of the stack.
    pub(super) is_inside: bool,
    /// A TOUCH or NEWLINE that the next gap must give.
    pub(super) marker: Option<Token>,
    /// An INDENT or DEDENT that it must give.
    pub(super) shift: Option<Token>,
    /// Known only where a line can begin.
    pub(super) block: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Block {
    pub(super) depth: u8,
    /// The columns for each level.
    pub(super) width: u8,
}

impl Cursor {
    pub(super) fn is_waiting(self) -> bool {
        self.marker.is_some() || self.shift.is_some()
    }

    /// The cursor after a marker, if one gap can give it together with those before.
    pub(super) fn marked(self, marker: Token) -> Option<Self> {
        let depth = match (marker, self.shift) {
            (Token::INDENT, None) => self.block?.depth + 1,
            (Token::DEDENT, None | Some(Token::DEDENT)) => self.block?.depth.checked_sub(1)?,
            (Token::INDENT | Token::DEDENT, _) => return None,
            _ => return (!self.is_waiting()).then_some(Self { marker: Some(marker), ..self }),
        };
        (depth <= DEEPEST_BLOCK).then_some(Self {
            shift: Some(marker),
            block: Some(Block { depth, ..self.block? }),
            ..self
        })
    }

    pub(super) fn margin(self) -> Margin {
        match self.block.map(|block| block.depth * block.width) {
            Some(column) if self.shift.is_some() => Margin::Shifted(column),
            Some(column) => Margin::Kept(column),
            None => Margin::Unknown,
        }
    }
}
