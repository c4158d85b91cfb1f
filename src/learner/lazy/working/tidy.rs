//! Clean-ups that keep the language, and keep the labels of the nonterminals that remain.

use hashbrown::HashSet;

use super::{Body, Chart, Model, Nt, Rule, RuleId, Rules, Sym};

impl Rules {
    /// Drops useless rules, merges unit cycles, and inlines nonterminals that add nothing.
    pub fn tidy(mut self) -> Model {
        loop {
            let mut seen = HashSet::with_capacity(self.list.len());
            self.list.retain(|rule| rule.unit() != Some(rule.head) && seen.insert(rule.clone()));
            let model = Model::new(self);
            let useful = |rule: &Rule| model.is_useful(rule.head) && model.is_productive(&rule.body);
            self = if !model.rules.list.iter().all(useful) {
                Self {
                    list: model.rules.list.iter().filter(|rule| useful(rule)).cloned().collect(),
                    ..model.rules.clone()
                }
            } else if let Some((from, into)) = model.same_nonterminals() {
                model.rules.merged(from, into)
            } else if let Some(id) = model.inlinable() {
                model.rules.inlined(id)
            } else if model.rules.nonterminals().any(|nt| nt != model.start() && model.rules_of(nt).is_empty()) {
                model.rules.renumbered()
            } else {
                return model;
            };
        }
    }

    /// Like [`tidy`](Self::tidy), and also drops those of the suspect rules that the other rules derive.
    pub fn tidy_deeply(self, suspect: impl Fn(&Rule) -> bool) -> Model {
        let mut kept = vec![true; self.list.len()];
        let mut model = Model::new(self);
        for index in (0..kept.len()).rev() {
            let rule = &model.rules.list[index];
            if !suspect(rule) || rule.body.len() > Chart::LONGEST {
                continue;
            }
            kept[index] = false;
            let chart = Chart::using(&model, &rule.body, |id| kept[id.index()]);
            let derived = chart.derives(rule.head, 0, rule.body.len());
            // The chart trusts what is nullable, and that may rest on this very rule.
            let for_nullability = derived && model.least_length(&rule.body) == 0 && {
                let mut others = model.rules.clone();
                others.retain_marked(&kept);
                !Model::new(others).derives_form(rule.head, &rule.body)
            };
            kept[index] = !derived || for_nullability;
        }
        model.rules.retain_marked(&kept);
        model.rules.tidy()
    }

    fn retain_marked(&mut self, kept: &[bool]) {
        let mut kept = kept.iter();
        self.list.retain(|_| kept.next() == Some(&true));
    }

    fn rename(&mut self, new: impl Fn(Nt) -> Nt) {
        self.start = new(self.start);
        for rule in &mut self.list {
            rule.head = new(rule.head);
            for sym in &mut rule.body {
                *sym = sym.nt().map_or(*sym, |nt| Sym::Nt(new(nt)));
            }
        }
    }

    fn merged(mut self, one: Nt, other: Nt) -> Self {
        // The older label has more that is remembered under it.
        self.rename(|nt| if nt == one.max(other) { one.min(other) } else { nt });
        self
    }

    fn inlined(mut self, id: RuleId) -> Self {
        let Rule { head, body } = self.list.remove(id.index());
        for rule in self.list.iter_mut().filter(|rule| rule.body.contains(&Sym::Nt(head))) {
            let expanded = rule.body.iter().flat_map(|sym| match *sym == Sym::Nt(head) {
                true => &body[..],
                false => std::slice::from_ref(sym),
            });
            rule.body = expanded.copied().collect::<Body>();
        }
        self
    }

    fn renumbered(mut self) -> Self {
        let mut live = vec![false; self.labels.len()];
        live[self.start.index()] = true;
        self.list.iter().for_each(|rule| live[rule.head.index()] = true);
        let mut labels = Vec::new();
        let mut number = |(&live, &label): (&bool, &u64)| {
            let nt = Nt(labels.len() as u32);
            labels.extend(live.then_some(label));
            nt
        };
        let numbers: Vec<Nt> = live.iter().zip(&self.labels).map(&mut number).collect();
        self.rename(|nt| numbers[nt.index()]);
        Self { labels, ..self }
    }
}

impl Model {
    /// The nonterminals that `top` derives through unit rules, itself included.
    pub fn below(&self, top: Nt) -> Vec<Nt> {
        let mut reached = vec![top];
        let mut next = 0;
        while let Some(&nt) = reached.get(next) {
            next += 1;
            for child in self.rules_of(nt).iter().filter_map(|&id| self.rule(id).unit()) {
                if !reached.contains(&child) {
                    reached.push(child);
                }
            }
        }
        reached
    }

    /// Two nonterminals that can be one.
    fn same_nonterminals(&self) -> Option<(Nt, Nt)> {
        self.all().find_map(|(_, rule)| {
            let child = rule.unit()?;
            let only_rule = self.rules_of(rule.head).len() == 1;
            let only_use = self.uses(child).len() == 1 && child != self.start() && !self.is_core(child, rule.head);
            (only_rule || only_use || self.below(child).contains(&rule.head)).then_some((rule.head, child))
        })
    }

    /// Whether `child` is all that the option or list `head` is made of. It is then worth a nonterminal of its own.
    fn is_core(&self, child: Nt, head: Nt) -> bool {
        let bodies = || self.rules_of(child).iter().map(|&id| &self.rule(id).body);
        let repeats_head = bodies().any(|body| body.starts_with(&[Sym::Nt(head)]) || body.ends_with(&[Sym::Nt(head)]));
        bodies().len() > 1 && !repeats_head && self.core_rules(head).is_some_and(|core| core.count() == 1)
    }

    fn inlinable(&self) -> Option<RuleId> {
        self.rules.nonterminals().filter(|&nt| nt != self.start()).find_map(|nt| match *self.rules_of(nt) {
            [only] if self.uses(nt).len() == 1 || self.rule(only).body.len() < 2 => Some(only),
            _ => None,
        })
    }
}
