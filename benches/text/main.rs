//! Learns grammars of text with the default settings, and scores them. Run it with no arguments for its usage.

mod options;
mod subjects;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::ExitCode;

use cfglearn::evaluate::{Score, score};
use cfglearn::oracle::Parallel;
use cfglearn::text::TextLearner;
use cfglearn::{Answer, Grammar, Limits, MembershipOracle, Runner};
use options::Options;
use subjects::{Oracle, Subject};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if arguments.is_empty() {
        println!("{}", options::USAGE);
        return ExitCode::SUCCESS;
    }
    let run = || -> Outcome<()> {
        let options = Options::parse(arguments)?;
        println!(
            "{:<10} {:>9} {:>6} {:>6} {:>6} {:>8} {:>8} {:>9}  steps",
            "", "precision", "rule", "recall", "F1", "queries", "learner", "size"
        );
        subjects::names(&options).iter().try_for_each(|name| measure(&subjects::load(name, &options)?, &options))
    };
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn measure(subject: &Subject, options: &Options) -> Outcome<()> {
    let hampered = (0..options.jobs).map(|_| Hampered { inner: (subject.oracle)(), options: options.clone() });
    let mut oracle: Oracle = match options.jobs {
        1 => Box::new(Hampered { inner: (subject.oracle)(), options: options.clone() }),
        _ => Box::new(Parallel::new(hampered)?),
    };
    let limits = Limits { queries: options.max_queries, ..Limits::default() };
    let mut learner = TextLearner::new().seed(options.seed);
    let report = Runner::new().limits(limits).leave_out_rejected().run(
        &mut learner,
        &mut oracle,
        subject.examples.iter().cloned(),
    )?;
    if options.show {
        println!("{}", report.grammar);
    }
    let mut judge = (subject.oracle)();
    let ours = score(&report.grammar, &mut judge, &subject.tests, options.seed)?;
    let steps: Vec<_> = report.queries.by_step.iter().map(|(step, count)| format!("{step} {count}")).collect();
    let cost = format!("{:>8} {:>7.2}s", report.queries.total, report.learner_time.as_secs_f64());
    println!("{}  {}", row(&subject.name, &ours, &cost), steps.join(", "));
    if options.jobs > 1 || !options.delay.is_zero() {
        println!("{:<10} waited {:.1} s for the oracle", "", report.oracle_time.as_secs_f64());
    }

    let mut parser = report.grammar.parser();
    let kept = |example: &&Vec<char>| report.left_out.iter().all(|left| left.example != **example);
    if let Some(lost) = subject.examples.iter().filter(kept).find(|example| !parser.accepts(example)) {
        return Err(format!("the grammar does not derive the example {:?}", String::from_iter(lost)).into());
    }
    if options.show {
        let caveats = &report.caveats;
        let lists = [
            ("rejected", &ours.rejected),
            ("missed", &ours.missed),
            ("literal", &caveats.literal_examples),
            ("caveat", &caveats.derived_rejections),
        ];
        for (label, text) in
            lists.into_iter().flat_map(|(label, texts)| texts.iter().take(10).map(move |text| (label, text)))
        {
            let stop = parser.parse(text).err().map_or(0, |error| error.position).saturating_sub(80);
            println!(
                "  {label}: {:?}",
                String::from_iter(text.iter().skip(stop).take(if stop > 0 { 100 } else { 200 }))
            );
        }
    }
    let peer = options.peers.as_ref().map(|folder| folder.join(format!("{}.json", subject.name)));
    if let Some(path) = peer.filter(|path| path.exists()) {
        let grammar = Grammar::from_json(&std::fs::read_to_string(path)?)?;
        println!("{}", row("  peer", &score(&grammar, &mut judge, &subject.tests, options.seed)?, &" ".repeat(17)));
    }
    Ok(())
}

fn row(name: &str, score: &Score<char>, cost: &str) -> String {
    let Score { precision, rule_precision, recall, f1, nonterminals, rules, .. } = score;
    let size = format!("{nonterminals}/{rules}");
    format!("{name:<10} {precision:>9.3} {rule_precision:>6.3} {recall:>6.3} {f1:>6.3} {cost} {size:>9}")
}

/// An oracle that is as slow, as unreliable and as talkative as the options ask.
struct Hampered {
    inner: Oracle,
    options: Options,
}

impl MembershipOracle<char> for Hampered {
    fn ask(&mut self, word: &[char]) -> cfglearn::Result<Answer> {
        std::thread::sleep(self.options.delay);
        let mut hasher = DefaultHasher::new();
        (self.options.seed, word).hash(&mut hasher);
        let answer =
            if hasher.finish() % 100 < self.options.unanswered { Answer::Unknown } else { self.inner.ask(word)? };
        if self.options.trace {
            println!("  {answer:?} {:?}", String::from_iter(word));
        }
        Ok(answer)
    }
}
