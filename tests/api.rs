//! What other crates may rely on, checked by the compiler.

use std::fmt::Debug;

use cfglearn::learner::{self, lazy, papers};
use cfglearn::{Grammar, evaluate, grammar, lattice, lexer, oracle, report, run, text};

/// Compiles only if each type has the bounds.
macro_rules! assert_bounds {
    ([$($bounds:tt)*]: $($type:ty),* $(,)?) => {
        const _: () = {
            const fn has<T: $($bounds)*>() {}
            $(has::<$type>();)*
        };
    };
}

type Inner = grammar::Parser<char>;

assert_bounds!([Clone + Debug + Send + Sync]:
    Grammar<String>, grammar::GrammarFile, grammar::Parser<u8>, grammar::Sampler<char>, grammar::Words<char>,
    grammar::Tree<char>, grammar::Node<'static, char>, grammar::Samples<char>, grammar::NearMisses<u8>,
    grammar::Mutator<char>,
    lexer::Lexer, lexer::Scanner, lexer::Printer,
    text::TextLearner, lazy::Lazy<String>, learner::Caveats<char>,
    papers::Clark<char>, papers::Leiss<char>, papers::Dual<char>, papers::Primal<char>,
    papers::Yoshinaka<char>, learner::substitutable::Substitutable<char>,
    learner::on_demand::LazyDual<char>, learner::on_demand::LazyPrimal<char>,
    lattice::RelativizedLattice<char, Inner>, lattice::Concept, lattice::OffendingPair,
    oracle::Budget<Inner>, oracle::Cache<Inner>, oracle::Counted<Inner>, oracle::Journal<Inner>,
    oracle::Parallel<Inner>, oracle::Rechecked<Inner, char>,
    run::Limits, run::Progress, run::Report<char>, report::Page<'static>,
    evaluate::Diff<'static, char>, evaluate::Disagreements<char>, evaluate::Shrunk<char>,
    evaluate::Difference<char>, evaluate::Language<char>, evaluate::Score<char>, evaluate::Table,
);

assert_bounds!([Debug + Send + Sync]: evaluate::Comparison<'static, char>, evaluate::Properties<char>);

assert_bounds!([std::error::Error + Send + Sync + 'static]:
    cfglearn::Error, cfglearn::Limit,
    grammar::BnfError, grammar::FileError, grammar::ParseError<char>, grammar::export::ExportError,
    lexer::DefinitionError, lexer::LexError,
    oracle::JournalError, oracle::Unfit,
    evaluate::NameError, evaluate::NoWitness, evaluate::Refutation<char>, evaluate::TooLong,
);

#[cfg(unix)]
assert_bounds!([Clone + Debug + Send + Sync]:
    oracle::Command, oracle::Worker, oracle::Program, oracle::Stopper, oracle::CrashFolder<Inner>,
);

#[cfg(unix)]
assert_bounds!([std::error::Error + Send + Sync + 'static]: oracle::ProgramError);

#[test]
fn a_learner_chosen_by_name_moves_to_another_thread() {
    let learner = "leiss".parse::<evaluate::BuiltIn>().unwrap().build(&['a'], 0).unwrap();
    assert_eq!(std::thread::spawn(move || learner.name()).join().unwrap(), "leiss");
}
