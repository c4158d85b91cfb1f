//! Learn a context-free grammar from a few examples and a yes/no oracle.
//!
//! You have a parser and some inputs that it accepts. `cfglearn` asks the parser about variations of them, and returns
//! a [`Grammar`] to read, to sample for a fuzzer, or to [export](grammar::export) for Lark, ANTLR, llama.cpp and
//! others. It also has the distributional learners of Clark, Leiß and Yoshinaka as their papers define them, behind the
//! same [`Learner`] trait.
//!
//! ```
//! let is_json = |text: &str| serde_json::from_str::<serde_json::Value>(text).is_ok();
//! let examples = ["[]", "[1]", "[2.5, true, {}]", r#"{"id": 7}"#, r#"{"id": 8, "tags": ["a b"], "next": null}"#];
//!
//! let grammar = cfglearn::learn_text(examples, is_json)?.grammar;
//! println!("{grammar}");
//!
//! // The grammar goes beyond the examples, and what it generates is JSON.
//! assert!(grammar.accepts(&Vec::from_iter(r#"[{"deep": [[-2e9, {}]]}]"#.chars())));
//! assert!(grammar.sampler(0).take(20).all(|sentence| is_json(&String::from_iter(sentence))));
//! # Ok::<(), cfglearn::Error>(())
//! ```
//!
//! The [tutorials] go on from here: [learn from your parser](tutorials::learn_from_your_parser),
//! [write an oracle](tutorials::write_an_oracle), [write and compare a learner](tutorials::write_a_learner).
//!
//! # Which learner
//!
//! | You have | Use | Convergence |
//! |---|---|---|
//! | Text, and a parser for it | [`learn_text`], which runs [`TextLearner`](text::TextLearner) | Not proved |
//! | Tokens or other symbols, and a parser for them | [`learn`], which runs [`Lazy`](learner::lazy::Lazy) | Not proved |
//! | Tokens, and a need for a guarantee | [`learner::on_demand`] | Proved, for the classes of [`Dual`] and [`Primal`] |
//! | A small language and short examples | [`Leiss`], [`Dual`] or [`Primal`] | Proved, each for [its class](learner::papers) |
//!
//! A [`Runner`] runs any of them with your own [`Limits`] and oracle. The same examples, answers and seed give the same
//! grammar, unless a limit ends the run.
//!
//! # When not to use it
//!
//! - **You have examples but no oracle.** Every learner here asks about inputs that it makes up, so the oracle must
//!   also be safe to run on those.
//! - **The format is far from context-free.** Lengths, checksums and declared names are beyond a grammar.
//!   It then derives invalid inputs or misses valid ones.
//! - **The parser accepts nearly everything,** as those of HTML and Markdown do. Its answers then show no structure.
//! - **You need the exact language.** No learner can tell when it is right, and a construct that no example shows is
//!   mostly not found. Measure a grammar with [`evaluate::score`] before you rely on it.
//!
//! # Features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `json` | The grammar file, and comparisons as JSON |
//! | `process` | Programs as oracles, on Unix: `oracle::Command` and `oracle::Worker` |
//! | `journal` | `oracle::Journal`, which keeps answers on disk so that a run can resume |
//! | `report` | `report::Page`, an HTML page about a run; learning curves; comparisons as CSV |
//! | `cli` | The `cfglearn` command, and all of the above |
//!
//! # How the parts fit
//!
//! A *word* is a sequence of [`Symbol`]s: characters, bytes or your own tokens.
//!
//! 1. A [`presentation`] gives example words, and an [`oracle`] says whether any word is in the language. An
//!    [`equivalence`] oracle gives counterexamples.
//! 2. A [`learner`] turns both into a [`grammar`]. [`text`] adds tokens and white space to the lazy learner, and
//!    [`lattice`] has the concept lattice behind the learners of Clark and Leiß.
//! 3. [`run`] has the loop that feeds a learner, its limits and its [`Report`].
//! 4. [`evaluate`] scores grammars and compares learners.
//!
//! [`Leiss`]: learner::papers::Leiss
//! [`Dual`]: learner::papers::Dual
//! [`Primal`]: learner::papers::Primal

mod class;
pub mod equivalence;
mod error;
pub mod evaluate;
pub mod grammar;
pub mod lattice;
pub mod learner;
pub mod lexer;
pub mod oracle;
pub mod presentation;
#[cfg(feature = "report")]
pub mod report;
pub mod run;
mod symbol;
pub mod text;
#[cfg(any(doc, doctest))]
pub mod tutorials;
mod work;

pub use equivalence::{Counterexample, EquivalenceOracle};
pub use error::{Error, Limit, Result};
pub use grammar::Grammar;
pub use lattice::RelativizedLattice;
pub use learner::{Learner, Teacher};
pub use oracle::{Answer, MembershipOracle};
pub use presentation::Presentation;
pub use run::{Limits, Report, Runner, StopReason, learn};
pub use symbol::Symbol;
pub use text::learn_text;

/// Makes the manual's examples doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/choosing-a-learner.md")]
    mod choosing_a_learner {}
    #[doc = include_str!("../docs/automaton-learner.md")]
    mod automaton_learner {}
    #[doc = include_str!("../docs/grammars.md")]
    mod grammars {}
    #[cfg(all(feature = "journal", feature = "process", unix))]
    #[doc = include_str!("../docs/oracles.md")]
    mod oracles {}
}
