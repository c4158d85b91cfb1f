//! Which class each word, number and string of the examples stands for, or whether it stands only for itself.

use hashbrown::{HashMap, HashSet};

use super::Study;
use super::corpus::{Document, commonest, occurrences, rare_words, windows};
use super::draft::Grain;
use super::speller::Speller;
use crate::learner::asker::{all, failing};
use crate::lexer::{Form, Kind, Matcher, Pattern, Role, Token};
use crate::text::chars::{Chars, sibling};
use crate::text::site::{Edit, Site, edited};

/// A token with up to two neighbours on each side. The token is a keyword, or else a family.
type Place = [Token; 5];

/// What has been chosen for the lexemes of the examples.
#[derive(Clone, Debug, Default)]
pub(super) struct Choices {
    /// For each example, the offsets of lexemes that may be of several kinds, with the kind of each.
    pub(super) made: Vec<Vec<(usize, Token)>>,
    /// By example, how often the lexer has been mended for its sake.
    pub(super) mends: HashMap<usize, usize>,
    /// The examples that no grammar could learn from.
    pub(super) left_out: HashSet<usize>,
    /// The classes of each family, the widest first.
    pub(super) classes: HashMap<Token, Vec<(Token, Matcher)>>,
    /// What has passed at each place, and with only the nearest neighbours. `None` if that differs.
    passed: HashMap<Place, Option<Token>>,
    /// The keywords that have been checked for being reserved.
    pub(super) judged: HashSet<Token>,
    /// The reserved keywords that the parser takes as names too, each with the class of those.
    pub(super) namesakes: Vec<[Token; 2]>,
    pub(super) are_caseless: Option<bool>,
    /// Whether names with a capital are of other classes than those without.
    pub(super) are_cased: bool,
    /// Whether points between digits mostly come several in a row, as in a version or an address.
    pub(super) are_versions: bool,
    /// The widest class of numbers, and the place where it was learned.
    pub(super) numbers: Option<(Token, Site)>,
    /// The marks that a word may hold although none does. No example has them as tokens.
    pub(super) idle_marks: Chars,
}

fn near([_, before, own, after, _]: Place) -> Place {
    [Token::EDGE, before, own, after, Token::TOUCH]
}

impl Choices {
    fn note(&mut self, place: Place, choice: Token) {
        self.passed.insert(place, Some(choice));
        self.passed
            .entry(near(place))
            .and_modify(|known| *known = known.filter(|&known| known == choice))
            .or_insert(Some(choice));
    }

    /// Has the places of a keyword looked at again.
    pub(super) fn forget(&mut self, keyword: Token) {
        self.passed.retain(|_, choice| *choice != Some(keyword));
    }

    /// The classes that have this member, the widest first.
    pub(super) fn holding(&mut self, family: Token, text: &str) -> Vec<Token> {
        let classes = self.classes.get_mut(&family).into_iter().flatten();
        classes.filter_map(|(token, matcher)| matcher.matches(text).then_some(*token)).collect()
    }
}

/// The guess for one lexeme.
#[derive(Clone, Copy)]
pub(super) struct Guess {
    pub(super) index: usize,
    place: Place,
    pub(super) choice: Option<Token>,
}

impl Study<'_, '_, '_> {
    pub(super) async fn find_classes(&mut self) -> Result<(), Grain> {
        self.probe.begin("classes");
        // The examples are cut as they are now throughout, whatever classes and keywords are added.
        let mut scanner = self.draft.lexer().scanner();
        let documents = self.documents().await;
        if !self.draft.is_spaced() {
            let is_idle = |mark: &char| {
                occurrences(&documents).all(|(document, index)| !document.spelling(index).starts_with(*mark))
            };
            self.choices.idle_marks = "+-.".chars().filter(is_idle).collect();
        }
        self.find_common_keywords(&documents).await?;
        self.find_cases(&documents).await;
        for _ in 0..2 {
            self.judge_keywords(&documents).await;
            self.probe.begin("classes");
            self.choices.made.clear();
            for window in windows(&self.texts.clone()) {
                self.classify(&Document::read_all(window, &mut scanner).await).await?;
            }
        }
        self.judge_keywords(&documents).await;
        if self.are_words_structure(&documents).await {
            return Err(Grain::Characters);
        }
        for run in [self.draft.word, self.draft.number] {
            self.draft.kind_mut(run).form = Form::Pattern(Pattern::NOTHING);
        }
        Ok(())
    }

    /// Keywords are common, so each common word gets a query of its own, for as long as that finds some.
    async fn find_common_keywords(&mut self, documents: &[Document<'_>]) -> Result<(), Grain> {
        let words = occurrences(documents)
            .filter(|(document, index)| document.token(*index) == self.draft.word && !self.is_tag(document, *index));
        let words = commonest(words.map(|(document, index)| (document.spelling(index), (document, index))));
        // The class of names is learned from a rare word in a common place.
        let rare = rare_words(documents, self.draft.word);
        let common =
            words.iter().filter(|(count, (document, index))| *count > 1 && document.spelling(*index).len() > 1);
        let ordered: Vec<_> = rare.iter().take(1).chain(common).map(|&(_, place)| place).collect();
        for window in windows(&ordered) {
            let first =
                |&(document, index): &(&Document, usize)| {
                    let class = self.choices.holding(self.draft.word, document.spelling(index)).first().copied();
                    document.site(index).fill(&class.map_or_else(
                        || sibling(document.spelling(index)),
                        |class| self.draft.specimens[&class].clone(),
                    ))
                };
            let texts: Vec<_> = window.iter().map(first).collect();
            all(texts.into_iter().map(|text| self.probe.ask(text))).await;
            let mut keywords = 0;
            for &(document, index) in window {
                let choice = self.resolve(document, index).await?;
                keywords += usize::from(self.draft.text(choice).is_some());
            }
            if window.len() >= 4 && 16 * keywords < window.len() {
                break;
            }
        }
        Ok(())
    }

    /// The keyword that has this spelling.
    pub(super) fn keyword(&self, text: &str) -> Option<Token> {
        let caseless = || {
            self.draft.known_literal(&text.to_ascii_uppercase()).filter(|&token| {
                matches!(self.draft.definition.kind(token), Some(Kind { form: Form::Caseless(_), .. }))
            })
        };
        self.draft.known_literal(text).or_else(|| (self.choices.are_caseless == Some(true)).then(caseless).flatten())
    }

    /// A guess for each lexeme that is no mark, which costs no query.
    pub(super) fn guesses(&mut self, document: &Document) -> Vec<Guess> {
        // Text on the following lines cannot be replaced in one place.
        let is_laid_out = |token| self.draft.region_of(token).is_some_and(|own| self.draft.regions[own].is_laid_out());
        let is_open = |token| {
            self.draft.text(self.draft.family(token)).is_none()
                && token != self.draft.line_break
                && !is_laid_out(token)
                && !self.draft.directives.tokens.contains(&token)
        };
        let shape = |index| match document.token(index) {
            token if is_open(token) => self.keyword(document.spelling(index)).unwrap_or(self.draft.family(token)),
            token => token,
        };
        let edges = [Token::EDGE; 2];
        let shapes: Vec<_> = edges.into_iter().chain((0..document.pieces.len()).map(shape)).chain(edges).collect();
        let open: Vec<_> = (0..document.pieces.len())
            .filter(|&index| is_open(document.token(index)) && !self.is_tag(document, index))
            .collect();
        let guess = |index: usize| {
            let place: Place = std::array::from_fn(|offset| shapes[index + offset]);
            let mut fitting = self.holding(document, index);
            if let Some(kind) = self.draft.definition.kind(place[2]).filter(|kind| kind.text().is_some()) {
                let is_freed = self.draft.definition.unreserving.contains(&place[1]);
                if fitting.is_empty() || kind.role == Role::Token && !is_freed {
                    return Guess { index, place, choice: Some(place[2]) };
                }
                // Whether a soft keyword is a name here is not guessed, but asked.
                fitting.insert(0, Token::EDGE);
                fitting.push(place[2]);
            }
            let known = [place, near(place)].into_iter().find_map(|place| {
                self.choices.passed.get(&place).copied().flatten().filter(|known| fitting.contains(known))
            });
            Guess { index, place, choice: known.or(fitting.first().copied()).filter(|&choice| choice != Token::EDGE) }
        };
        open.into_iter().map(guess).collect()
    }

    fn is_tag(&self, document: &Document, index: usize) -> bool {
        self.draft
            .tags
            .iter()
            .filter_map(|&tag| self.draft.definition.kind(tag))
            .any(|tag| tag.after.admit(&[document.context(index).before]))
    }

    /// The classes that a lexeme is a member of, the widest first.
    pub(super) fn holding(&mut self, document: &Document, index: usize) -> Vec<Token> {
        let family = self.draft.family(document.token(index));
        let own = Some(family).filter(|family| self.draft.specimens.contains_key(family));
        // A word may be a number of some other place, and the other way round.
        let other = [[self.draft.word, self.draft.number], [self.draft.number, self.draft.word]]
            .into_iter()
            .find(|pair| pair[0] == family);
        let families = [family].into_iter().chain(other.map(|pair| pair[1]));
        own.into_iter()
            .chain(families.flat_map(|family| self.choices.holding(family, document.spelling(index))))
            .collect()
    }

    /// Chooses a kind for each lexeme. One query checks a whole example, with each class spelled by its specimen.
    async fn classify(&mut self, documents: &[Document<'_>]) -> Result<(), Grain> {
        let probe = self.probe;
        let doubts: Vec<_> = documents
            .iter()
            .flat_map(|document| {
                self.guesses(document)
                    .into_iter()
                    .filter(|guess| guess.choice.is_none())
                    .map(move |guess| (document, guess))
            })
            .collect();
        let mut asked = HashSet::new();
        let likely =
            doubts.iter().filter(|(_, guess)| asked.insert(near(guess.place))).filter_map(|&(document, guess)| {
                let class = self.holding(document, guess.index).first().copied()?;
                Some(document.site(guess.index).fill(&self.draft.specimens[&class]))
            });
        let likely: Vec<_> = likely.collect();
        all(likely.into_iter().map(|text| probe.ask(text))).await;
        for document in documents.iter().filter(|document| doubts.iter().any(|doubt| std::ptr::eq(doubt.0, *document)))
        {
            // A lexeme is resolved once, even if that leaves the guess for it open.
            let mut next = 0;
            while let Some(guess) =
                self.guesses(document).into_iter().find(|guess| guess.index >= next && guess.choice.is_none())
            {
                next = guess.index + 1;
                let choice = self.resolve(document, guess.index).await?;
                self.note(document, guess.index, choice);
            }
        }

        let mut speller = Speller::new(self.draft.lexer(), &self.draft.specimens);
        let mut guessed: Vec<_> = documents.iter().map(|document| self.guesses(document)).collect();
        let mut seen = HashSet::new();
        let trials = documents.iter().zip(&guessed).map(|(document, guesses)| {
            let mut counts = HashMap::new();
            let edits = guesses.iter().filter_map(|guess| {
                let count = counts.entry(guess.choice?).and_modify(|count| *count += 1).or_insert(0);
                let edit = Edit::new(document.span(guess.index), speller.member(guess.choice?, *count)?);
                let is_known = self.choices.passed.get(&guess.place) == Some(&guess.choice);
                Some((guess.index, !is_known && seen.insert(guess.place), edit))
            });
            (document, edits.collect::<Vec<_>>())
        });
        let trials: Vec<_> = trials.collect();
        let culprits = all(trials.iter().map(async |(document, edits)| {
            let passes = async |edits: &[&(usize, bool, Edit)]| {
                !probe.rejects(edited(document.text, edits.iter().map(|edit| &edit.2))).await
            };
            let (whole, new): (Vec<_>, Vec<_>) = (edits.iter().collect(), edits.iter().filter(|edit| edit.1).collect());
            if new.is_empty() || passes(&whole).await {
                return Vec::new();
            }
            let suspects = if passes(&new).await { whole } else { new };
            failing(vec![suspects], passes).await.into_iter().map(|edit| edit.0).collect()
        }))
        .await;

        for ((document, guesses), culprits) in documents.iter().zip(&mut guessed).zip(culprits) {
            for guess in guesses.iter_mut() {
                if culprits.contains(&guess.index) {
                    guess.choice = Some(self.resolve(document, guess.index).await?);
                    guess.choice.into_iter().for_each(|choice| self.note(document, guess.index, choice));
                } else if let Some(choice) = guess.choice.filter(|_| !self.choices.passed.contains_key(&guess.place)) {
                    self.choices.note(guess.place, choice);
                }
            }
            self.choices.made.push(
                guesses.iter().filter_map(|guess| Some((document.span(guess.index).start, guess.choice?))).collect(),
            );
        }
        Ok(())
    }

    /// Notes a choice at the place that the lexeme has now, which a new keyword may have changed.
    fn note(&mut self, document: &Document, index: usize, choice: Token) {
        let guess = self.guesses(document).into_iter().find(|guess| guess.index == index);
        guess.into_iter().for_each(|guess| self.choices.note(guess.place, choice));
    }
}
