//! The gaps at a place in a rule, where any of some tokens may meet any of some others.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use crate::learner::lazy::Token;
use crate::text::joints::{Gap, Joints};
use crate::text::lexicon::{Kind, Lexicon, Piece};
use crate::text::pattern::End;

/// Tokens by number. The number after the last stands for an end of the text.
pub(super) type Tokens = FixedBitSet;

/// A gap, and whether it must not begin with a comment.
pub(super) type Filling = (Gap, bool);

pub(super) const NO_GAP: Filling = (Gap::Empty, false);

/// The tokens that a text may have at one end, each with the gap that comes with it.
pub(super) type Edge = BTreeMap<usize, Filling>;

/// Two edges, in the order of the text.
pub(super) type Edges = [Edge; 2];

/// How finely gaps are told apart. Each step down takes fewer rules. All allow the gaps that the examples have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Care {
    Exact,
    /// A keyword that needs a space before a name has one before a bracket too, as most people write it.
    Customary,
    /// And marks that could run together are left to do so, unless a space can always be asked for.
    WordsOnly,
    /// One gap for all the tokens at a place.
    Uniform,
}

pub(super) struct Seams<'l> {
    lexicon: &'l Lexicon,
    joints: Joints,
    care: Care,
    found: HashMap<[Tokens; 2], Vec<Edges>>,
}

impl<'l> Seams<'l> {
    pub(super) fn new(lexicon: &'l Lexicon, care: Care) -> Self {
        Self { lexicon, joints: Joints::of(lexicon), care, found: HashMap::new() }
    }

    /// The ways to fill a place: an edge for the left part, and one for the right. A gap for all goes to the right.
    pub(super) fn at(&mut self, meeting: [Tokens; 2]) -> Vec<Edges> {
        if !self.found.contains_key(&meeting) {
            let seams = self.find(&meeting);
            self.found.insert(meeting.clone(), seams);
        }
        self.found[&meeting].clone()
    }

    fn find(&self, meeting: &[Tokens; 2]) -> Vec<Edges> {
        // A reader tells the cases apart by the keywords and operators: the side with no class, or else the smaller.
        let is_class =
            |token: usize| matches!(self.lexicon.kinds().get(token), Some(Kind { piece: Piece::Class(_), .. }));
        let [left, right] = meeting.each_ref().map(|tokens| (tokens.ones().any(is_class), tokens.count_ones(..)));
        let side = usize::from(right < left);
        let rows = self.rows(meeting, side);
        let plain = |tokens: &mut dyn Iterator<Item = usize>| -> Edge { tokens.map(|token| (token, NO_GAP)).collect() };
        let ordered = |own: Edge, other: Edge| if side == 0 { [own, other] } else { [other, own] };
        let (level, mixed): (Vec<_>, Vec<_>) = rows.iter().partition(|(row, _)| row.iter().all(|gap| *gap == row[0]));
        let mut seams = Vec::new();
        match level[..] {
            [] => {}
            [(row, own)] if side == 0 => {
                seams.push([plain(&mut own.iter().copied()), meeting[1].ones().zip(row.iter().copied()).collect()])
            }
            // The tokens whose gap is the same whatever they meet carry it themselves, and make one case.
            _ => {
                let carriers = level.iter().flat_map(|(row, own)| own.iter().map(|&own| (own, row[0])));
                seams.push(ordered(carriers.collect(), plain(&mut meeting[1 - side].ones())));
            }
        }
        for (row, own) in mixed {
            seams.push(ordered(
                plain(&mut own.iter().copied()),
                meeting[1 - side].ones().zip(row.iter().copied()).collect(),
            ));
        }
        seams
    }

    /// The tokens of one side, by the gaps that they have with those of the other.
    fn rows(&self, meeting: &[Tokens; 2], side: usize) -> BTreeMap<Vec<Filling>, Vec<usize>> {
        let token = |index: usize| (index < self.lexicon.kinds().len()).then_some(Token(index as u32));
        let joint =
            |own: usize, other: usize| if side == 0 { (token(own), token(other)) } else { (token(other), token(own)) };
        let seen = |own, other| self.lexicon.seen.get(&joint(own, other)).copied().unwrap_or_default();
        let wordy =
            |index, side| token(index).is_some_and(|token| self.joints.is_wordy(token, [End::Last, End::First][side]));
        let absorbs = |index| token(index).is_some_and(|left| self.joints.absorbs_comments(self.lexicon, left));
        let (owns, others) = (|| meeting[side].ones(), || meeting[1 - side].ones());
        let pairs = || owns().flat_map(|own| others().map(move |other| (own, other)));
        let gap = |(own, other)| self.joints.gap(self.lexicon, joint(own, other));

        let keywords =
            self.care >= Care::Customary && 2 * owns().filter(|&own| wordy(own, side)).count() > owns().count();
        let gaps: Vec<_> = pairs().map(gap).collect();
        let common = match gaps[..] {
            [first, ..] if gaps.iter().all(|&gap| gap == first) => Some(first),
            _ if gaps.iter().all(|&gap| gap >= Gap::Optional)
                && (keywords || self.care == Care::Uniform)
                && pairs().all(|(own, other)| !seen(own, other).empty) =>
            {
                Some(Gap::Required)
            }
            _ => (self.care == Care::Uniform).then_some(Gap::Optional),
        };
        let mut rows = BTreeMap::<_, Vec<_>>::new();
        for own in owns().filter(|_| others().next().is_some()) {
            let mut row: Vec<_> = others().map(|other| common.unwrap_or_else(|| gap((own, other)))).collect();
            let levelled = if wordy(own, side) { Care::Customary } else { Care::WordsOnly };
            if self.care >= levelled && row.contains(&Gap::Required) && !others().any(|other| seen(own, other).empty) {
                row.iter_mut().filter(|gap| **gap == Gap::Optional).for_each(|gap| *gap = Gap::Required);
            } else if self.care == Care::WordsOnly && common.is_none() {
                let between_marks =
                    others().zip(&mut row).filter(|(other, _)| !wordy(own, side) || !wordy(*other, 1 - side));
                between_marks.filter(|(_, gap)| **gap == Gap::Required).for_each(|(_, gap)| *gap = Gap::Optional);
            }
            let guarded = match side == 0 && self.care < Care::WordsOnly {
                true => absorbs(own) && !others().any(|other| seen(own, other).comment_first),
                false => meeting[0].ones().any(absorbs) && !pairs().any(|(own, other)| seen(own, other).comment_first),
            };
            rows.entry(row.into_iter().map(|gap| (gap, guarded && gap >= Gap::Optional)).collect())
                .or_default()
                .push(own);
        }
        rows
    }
}
