//! Another crate, which brings its own oracle and learner and compares that learner with a built-in one.

use cfglearn::evaluate::{BuiltIn, Comparison, Language};
use cfglearn::grammar::Item;
use cfglearn::{Answer, Grammar, Learner, MembershipOracle, Result, Runner, Teacher};

/// Accepts `ab`, any number of times.
struct Pairs;

impl MembershipOracle<char> for Pairs {
    fn ask(&mut self, word: &[char]) -> Result<Answer> {
        Ok(word.chunks(2).all(|pair| pair == ['a', 'b']).into())
    }
}

/// Remembers each new example, and lets it repeat if the oracle accepts it twice in a row.
#[derive(Default)]
struct Repeater(Grammar<char>);

impl Learner<char> for Repeater {
    fn name(&self) -> String {
        "repeater".to_owned()
    }

    fn learn(&mut self, examples: &[Vec<char>], teacher: &mut Teacher<'_, char>) -> Result<bool> {
        let (start, rules) = (self.0.start(), self.0.rule_count());
        for example in examples {
            if !self.0.accepts(example) {
                let repeats = !example.is_empty() && teacher.decide(&example.repeat(2))?;
                let text = example.iter().copied().map(Item::Terminal);
                self.0.add_rule(start, text.chain(repeats.then_some(Item::Nonterminal(start))));
            }
        }
        Ok(self.0.rule_count() > rules)
    }

    fn hypothesis(&self) -> &Grammar<char> {
        &self.0
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let examples = [vec![], vec!['a', 'b']];
    let report = Runner::new().run(&mut Repeater::default(), &mut Pairs, examples.into_iter())?;
    assert!(report.grammar.accepts(&['a', 'b', 'a', 'b', 'a', 'b']));

    let table = Comparison::new()
        .learner("repeater", |_, _| Ok(Repeater::default()))
        .built_in([BuiltIn::Lazy])
        .languages([
            Language::new("pairs", Grammar::from_bnf(r#"s ::= "ab"*"#)?),
            Language::new("nested", Grammar::from_bnf(r#"s ::= "" | "a" s "b""#)?),
        ])
        .examples(4)
        .run();
    println!("{table}");
    let is_right: Vec<_> = table.rows().iter().map(|row| row.extra.is_none() && row.missing.is_none()).collect();
    assert_eq!(is_right, [true, true, false, true]);
    Ok(())
}
