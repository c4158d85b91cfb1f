//! Which states and modules derive all that another does.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::language::{Budget, Language, Letter, Move};

/// The order takes space quadratic in the states.
const MOST_STATES: usize = 1 << 13;

/// The simulation preorder on the states of all modules. A call is matched by a call of a greater module.
pub(super) struct Order {
    /// By module, the number of its start.
    starts: Vec<usize>,
    /// By state, those that can follow its every move.
    above: Vec<FixedBitSet>,
}

impl Order {
    pub(super) fn of(modules: &[Language], budget: &Budget) -> Option<Self> {
        let (mut starts, mut rows) = (Vec::new(), Vec::new());
        for module in modules {
            let start = rows.len();
            starts.push(start);
            let shifted = |row: &Vec<Move>| Vec::from_iter(row.iter().map(|step| step.retargeted(|to| start + to)));
            rows.extend(module.rows().iter().map(shifted).chain(module.is_empty().then(Vec::new)));
        }
        if rows.len() > MOST_STATES {
            return None;
        }
        let mut holders = HashMap::<_, Vec<_>>::new();
        for (state, row) in rows.iter().enumerate() {
            row.iter().for_each(|step| holders.entry(step.letter).or_default().push((state, step.to as usize)));
        }
        let mut all = FixedBitSet::with_capacity(rows.len());
        all.insert_range(..);
        let (mut order, mut followers) = (Self { starts, above: vec![all.clone(); rows.len()] }, all);
        loop {
            let mut is_stable = true;
            for (state, row) in rows.iter().enumerate().rev() {
                for &step in row {
                    let letters = match step.letter {
                        Letter::Rule(_) => Vec::from_iter((0..modules.len() as u32).map(Letter::Rule)),
                        letter => vec![letter],
                    };
                    let greater = letters.iter().filter(|&&letter| order.covers_letter(letter, step.letter));
                    let mut work = letters.len() + rows.len() / 64;
                    followers.clear();
                    for &(holder, to) in greater.filter_map(|letter| holders.get(letter)).flatten() {
                        work += 1;
                        if step.target().is_none_or(|target| order.above[target][to]) {
                            followers.insert(holder);
                        }
                    }
                    is_stable &= order.above[state].is_subset(&followers);
                    order.above[state].intersect_with(&followers);
                    // These steps are far cheaper than those on automata.
                    if !budget.spend(1 + work / 8) {
                        return None;
                    }
                }
            }
            if is_stable {
                return Some(order);
            }
        }
    }

    /// Whether a state of a module derives all that another state of it does.
    pub(super) fn covers_state(&self, module: usize, greater: usize, lesser: usize) -> bool {
        self.above[self.starts[module] + lesser][self.starts[module] + greater]
    }

    pub(super) fn covers_module(&self, greater: usize, lesser: usize) -> bool {
        self.above[self.starts[lesser]][self.starts[greater]]
    }

    fn covers_letter(&self, greater: Letter, lesser: Letter) -> bool {
        match (greater, lesser) {
            (Letter::Rule(greater), Letter::Rule(lesser)) => self.covers_module(greater as usize, lesser as usize),
            _ => greater == lesser,
        }
    }

    pub(super) fn covers_move(&self, module: usize, greater: Move, lesser: Move) -> bool {
        self.covers_letter(greater.letter, lesser.letter)
            && self.covers_state(module, greater.to as usize, lesser.to as usize)
    }
}
