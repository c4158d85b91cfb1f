//! Learns from a hand-written parser that has its own token type.

use cfglearn::learner::papers::Dual;
use cfglearn::{Answer, MembershipOracle, Runner, presentation};

use Token::{Close, Number, Open, Plus};

/// These derives are all that a symbol needs. `Debug` is how a grammar prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Token {
    Number,
    Plus,
    Open,
    Close,
}

/// Accepts sums with brackets.
struct SumParser;

impl SumParser {
    fn parse(tokens: &[Token]) -> Result<(), String> {
        let (mut depth, mut wants_operand) = (0, true);
        for (position, token) in tokens.iter().enumerate() {
            match (token, wants_operand) {
                (Number, true) | (Plus, false) => wants_operand = !wants_operand,
                (Open, true) => depth += 1,
                (Close, false) if depth > 0 => depth -= 1,
                _ => return Err(format!("unexpected {token:?} at position {position}")),
            }
        }
        if depth == 0 && !wants_operand { Ok(()) } else { Err("unexpected end".into()) }
    }
}

impl MembershipOracle<Token> for SumParser {
    fn ask(&mut self, tokens: &[Token]) -> cfglearn::Result<Answer> {
        Ok(Self::parse(tokens).is_ok().into())
    }

    /// Optional: this message goes into the error about a bad example.
    fn explain(&mut self, tokens: &[Token]) -> Option<String> {
        Self::parse(tokens).err()
    }
}

fn main() -> cfglearn::Result<()> {
    let examples = presentation::list([
        vec![Number],
        vec![Number, Plus, Number],
        vec![Open, Number, Close],
        vec![Open, Number, Plus],
        vec![Open, Number, Close, Plus, Open, Number, Plus, Number, Close],
    ]);
    let report = Runner::new().leave_out_rejected().run(&mut Dual::new(2, 1)?, &mut SumParser, examples)?;
    for left_out in &report.left_out {
        println!("Left out {:?}: {}", left_out.example, left_out.message.as_deref().unwrap_or_default());
    }
    println!("After {} queries:\n\n{}", report.queries.total, report.grammar.simplified());

    for tokens in [&[Open, Open, Number, Close, Plus, Number, Close][..], &[Number, Close, Plus, Open, Number]] {
        println!("{tokens:?}: grammar {}, parser {}", report.grammar.accepts(tokens), SumParser::parse(tokens).is_ok());
    }
    Ok(())
}
