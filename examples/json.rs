//! Learns the grammar of nested JSON arrays from a few token sequences, with `serde_json` as the oracle.

use cfglearn::learner::papers::Leiss;
use cfglearn::{Answer, Grammar, MembershipOracle, Runner, presentation};

const TOKENS: [&str; 4] = ["[", "]", ",", "0"];
const EXAMPLES: [&str; 7] = ["[ ]", "[ 0 ]", "[ 0 , 0 ]", "[ [ ] ]", "[ [ ] , 0 ]", "[ 0 , [ ] ]", "[ 0 , 0 , 0 ]"];
const CHECKED_LENGTH: usize = 9;

/// Accepts the token sequences that `serde_json` reads as an array.
struct JsonArrays;

impl JsonArrays {
    fn parse(tokens: &[String]) -> serde_json::Result<Vec<serde_json::Value>> {
        serde_json::from_str(&tokens.join(" "))
    }
}

impl MembershipOracle<String> for JsonArrays {
    fn ask(&mut self, tokens: &[String]) -> cfglearn::Result<Answer> {
        Ok(Self::parse(tokens).is_ok().into())
    }

    fn explain(&mut self, tokens: &[String]) -> Option<String> {
        Self::parse(tokens).err().map(|error| error.to_string())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let examples = presentation::list(EXAMPLES.map(|example| example.split(' ').map(String::from)));
    let mut learner = Leiss::new(TOKENS.map(String::from)).bounded(2)?;
    let report = Runner::new().run(&mut learner, &mut JsonArrays, examples)?;
    let grammar = report.grammar.simplified();
    println!("Examples: {}\n", EXAMPLES.join("   "));
    println!("The learner {} asked {} queries and found:\n\n{grammar}", report.learner, report.queries.total);

    let mut parser = grammar.parser();
    let sequences = Grammar::from_bnf_tokens(r#"any ::= ("[" | "]" | "," | "0")*"#)?;
    let (mut count, mut wrong) = (0, 0);
    for tokens in sequences.words_up_to(CHECKED_LENGTH) {
        count += 1;
        wrong += usize::from(parser.accepts(&tokens) != JsonArrays::parse(&tokens).is_ok());
    }
    println!("It disagrees with serde_json on {wrong} of all {count} sequences of up to {CHECKED_LENGTH} tokens.");

    let mut sampler = grammar.sampler(0);
    let samples: Vec<_> = (20..120)
        .filter_map(|length| sampler.sample_of_length(length))
        .filter(|tokens| tokens.len() > CHECKED_LENGTH)
        .collect();
    let rejected = samples.iter().filter(|tokens| JsonArrays::parse(tokens).is_err()).count();
    println!("serde_json rejects {rejected} of {} longer random words of the grammar, such as:", samples.len());
    samples.iter().take(3).for_each(|tokens| println!("  {}", tokens.concat()));
    if wrong + rejected > 0 { Err("the grammar is wrong".into()) } else { Ok(()) }
}
