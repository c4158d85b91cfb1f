//! What each real consumer generates is in our language, and what it parses is what we parse, but for what the export
//! says that it lacks or adds.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use cfglearn::Grammar;
use cfglearn::grammar::export::{Export, ExportError, Format};
use serde::Deserialize;

use crate::grammars;

struct Case {
    name: String,
    grammar: Grammar<char>,
    texts: Vec<String>,
    /// Whether it is too slow for the tools in Python that go character by character.
    is_large: bool,
}

impl Case {
    fn new(name: &str, grammar: Grammar<char>, longest_text: usize) -> Self {
        Self { name: name.to_owned(), texts: texts(&grammar, longest_text), is_large: false, grammar }
    }

    /// Enough to meet most rules.
    fn draws(&self) -> usize {
        (5 * self.grammar.rule_count()).clamp(50, 2_000)
    }
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    const LONGEST: usize = 30;
    let files = env::var("GRAMMARS").unwrap_or_default();
    if !files.is_empty() {
        let read = |file| Grammar::from_json(&fs::read_to_string(file).unwrap()).unwrap();
        return files.lines().map(|file| Case::new(file, read(file), LONGEST)).collect();
    }
    let mut cases = vec![
        Case::new("awkward", grammars::awkward(), LONGEST),
        Case::new("badly named", grammars::badly_named(), LONGEST),
        Case::new("tangled", grammars::tangled(), LONGEST),
        Case::new("unicode", grammars::unicode(), LONGEST),
        Case::new("learned JSON", grammars::learned_json(), LONGEST),
        // It is so ambiguous that ANTLR and llama.cpp stall on long texts.
        Case::new("learned brackets", grammars::learned_brackets(), 8),
    ];
    for (name, grammar) in grammars::lexed() {
        cases.push(Case { is_large: !matches!(name, "ini" | "toml"), ..Case::new(name, grammar, 2 * LONGEST) });
    }
    cases
});

/// A short sentence through each rule, and each of those with a character dropped, doubled or replaced. With
/// a lexer, also some sentences with plain gaps.
fn texts(grammar: &Grammar<char>, longest: usize) -> Vec<String> {
    const MOST: usize = 1_000;
    let (mut sampler, mut rng) = (grammar.sampler(1), fastrand::Rng::with_seed(1));
    let mut texts = BTreeSet::from([String::new()]);
    for head in grammar.nonterminals() {
        for body in 0..grammar.bodies(head).len() {
            let draws = (0..20).filter_map(|_| sampler.sample_through(head, body));
            for mut word in draws.filter(|word| (1..=longest).contains(&word.len())).take(2) {
                texts.insert(word.iter().collect());
                let place = rng.usize(..word.len());
                match rng.u8(..4) {
                    0 => drop(word.remove(place)),
                    1 => word.insert(place, word[place]),
                    2 => word[place] = (word[place]..=char::MAX).nth(1).unwrap_or('\0'),
                    _ => word.insert(place, '\u{3042}'),
                }
                texts.insert(word.iter().collect());
            }
        }
    }
    if let Some((lexer, rules)) = grammar.lexer().zip(grammar.over_tokens()) {
        let (mut sampler, mut printer) = (rules.sampler(1), lexer.printer());
        texts.extend((0..20).filter_map(|length| printer.plain(&sampler.sample_of_length(length)?)));
    }
    let stride = texts.len().div_ceil(MOST);
    texts.into_iter().step_by(stride).collect()
}

#[derive(Deserialize)]
struct Outcome {
    accepted: Option<Vec<bool>>,
    generated: Option<Vec<String>>,
}

fn consume(consumer: &str, export: &Export, case: &Case) -> Outcome {
    let tools = env::var("TOOLS").expect("run this test through .ci/exports");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(match consumer {
        "antlr" | "grammarinator" => "Learned.g4",
        "tree_sitter" => "grammar.json",
        _ => "grammar",
    });
    fs::write(&file, &export.text).unwrap();
    let mut texts = tempfile::tempfile().unwrap();
    texts.write_all(&serde_json::to_vec(&case.texts).unwrap()).and_then(|()| texts.rewind()).unwrap();
    let mut command = Command::new(Path::new(&tools).join("venv/bin/python"));
    command.arg("tests/export/consumers/consume.py").arg(consumer).arg(&file).arg(case.draws().to_string());
    let output = command.stdin(texts).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{consumer} failed on {}", case.name);
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The export for a consumer, unless the case is not for it.
fn export(consumer: &str, format: Format, case: &Case) -> Option<Export> {
    let (has_lexer, is_lalr) = (case.grammar.lexer().is_some(), consumer.ends_with("lalr"));
    if !has_lexer && (format.needs_lexer() || is_lalr) {
        return None;
    }
    let is_deterministic = is_lalr || case.is_large && format == Format::Gbnf;
    let export = match case.grammar.export_with(format, grammars::options(!has_lexer, is_deterministic)) {
        Err(ExportError::Unsupported(_)) if format == Format::TreeSitter => return None,
        Err(ExportError::NotDeterministic) if case.name == "python" => return None,
        export => export.unwrap(),
    };
    let is_slow = case.is_large && matches!(format, Format::Lark | Format::Fandango | Format::FuzzingBook);
    (export.has_tokens || !is_lalr && !is_slow).then_some(export)
}

fn check(consumer: &str, format: Format) {
    for case in CASES.iter() {
        let Some(export) = export(consumer, format, case) else { continue };
        let Outcome { accepted, generated } = consume(consumer, &export, case);
        assert!(accepted.is_some() || generated.is_some());
        let mut parser = case.grammar.parser();
        let mut ours = |text: &String| parser.accepts(&text.chars().collect::<Vec<_>>());
        let label = format!("{consumer}, {}", case.name);
        if let Some(accepted) = accepted {
            assert_eq!(accepted.len(), case.texts.len());
            let those = |wanted: (bool, bool), ours: &mut dyn FnMut(&String) -> bool| {
                Vec::from_iter(
                    case.texts
                        .iter()
                        .zip(&accepted)
                        .filter(|&(text, &yes)| (ours(text), yes) == wanted)
                        .map(|(text, _)| text),
                )
            };
            let [kept, lost, added] =
                [(true, true), (true, false), (false, true)].map(|wanted| those(wanted, &mut ours));
            assert!(added.is_empty() || export.is_loose, "{label}: these are not in the language: {added:?}");
            assert!(lost.is_empty() || !export.omissions.is_empty(), "{label}: these are rejected: {lost:?}");
            // Most texts have random gaps, which only an export with tokens keeps.
            assert!(
                kept.len() > if export.has_tokens { lost.len() } else { 0 },
                "{label}: these are rejected: {lost:?}"
            );
            println!(
                "{label}: of {} texts, keeps {}, loses {} and adds {}",
                accepted.len(),
                kept.len(),
                lost.len(),
                added.len()
            );
        }
        if let Some(generated) = generated {
            assert_eq!(generated.len(), case.draws());
            let wrong: Vec<_> = generated.iter().filter(|text| !ours(text)).collect();
            assert!(wrong.is_empty(), "{label}: these are not in the language: {wrong:?}");
            println!("{label}: generates {} distinct sentences", BTreeSet::from_iter(generated).len());
        }
    }
}

macro_rules! consumers {
    ($($consumer:ident reads $format:ident),*) => {$(
        #[test]
        #[ignore = "needs the tools that .ci/exports installs"]
        fn $consumer() {
            check(stringify!($consumer), Format::$format);
        }
    )*};
}

consumers!(
    lark reads Lark,
    lark_lalr reads Lark,
    lark_python reads LarkPython,
    lark_python_lalr reads LarkPython,
    tree_sitter reads TreeSitter,
    antlr reads Antlr,
    grammarinator reads Grammarinator,
    llama_cpp reads Gbnf,
    nautilus reads Nautilus,
    fuzzing_book reads FuzzingBook,
    fandango reads Fandango
);
