//! Prints a JSON list of sentences from LibAFL's generator: `nautilus-generate GRAMMAR_FILE COUNT`.

use libafl::generators::{NautilusContext, NautilusGenerator};
use libafl::inputs::NautilusInput;
use libafl_bolts::rands::StdRand;

const TREE_SIZE: usize = 200;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, count] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: nautilus-generate GRAMMAR_FILE COUNT".into());
    };
    let context = NautilusContext::from_file(TREE_SIZE, file)?;
    let generator = NautilusGenerator::new(&context);
    let mut random = StdRand::with_seed(1);
    let mut sentences = Vec::new();
    for _ in 0..count.parse()? {
        let (mut input, mut bytes) = (NautilusInput::empty(), Vec::new());
        generator.generate_from_nonterminal(&mut random, &mut input, generator.nonterminal("START"), TREE_SIZE);
        input.unparse(&context, &mut bytes);
        sentences.push(String::from_utf8(bytes)?);
    }
    Ok(serde_json::to_writer(std::io::stdout(), &sentences)?)
}
