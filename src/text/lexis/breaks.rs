//! Where line breaks count, and whether indentation does.

use std::collections::{BTreeMap, BTreeSet};

use super::Study;
use super::corpus::{Document, Gap, Occurrence, commonest, occurrences};
use crate::learner::asker::{all, failing, filter};
use crate::lexer::{Joint, ModeId, Token, Tokens};
use crate::text::chars::{is_mark, span};
use crate::text::habits::{SOLID_JUNK, STRING};
use crate::text::site::{Edit, Site, edited};

/// An example with fewer lines often passes however it is indented.
const FEW_LINES: usize = 10;

/// A mark that begins lines is tried after so many kinds of token.
const LEFTS: usize = 4;

/// A gap at which a line break is taken out, or put in.
#[derive(Clone)]
struct Flip<'d, 't> {
    place: Occurrence<'d, 't>,
    edit: Edit,
}

impl Flip<'_, '_> {
    fn adds(&self) -> bool {
        self.edit.text.contains('\n')
    }

    fn row(&self) -> (ModeId, Token) {
        let context = self.place.0.context(self.place.1);
        (context.mode, context.before)
    }
}

/// Where line breaks count in some modes: after every token of `rows` unless one of `continuing` follows, between any
/// left and any right of `pairs`, and within each pair of `refusing`.
#[derive(Clone, Debug, Default)]
struct Table {
    modes: Vec<ModeId>,
    rows: BTreeMap<Token, bool>,
    /// Marks that go on with the line before, as the point of a chained call may.
    continuing: BTreeSet<Token>,
    /// Neighbours that need a break. One ends something and the other begins something, whatever its partner.
    pairs: Vec<(Token, Token)>,
    /// Neighbours that take none.
    refusing: BTreeMap<Token, BTreeSet<Token>>,
}

/// The indentation of the line that an offset is in.
fn indentation(text: &str, at: usize) -> &str {
    let line = &text[text[..at].rfind('\n').map_or(0, |line_feed| line_feed + 1)..];
    &line[..span(line, |blank| blank == ' ' || blank == '\t')]
}

impl Study<'_, '_, '_> {
    pub(super) async fn find_breaks(&mut self) {
        self.probe.begin("lines");
        if !self.draft.is_trivia(self.draft.line_break) {
            return;
        }
        let documents = self.documents().await;
        let mut tables = self.tables(&documents).await;
        for table in &mut tables {
            table.continuing = self.continuing_marks(table, &documents).await;
        }
        let Some(main) = tables.iter().find(|table| table.modes.contains(&ModeId::default())) else {
            return self.set_breaks(&tables);
        };
        let modes = main.modes.clone();
        self.find_indentation(&documents, &modes).await;
        self.set_breaks(&tables);
        self.find_breaks_for_semicolons(&documents).await;
        self.spread_breaks(&documents).await;
        let text = self.texts[self.texts.len() / 2].trim_end();
        self.draft.definition.ends_last_line =
            !all([text.to_owned(), format!("{text}\n")].map(|text| self.probe.accepts(text))).await.contains(&false);
        self.find_block_openers().await;
    }

    async fn tables(&self, documents: &[Document<'_>]) -> Vec<Table> {
        let ending = self.draft.specimens.get(&self.draft.line_break).map_or("\n", String::as_str);
        let flips = occurrences(documents).filter(|&(_, index)| index > 0).filter_map(|place @ (document, index)| {
            let (context, gap) = (document.context(index), document.gap(index));
            let joint = (context.mode, self.draft.family(context.before), self.draft.family(document.token(index)));
            let directives = &self.draft.directives;
            let is_code = !self.draft.definition.modes[context.mode.0].exclusive
                && !directives.modes.contains(&context.mode)
                && !directives.tokens.contains(&document.token(index));
            let is_plain =
                document.text[gap.clone()].trim().is_empty() && self.draft.touching.get(&joint) != Some(&true);
            // A line break must not be what ends the token before.
            let is_open = self.draft.region_of(context.before).is_some_and(|region| {
                self.draft.regions[region].closer().is_empty() && !self.draft.regions[region].opener.is_empty()
            });
            let is_blank = context.gap == Gap::Blank
                || context.gap == Gap::None
                    && [index - 1, index]
                        .iter()
                        .any(|&at| document.spelling(at).starts_with([',', ';', '(', '[', '{', '}', ']', ')']));
            (is_code && is_plain && !is_open && (is_blank || context.gap == Gap::Break))
                .then_some(((context, document.token(index)), place))
        });
        let flips = commonest(flips).into_iter().map(|(_, place @ (document, index))| {
            let gap = document.gap(index);
            let text = if document.context(index).gap == Gap::Break {
                " ".to_owned()
            } else {
                [ending, indentation(document.text, gap.start)].concat()
            };
            Flip { place, edit: Edit::new(gap, text) }
        });
        let flips: Vec<_> = flips.collect();
        let fails = async |flip: &&Flip| self.probe.rejects(flip.edit.applied_to(flip.place.0.text)).await;
        // A break that fails where a space does too shows nothing about lines. Nor does one in an unknown string.
        let counts = async |flip: &&Flip| {
            let (document, index) = flip.place;
            let site = Site::at(document.text, document.gap(index));
            fails(flip).await
                && (!document.touches(index) || site.verdicts(self.probe, [" ", SOLID_JUNK]).await == [true, false])
        };

        // In most formats they never count, which one example with all its gaps flipped suggests.
        let mut by_document = BTreeMap::<usize, Vec<&Flip>>::new();
        flips.iter().for_each(|flip| {
            by_document
                .entry(documents.iter().position(|document| std::ptr::eq(document, flip.place.0)).unwrap_or(0))
                .or_default()
                .push(flip)
        });
        let passes = async |flips: &[&Flip]| {
            !self.probe.rejects(edited(flips[0].place.0.text, flips.iter().map(|flip| &flip.edit))).await
        };
        let mut groups: Vec<_> = by_document.into_values().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        if !all(groups.iter().take(self.effort / 3).map(|group| passes(group))).await.contains(&false) {
            return Vec::new();
        }

        let mut rows = BTreeMap::<_, [Vec<&Flip>; 2]>::new();
        flips.iter().for_each(|flip| rows.entry(flip.row()).or_default()[usize::from(flip.adds())].push(flip));
        let verdicts = all(rows.values().map(async |[removals, additions]| {
            let tried = if additions.is_empty() { removals } else { additions };
            let sample = Vec::from_iter(tried.iter().copied().take(2));
            let failed = filter(sample.iter().copied(), fails).await;
            let counted = filter(failed.iter().copied(), counts).await.len();
            (failed.len() < sample.len() || counted > 0).then_some(failed.len() == sample.len())
        }))
        .await;
        let mut verdicts: BTreeMap<_, _> =
            rows.keys().zip(verdicts).filter_map(|(&row, verdict)| Some((row, verdict?))).collect();
        groups.iter_mut().for_each(|group| group.retain(|flip| verdicts.get(&flip.row()) == Some(&false)));
        let mut exceptions = filter(failing(groups, passes).await, counts).await;
        let mut scanner = self.draft.lexer().scanner();
        exceptions.retain(|flip| scanner.lex(&flip.edit.applied_to(flip.place.0.text)).is_ok());
        // A break may pass where it counts, as after `return`, when what follows can stand alone.
        for (row, verdict) in &mut verdicts {
            let refused = exceptions.iter().filter(|flip| flip.row() == *row && flip.adds()).count();
            *verdict |= refused > 1 && 4 * refused > rows[row][1].len();
        }

        let mut tables: Vec<Table> = Vec::new();
        for mode in (0..self.draft.definition.modes.len()).map(ModeId) {
            let own = verdicts.iter().filter(|((own, _), _)| *own == mode);
            let rows: BTreeMap<_, _> = own.map(|(&(_, before), &is_full)| (before, is_full)).collect();
            let exceptions: Vec<_> = exceptions.iter().filter(|flip| flip.row().0 == mode).collect();
            if exceptions.is_empty() && !rows.values().any(|&is_full| is_full) {
                continue;
            }
            let agrees = |table: &Table| {
                let shared = || rows.iter().filter_map(|(before, own)| Some(own == table.rows.get(before)?));
                4 * shared().filter(|&same| !same).count() <= shared().count()
            };
            let index = tables.iter().position(agrees).unwrap_or(tables.len());
            tables.resize_with(tables.len().max(index + 1), Table::default);
            let table = &mut tables[index];
            table.modes.push(mode);
            rows.into_iter().for_each(|(before, is_full)| *table.rows.entry(before).or_default() |= is_full);
            for flip in exceptions {
                let (left, right) = (flip.row().1, flip.place.0.token(flip.place.1));
                match flip.adds() {
                    true => _ = table.refusing.entry(left).or_default().insert(right),
                    false => table.pairs.push((left, right)),
                }
            }
        }
        tables
    }

    /// The marks before which a line break does nothing, and a semicolon fails.
    async fn continuing_marks(&self, table: &Table, documents: &[Document<'_>]) -> BTreeSet<Token> {
        let is_open = |&(document, index): &Occurrence| {
            let context = document.context(index);
            table.modes.contains(&context.mode)
                && table.rows.get(&context.before) == Some(&true)
                && document.text[document.gap(index)].trim().is_empty()
                && self.draft.text(document.token(index)).is_some_and(|text| text.chars().all(is_mark))
        };
        let gaps = occurrences(documents).filter(|_| self.is_thorough() && self.draft.known_literal(";").is_some());
        let gaps = gaps.filter(is_open).map(|own @ (document, at)| ((document.context(at), document.token(at)), own));
        let mut marks = BTreeMap::<_, [Vec<Site>; 2]>::new();
        for (_, (document, index)) in commonest(gaps) {
            let sites = marks.entry(document.token(index)).or_default();
            let sites = &mut sites[usize::from(document.context(index).gap == Gap::Break)];
            sites.extend((sites.len() < LEFTS).then(|| Site::at(document.text, document.gap(index))));
        }
        let continues = async |(_, [joined, broken]): &(Token, [Vec<Site>; 2])| {
            let is_idle = async |site: &&Site| site.verdicts(self.probe, [" ", "\n", ";"]).await == [true, true, false];
            !broken.is_empty()
                && filter(joined.iter().chain(broken), is_idle).await.len() == joined.len() + broken.len()
        };
        filter(marks, continues).await.into_iter().map(|(mark, _)| mark).collect()
    }

    fn set_breaks(&mut self, tables: &[Table]) {
        let definition = &mut self.draft.definition;
        for Table { modes, rows, continuing, pairs, refusing } in tables {
            let with = |wanted| {
                BTreeSet::from_iter(rows.iter().filter(|(_, is_full)| **is_full == wanted).map(|(&before, _)| before))
            };
            let mut joint = |left, right| definition.breaks.push(Joint { modes: modes.clone(), left, right });
            let (full, mut free) = (with(true), with(false));
            // Brackets whose uses differ, as a header and a list do, leave it to the rules where a break may stand.
            let is_mixed = !modes.contains(&ModeId::default())
                && pairs.is_empty()
                && 4 * (full.len() + refusing.len()) > rows.len();
            if definition.indentation.modes == *modes || is_mixed {
                joint(Tokens::Except([Token::EDGE].into()), Tokens::ALL);
                continue;
            }
            let (left, right): (BTreeSet<_>, BTreeSet<_>) =
                pairs.iter().copied().filter(|(left, _)| !full.contains(left)).unzip();
            if full.len() > 2 * free.len() {
                free.insert(Token::EDGE);
                joint(Tokens::Except(free), Tokens::Except(continuing.clone()));
            } else if !full.is_empty() {
                joint(Tokens::Only(full.clone()), Tokens::Except(continuing.clone()));
            }
            if !left.is_empty() {
                joint(Tokens::Only(left), Tokens::Only(right));
            }
            for (&left, rights) in refusing.iter().filter(|(left, _)| !full.contains(left)) {
                joint(Tokens::Only([left].into()), Tokens::Only(rights.clone()));
            }
        }
    }

    /// Where a line break may stand for a semicolon, the examples that have both show further places where it counts.
    async fn find_breaks_for_semicolons(&mut self, documents: &[Document<'_>]) {
        let (semicolon, breaks) = (self.draft.known_literal(";"), self.draft.lexer().breaks.clone());
        let is_product = |joint: &Joint| matches!(joint.right, Tokens::Only(_)) && joint.left.listed().len() > 1;
        let mut trials = BTreeMap::new();
        for (document, index) in occurrences(documents).filter(|&(document, at)| Some(document.token(at)) == semicolon)
        {
            let (mode, [left, right]) = (document.context(index).mode, document.neighbours(index));
            let holds = |joint: &&Joint| joint.modes.contains(&mode);
            let Some(joint) = breaks.iter().position(|joint| holds(&joint) && is_product(joint)) else { continue };
            let admits = |joint: &Joint| [joint.left.admit(&[left]), joint.right.admit(&[right])];
            let side = admits(&breaks[joint]).iter().position(|is_known| !is_known);
            if let Some(side) = side.filter(|_| index > 0 && right != Token::EDGE && self.is_thorough())
                && breaks.iter().filter(holds).all(|joint| admits(joint) != [true; 2])
            {
                let between = document.span(index - 1).end..document.span(index + 1).start;
                let texts = || ["\n", " "].map(|gap| document.with(between.clone(), gap));
                trials.entry((joint, side, [left, right][side])).or_insert_with(texts);
            }
        }
        let counts = async |(_, [broken, joined]): &(_, [String; 2])| {
            self.probe.rejects(joined.clone()).await && self.probe.accepts(broken.clone()).await
        };
        for ((joint, side, token), _) in filter(trials, counts).await {
            let Joint { left, right, .. } = &mut self.draft.definition.breaks[joint];
            if let Tokens::Only(listed) = if side == 0 { left } else { right } {
                listed.insert(token);
            }
        }
    }

    /// Where a line break counts beside a name, it may also beside a string that no example has in that place.
    pub(super) async fn spread_breaks(&mut self, documents: &[Document<'_>]) {
        let (draft, lexer) = (&self.draft, self.draft.lexer());
        let joint = |mode, [left, right]: [Token; 2]| {
            let mut joints = lexer.breaks.iter().filter(|joint| joint.modes.contains(&mode));
            joints.find(|joint| joint.left.admit(&[left]) && joint.right.admit(&[right]))
        };
        let strings = Vec::from_iter(draft.specimens.iter().filter(|(token, _)| lexer.name(**token) == STRING));
        let gaps =
            occurrences(documents).filter(|&(document, index)| index > 0 && document.context(index).gap != Gap::Break);
        let gaps =
            commonest(gaps.map(|place @ (document, index)| ((document.context(index), document.token(index)), place)));
        let mut trials = BTreeMap::new();
        for (_, (document, index)) in gaps {
            let (mode, pair) = (document.context(index).mode, [index - 1, index].map(|at| document.token(at)));
            let Some(known) = joint(mode, pair) else { continue };
            let is_name = |&side: &usize| draft.family(pair[side]) == draft.word && draft.text(pair[side]).is_none();
            for side in (0..2).filter(is_name) {
                for &(&string, specimen) in &strings {
                    let mut pair = pair;
                    pair[side] = string;
                    let edits =
                        [Edit::new(document.span(index - 1 + side), specimen), Edit::new(document.gap(index), "\n")];
                    if joint(mode, pair).is_none() && trials.len() < self.effort {
                        let texts = || [1, 2].map(|count| edited(document.text, &edits[..count]));
                        trials.entry((known.modes.clone(), pair)).or_insert_with(texts);
                    }
                }
            }
        }
        let counts = async |(_, [whole, broken]): &(_, [String; 2])| {
            self.probe.accepts(whole.clone()).await && self.probe.rejects(broken.clone()).await
        };
        for ((modes, pair), _) in filter(trials, counts).await {
            let [left, right] = pair.map(|token| Tokens::Only([token].into()));
            self.draft.definition.breaks.push(Joint { modes, left, right });
        }
    }

    /// Indentation counts if the lines cannot be moved to the margin, or unevenly away from it.
    async fn find_indentation(&mut self, documents: &[Document<'_>], modes: &[ModeId]) {
        let starts = |document: &Document| {
            let is_start = |&index: &usize| {
                document.context(index).gap == Gap::Break && modes.contains(&document.context(index).mode)
            };
            let margin = |index| {
                let start = document.span(index).start;
                start - indentation(document.text, start).len().min(document.gap(index).len())..start
            };
            (1..document.pieces.len()).filter(is_start).map(margin).collect::<Vec<_>>()
        };
        let spread = documents.iter().step_by(documents.len().div_ceil(4 * self.effort.min(10)).max(1));
        let trials = spread.filter_map(|document| {
            let margins = starts(document);
            margins.last()?;
            let steps = margins.iter().rev().zip([" ", "", "  "].into_iter().cycle());
            let pushed =
                edited(document.text, &Vec::from_iter(steps.map(|(own, step)| Edit::new(own.start..own.start, step))));
            let flat = edited(document.text, &Vec::from_iter(margins.into_iter().map(|margin| Edit::new(margin, ""))));
            Some((flat != document.text, [flat, pushed]))
        });
        let mut trials: Vec<_> = trials.collect();
        trials.sort_by_key(|(is_indented, [flat, _])| (!is_indented, flat.lines().count() < FEW_LINES));
        trials.truncate(self.effort.min(if self.is_thorough() { 12 } else { 5 }));
        let count = trials.len();
        if 3 * filter(trials, async |(_, [flat, pushed])| {
            self.probe.rejects(flat.clone()).await || self.probe.rejects(pushed.clone()).await
        })
        .await
        .len()
            > count
        {
            self.draft.definition.indentation.modes = modes.to_vec();
        }
    }

    /// A line that goes back to a depth that no line had goes back to a token within a line. What stands before that
    /// token opens a block, if the rest of its line may as well begin a new one.
    async fn find_block_openers(&mut self) {
        let mut scanner = self.draft.lexer().scanner();
        let mut candidates = Vec::new();
        for text in self.texts.iter().filter(|_| !self.draft.definition.indentation.modes.is_empty()).take(2_000) {
            let lexemes = scanner.lex(text).unwrap_or_default();
            let column = |at: usize| at - text[..at].rfind('\n').map_or(0, |line_feed| line_feed + 1);
            for at in (1..lexemes.len())
                .filter(|&at| lexemes[at - 1].token == Token::DEDENT && lexemes[at].token == Token::INDENT)
            {
                let depth = column(lexemes[at].span.start);
                let aligned = lexemes[..at]
                    .windows(2)
                    .rfind(|pair| !pair[1].token.is_marker() && column(pair[1].span.start) == depth);
                if let Some([opener, first]) = aligned.filter(|pair| !pair[0].token.is_marker()) {
                    candidates.push((
                        opener.token,
                        (
                            opener.token,
                            Edit::new(opener.span.end..first.span.start, format!("\n{:depth$}", "")).applied_to(text),
                        ),
                    ));
                }
            }
        }
        let openers = filter(
            commonest(candidates).into_iter().filter(|(count, _)| *count > 1).take(4),
            async |(_, (_, text))| self.probe.accepts(text.clone()).await,
        )
        .await;
        self.draft.definition.indentation.openers = openers.into_iter().map(|(_, (opener, _))| opener).collect();
    }
}
