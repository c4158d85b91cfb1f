//! The input is a grammar, a line with `%%`, and a text.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((rules, text)) = input.split_once("\n%%\n") else { return };
    let Ok(grammar) = cfglearn::Grammar::from_bnf(rules) else { return };
    let (word, mut parser, lowered) = (Vec::from_iter(text.chars()), grammar.parser(), grammar.lowered());
    let is_derived = parser.parse(&word).is_ok();
    assert!(lowered.grammar.accepts(&word) == is_derived || is_derived && !lowered.omissions.is_empty());
    for word in lowered.grammar.sampler(0).take(3).filter(|word| word.len() <= 200) {
        assert!(parser.accepts(&word), "lowering adds {word:?}");
    }
});
