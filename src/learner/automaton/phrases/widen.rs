//! Widen: let a place call a phrase where it has spelled out a member of it.

use crate::learner::Token;
use crate::learner::asker::{filter, pause};
use crate::learner::automaton::engine::{Engine, Oracle};
use crate::learner::automaton::network::{Edge, Label, ModuleId};

impl Engine {
    /// Cuts each edge that begins a phrase in a place that would take the whole phrase. Covering then calls that.
    pub(in super::super) async fn widen(&mut self, oracle: &Oracle<'_>) {
        oracle.begin("widen");
        let mut trials = Vec::new();
        for edge in self.network.edges() {
            pause().await;
            let found = self.spelled_phrases(edge).into_iter();
            let found = found.filter(|&(phrase, _)| !self.widened.contains(&(edge, phrase)));
            trials.extend(found.map(|(phrase, rest)| (edge, phrase, self.place(edge.from, &rest))));
        }
        let wider = filter(trials, async |(_, phrase, place)| self.can_call(*phrase, place, oracle).await).await;
        for (edge, phrase, _) in wider {
            log::debug!("widen {} to <{}>", self.describe(edge), phrase.0);
            self.widened.insert((edge, phrase));
            self.cut(edge);
        }
        self.cover(oracle).await;
        self.prune().await;
    }

    /// The phrases that read an edge and perhaps some of its suffix, and more than it does. Each comes with what
    /// it leaves of the suffix.
    fn spelled_phrases(&self, edge: Edge) -> Vec<(ModuleId, Vec<Token>)> {
        let (network, module) = (&self.network, self.network[edge.from].module);
        if network[module].start == edge.from || edge.label == Label::Empty {
            return Vec::new();
        }
        let (text, word) = (network.text(&edge.label), [network.text(&edge.label), &network[edge.to].suffix].concat());
        let callee = if let Label::Call(callee) = edge.label { Some(callee) } else { None };
        let callee = callee.filter(|&callee| network.is_phrase(callee));
        let is_other = |&phrase: &ModuleId| {
            network.is_phrase(phrase)
                && phrase != module
                && self.base(phrase) == phrase
                && !callee.is_some_and(|callee| network.begins_with(callee, phrase))
                && !(network.is_initial(edge.from) && network.begins_with(phrase, module))
        };
        let rest = |phrase: ModuleId| {
            let chart = self.chart(phrase, &word);
            let end = (text.len()..=chart.frontier()).rfind(|&end| chart.reaches(network[phrase].exit, end))?;
            let has_more = |callee| network.kernels(phrase).iter().any(|kernel| !self.derives(callee, kernel));
            (end > text.len() || callee.is_none_or(has_more)).then(|| (phrase, word[end..].to_vec()))
        };
        network.modules().filter(is_other).filter_map(rest).collect()
    }
}
