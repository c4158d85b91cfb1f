//! The learner's state, and the order of its steps.

use std::sync::{Arc, OnceLock};

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use super::knowledge::{Answers, Brackets, Counts, Habits, Neighbours, Odds};
use super::session::{Judge, Session};
use super::working::{Chart, Model, Rules, Sym};
use super::{Token, knob};
use crate::{Answer, Result};

pub(super) const LONGEST_SAMPLE: usize = 100;

/// The lazy learner on tokens.
#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub(super) model: Arc<Model>,
    /// The model in a form that reads long words in linear time.
    unambiguous: OnceLock<Arc<Model>>,
    /// Distinct, shortest first.
    pub(super) examples: Vec<Vec<Token>>,
    /// The reduced examples that the grammar was widened for.
    pub(super) lessons: Vec<Vec<Token>>,
    /// Lessons that a repair has undone, the earliest last.
    lost: Vec<Vec<Token>>,
    pub(super) parent: Option<(Vec<Token>, usize)>,
    /// Rejected sentences of the grammar that wait for a repair.
    pub(super) faults: Vec<Vec<Token>>,
    pub(super) answers: Answers,
    pub(super) neighbours: Neighbours,
    pub(super) habits: Habits,
    pub(super) brackets: Brackets,
    pub(super) counts: Counts,
    pub(super) reduction_odds: Odds,
    pub(super) guess_odds: Odds,
    /// By rule key, how often the rule had a part in refuting a move.
    pub(super) blame: HashMap<u64, u32>,
    /// By rule key, the folds that failed: the sentence that showed it, and the number of repairs by then.
    pub(super) failed: HashMap<u64, (Arc<[Token]>, usize)>,
    /// The keys of the rules that have been verified.
    pub(super) passed: HashSet<u64>,

    /// The length that samples keep to. It falls when long words go unanswered, as some parsers are slow on them.
    pub(super) longest_sample: usize,
    /// The example that is being covered.
    pub(super) progress: usize,
    /// By rule key, the order in which the rules first appeared.
    pub(super) born: HashMap<u64, usize>,
    /// How often each token was examined for being scoped.
    pub(super) examined: HashMap<Token, u32>,
    pub(super) repairs: usize,
    /// How many guesses were right.
    pub(super) guessed: usize,
    /// The number of answers at which guessing ends, once it has begun.
    pub(super) guessing_ends: usize,
    /// The lessons since the whole grammar was last folded.
    unpolished: usize,
    /// Whether the grammar has been through the last steps since it changed.
    settled: bool,
    pub(super) rng: Rng,
}

impl Engine {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            model: Arc::new(Model::new(Rules::default())),
            unambiguous: OnceLock::new(),
            examples: Vec::new(),
            lessons: Vec::new(),

            lost: Vec::new(),
            parent: None,
            faults: Vec::new(),
            answers: Answers::default(),
            neighbours: Neighbours::default(),
            habits: Habits::default(),
            brackets: Brackets::default(),
            counts: Counts::default(),
            reduction_odds: Odds::default(),
            guess_odds: Odds::default(),
            blame: HashMap::new(),
            failed: HashMap::new(),
            passed: HashSet::new(),

            longest_sample: LONGEST_SAMPLE,
            progress: 0,
            born: HashMap::new(),
            examined: HashMap::new(),
            repairs: 0,
            guessed: 0,
            guessing_ends: 0,
            unpolished: 0,
            settled: true,
            rng: Rng::with_seed(seed),
        }
    }

    pub(super) fn reseed(&mut self, seed: u64) {
        self.rng.seed(seed);
    }

    /// Takes further examples, which it trusts and keeps even if the judge then fails.
    pub(crate) fn learn(&mut self, examples: &[Vec<Token>], judge: &mut dyn Judge) -> Result<()> {
        for example in examples {
            if self.answers.get(example) != Some(Answer::Yes) {
                self.answers.trust(example);
                self.note(example);
            }
        }
        self.examples.extend_from_slice(examples);
        self.examples.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        self.examples.dedup();
        self.brackets = Brackets::of(&self.examples);
        self.answers.accepted.iter().for_each(|judged| self.brackets.note(&judged.word));
        self.habits = Habits::of(&self.examples, &self.brackets);
        Session { engine: self, judge, expected: Vec::new() }.run()
    }

    /// Takes in what an accepted word shows.
    pub(super) fn note(&mut self, word: &[Token]) {
        self.neighbours.note(word);
        self.brackets.note(word);
        self.counts.note(word);
    }

    pub(super) fn adopt(&mut self, model: impl Into<Arc<Model>>) {
        self.model = model.into();
        for (id, _) in self.model.all() {
            let next = self.born.len();
            self.born.entry(self.model.key(id)).or_insert(next);
        }
        self.unambiguous = OnceLock::new();
        self.settled = false;
    }

    /// The grammar, in the form that reads this word fastest.
    pub(super) fn model_for(&self, word: &[Token]) -> &Arc<Model> {
        match word.len() {
            0..=48 => &self.model,
            _ => self.unambiguous.get_or_init(|| Arc::new(Model::new(self.model.disambiguated()))),
        }
    }

    pub(super) fn derives(&self, word: &[Token]) -> bool {
        self.model_for(word).accepts(word)
    }
}

impl Session<'_> {
    fn run(&mut self) -> Result<()> {
        loop {
            let repairs = self.repairs;
            self.mend()?;
            let mut dearest = knob("EASY", 2.3);
            let mut open: Vec<usize> = (0..self.examples.len()).collect();
            while !open.is_empty() {
                let lessons = self.lessons.len();
                let mut put_off = Vec::new();
                for index in open {
                    self.progress = index;
                    if put_off.len() >= knob("PUTOFF", 8.0) as usize
                        || !self.cover(self.examples[index].clone(), dearest)? && dearest < 8.0
                    {
                        put_off.push(index);
                    }
                }
                open = put_off;
                dearest = if self.lessons.len() > lessons && knob("RESET", 0.0) > 0.0 {
                    dearest
                } else if dearest > 5.0 {
                    f32::MAX
                } else {
                    dearest + knob("STEP", 1.0)
                };
            }
            if self.settled {
                if knob("V", 0.0) > 0.0 {
                    eprintln!("FINAL lessons {} repairs {}\n{}", self.lessons.len(), self.repairs, dump(&self.model));
                }
                return Ok(());
            }
            self.polish()?;
            // Each step needs those before it to have held, but a repair may have cost an example.
            let held = |session: &Self| session.repairs == repairs && session.faults.is_empty();
            if held(self) && !self.guess()? && held(self) {
                self.audit()?;
                if held(self) {
                    self.gather_evidence()?;
                    self.settled = held(self);
                }
            }
        }
    }

    /// Widens the grammar until it derives the word, unless no short word shows what is missing.
    pub(super) fn cover(&mut self, word: Vec<Token>, dearest: f32) -> Result<bool> {
        let mut pending = vec![word];
        loop {
            self.judge.checkpoint()?;
            if let Some(lesson) = self.lost.pop() {
                if !self.derives(&lesson) && self.try_to_widen(&lesson, 3, knob("RCOST", 4.0))? {
                    self.lessons.retain(|other| *other != lesson);
                    self.finish_lesson(lesson)?;
                }
                self.mend()?;
                continue;
            }
            let Some(word) = pending.last() else { break };
            if self.derives(word) {
                pending.pop();
                continue;
            }
            let lesson = self.reduce(&mut pending)?;
            if lesson.len() > Chart::LONGEST || !self.lessons.is_empty() && self.hope_for(&lesson) > dearest {
                return Ok(false);
            }
            self.judge.check_size(self.model.rules.size() + lesson.len() + 1)?;
            self.parent = pending
                .last()
                .filter(|word| word.len() <= 100)
                .and_then(|word| Some((word.clone(), self.model.failure(word)?)));
            self.widen(&lesson)?;
            self.parent = None;
            self.finish_lesson(lesson)?;
        }
        Ok(true)
    }

    pub(super) fn finish_lesson(&mut self, lesson: Vec<Token>) -> Result<()> {
        if knob("V", 0.0) > 0.0 {
            eprintln!("LESSON {} (asked {})", show(&lesson), self.answers.accepted.len() + self.answers.rejected.len());
            if knob("G", 0.0) > 0.0 {
                eprintln!("{}", dump(&self.model));
            }
        }
        self.lessons.push(lesson);
        self.unpolished += 1;
        // Polishing reads every rule, so a large grammar gets it less often.
        if self.unpolished * knob("POLISH", 25.0) as usize >= self.model.rules.list.len() {
            self.polish()?;
        }
        self.mend()
    }

    fn polish(&mut self) -> Result<()> {
        if self.unpolished > 0 {
            self.fold_all()?;
            let factored = self.model.factored();
            if factored.rules != self.model.rules {
                self.adopt(factored);
                self.fold_all()?;
            }
            self.prune()?;
            self.spot_check()?;
            self.unpolished = 0;
        }
        Ok(())
    }

    /// Repairs the known faults.
    pub(super) fn mend(&mut self) -> Result<()> {
        while let Some(fault) = self.faults.last().cloned() {
            if knob("V", 0.0) > 0.0 {
                eprintln!("FAULT {}", show(&fault));
            }
            let before = self.model.clone();
            self.repair(&fault)?;
            if knob("REQUEUE", 1.0) > 0.0 {
                let lost: Vec<_> = self
                    .lessons
                    .iter()
                    .rev()
                    .filter(|word| !self.model.accepts(word) && before.accepts(word))
                    .cloned()
                    .collect();
                self.lost.extend(lost);
            }
            self.faults.pop();
            self.unpolished += 1;
        }
        Ok(())
    }
}

pub(crate) static NAMES: std::sync::Mutex<Vec<String>> = std::sync::Mutex::new(Vec::new());
pub(super) fn show(word: &[Token]) -> String {
    let names = NAMES.lock().unwrap();
    word.iter().map(|t| names.get(t.0 as usize).cloned().unwrap_or(format!("t{}", t.0))).collect::<Vec<_>>().join(" ")
}
pub(super) fn show_form(body: &[Sym]) -> String {
    body.iter()
        .map(|s| match s {
            Sym::Token(t) => show(&[*t]),
            Sym::Nt(n) => format!("N{}", n.0),
        })
        .collect::<Vec<_>>()
        .join(" ")
}
pub(super) fn dump(model: &Model) -> String {
    model
        .rules
        .nonterminals()
        .map(|nt| {
            format!(
                "    N{}{} -> {}",
                nt.0,
                if nt == model.start() { "*" } else { "" },
                model.rules_of(nt).iter().map(|&id| show_form(&model.rule(id).body)).collect::<Vec<_>>().join(" | ")
            )
        })
        .collect::<Vec<_>>()
        .join("\n")
}
