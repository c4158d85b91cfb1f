//! Shows the error in Clark's learner, and Leiß's correction, on three regular languages.

use cfglearn::learner::papers::{Clark, Leiss};
use cfglearn::{Grammar, Learner, Runner, presentation};

const LANGUAGES: [(&str, &str, &str); 3] =
    [("{ε, a}", "a", r#"S ::= "" | "a""#), ("a*b*", "ab", r#"S ::= "a"* "b"*"#), ("a+b+", "ab", r#"S ::= "a"+ "b"+"#)];
const EXAMPLES: usize = 20;
const CHECKED_LENGTH: usize = 10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (name, alphabet, bnf) in LANGUAGES {
        let target = Grammar::from_bnf(bnf)?;
        let learners: [Box<dyn Learner<char>>; 2] =
            [Box::new(Clark::new(alphabet.chars())), Box::new(Leiss::new(alphabet.chars()))];
        for mut learner in learners {
            let examples = presentation::repeating(target.words().take(EXAMPLES)).take(EXAMPLES);
            let grammar = Runner::new().run(&mut *learner, &mut target.parser(), examples)?.grammar;
            let first_outside = |words: &Grammar<char>, other: &Grammar<char>| {
                words.words_up_to(CHECKED_LENGTH).find(|word| !other.accepts(word)).map(String::from_iter)
            };
            let verdict = match (first_outside(&grammar, &target), first_outside(&target, &grammar)) {
                (Some(word), _) => format!("wrongly accepts {word:?}"),
                (None, Some(word)) => format!("wrongly rejects {word:?}"),
                (None, None) => format!("no difference found up to length {CHECKED_LENGTH}"),
            };
            println!("{name}, {} after {EXAMPLES} examples: {verdict}\n{}", learner.name(), grammar.simplified());
        }
    }
    Ok(())
}
