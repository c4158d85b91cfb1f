//! Everything that any nonterminal derives in a short sequence of symbols.

use super::{Model, Nt, RuleId, Sym};

/// A set of positions in a chart's input, as bits.
pub type Ends = u128;

pub fn positions(mut ends: Ends) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (ends != 0).then(|| ends.trailing_zeros() as usize)?;
        ends &= ends - 1;
        Some(position)
    })
}

/// The input may hold nonterminals, each of which derives itself.
pub struct Chart<'a> {
    model: &'a Model,
    form: &'a [Sym],
    /// By start and nonterminal, where the non-empty spans end.
    table: Vec<Ends>,
    /// The cells that are not empty.
    filled: Vec<(usize, Nt)>,
}

impl<'a> Chart<'a> {
    pub const LONGEST: usize = Ends::BITS as usize - 1;

    pub fn new(model: &'a Model, form: &'a [Sym]) -> Self {
        Self::using(model, form, |_| true)
    }

    /// The chart of the allowed rules alone. What is nullable stays as in the whole grammar.
    pub fn using(model: &'a Model, form: &'a [Sym], allowed: impl Fn(RuleId) -> bool) -> Self {
        let table = vec![0; (form.len() + 1) * model.nonterminal_count()];
        let mut chart = Self { model, form, table, filled: Vec::new() };
        let mut agenda = Vec::new();
        for (start, &sym) in form.iter().enumerate().rev() {
            let one = 1 << (start + 1);
            agenda.push((sym, sym.nt().map_or(one, |nt| chart.record(start, nt, one))));
            while let Some((sym, ends)) = agenda.pop() {
                for slot in model.corners(sym).iter().map(|corner| corner.slot).filter(|slot| allowed(slot.rule)) {
                    let rule = model.rule(slot.rule);
                    let ends = chart.advance(ends, &rule.body[slot.position as usize + 1..]);
                    match chart.record(start, rule.head, ends) {
                        0 => {}
                        new => agenda.push((Sym::Nt(rule.head), new)),
                    }
                }
            }
        }
        chart
    }

    /// Returns the ends that are new.
    fn record(&mut self, start: usize, nt: Nt, ends: Ends) -> Ends {
        let cell = &mut self.table[start * self.model.nonterminal_count() + nt.index()];
        let new = ends & !*cell;
        if *cell == 0 && new != 0 {
            self.filled.push((start, nt));
        }
        *cell |= new;
        new
    }

    /// Where the non-empty spans end that `sym` derives from `start`.
    fn ends(&self, start: usize, sym: Sym) -> Ends {
        match sym {
            Sym::Nt(nt) => self.table[start * self.model.nonterminal_count() + nt.index()],
            Sym::Token(_) if self.form.get(start) == Some(&sym) => 1 << (start + 1),
            Sym::Token(_) => 0,
        }
    }

    /// Where `symbols` can end, if they start at one of `from`.
    pub fn advance(&self, mut from: Ends, symbols: &[Sym]) -> Ends {
        for &sym in symbols {
            if from == 0 {
                break;
            }
            let skipped = if self.model.is_nullable(sym) { from } else { 0 };
            from = positions(from).fold(skipped, |ends, start| ends | self.ends(start, sym));
        }
        from
    }

    /// Where among `within` the symbol can start, if it ends at one of `to`.
    pub fn retreat(&self, to: Ends, sym: Sym, within: Ends) -> Ends {
        if to == 0 {
            return 0;
        }
        let skipped = if self.model.is_nullable(sym) { to } else { 0 };
        positions(within).filter(|&start| self.ends(start, sym) & to != 0).fold(skipped, |all, start| all | 1 << start)
    }

    pub fn derives(&self, nt: Nt, start: usize, end: usize) -> bool {
        self.advance(1 << start, &[Sym::Nt(nt)]) >> end & 1 == 1
    }

    /// Each non-empty span with each nonterminal that derives it.
    pub fn spans(&self) -> impl Iterator<Item = (usize, usize, Nt)> {
        self.filled
            .iter()
            .flat_map(|&(start, nt)| positions(self.ends(start, Sym::Nt(nt))).map(move |end| (start, end, nt)))
    }
}

impl Model {
    /// Whether the nonterminal derives these symbols. Forms too long for a chart count as not derived.
    pub fn derives_form(&self, nt: Nt, form: &[Sym]) -> bool {
        form.len() <= Chart::LONGEST && Chart::new(self, form).derives(nt, 0, form.len())
    }
}
