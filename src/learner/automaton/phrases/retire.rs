//! Retiring a context that refuses a member only because of what is far around it, as a function may refuse `...`.
//!
//! What a phrase's contexts refuse, the phrase cannot learn. The places that allow the member at any depth would have to
//! learn every construct again around it.

use std::collections::BTreeSet;

use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::filter;
use crate::learner::automaton::engine::{Engine, Oracle};
use crate::learner::automaton::fits::hold;
use crate::learner::automaton::network::{Label, ModuleId, Word};

/// So many places within a module show whether something is allowed or refused at any depth.
const HOLES: usize = 5;

impl Engine {
    /// The shortest members of one module that call another within brackets or from the top, as contexts of that call.
    fn holes(&self, outer: ModuleId, module: ModuleId) -> Vec<Context<Token>> {
        let (network, mut holes, mut seen) = (&self.network, Vec::new(), BTreeSet::new());
        let mut open = BTreeSet::from([(0, outer, false, Vec::new(), Vec::new())]);
        while holes.len() < HOLES
            && let Some((_, inner, is_inside, left, right)) = open.pop_first()
        {
            if is_inside && inner == module {
                holes.push(Context { left, right });
            } else if seen.insert((inner, is_inside)) {
                for edge in network.edges_of(inner).filter(|edge| network[edge.to].is_live) {
                    let Label::Call(callee) = edge.label else { continue };
                    let left = [&left, network.prefix(edge.from)].concat();
                    let right = [&network[edge.to].suffix[..], &right].concat();
                    open.insert((
                        left.len() + right.len(),
                        callee,
                        is_inside || !network.is_phrase(inner),
                        left,
                        right,
                    ));
                }
            }
        }
        holes
    }

    /// Whether one context allows a member of a module and another refuses it, also where it stands deeper.
    async fn is_inherited(
        &self,
        (module, member): (ModuleId, &[Token]),
        [allowing, refusing]: [&Context<Token>; 2],
        oracle: &Oracle<'_>,
    ) -> bool {
        let shows = async |hole: &Context<Token>| {
            oracle.rejects(refusing.wrap(&hole.wrap(member))).await
                && oracle.accepts(allowing.wrap(&hole.wrap(member))).await
                && oracle.accepts(refusing.wrap(&hole.wrap(&self.network.kernels(module)[0]))).await
        };
        2 * filter(self.holes(module, module), shows).await.len() > HOLES
    }

    /// Drops the contexts of a phrase that refuse a string at any depth, if others take it.
    pub(super) async fn retire(&mut self, phrase: ModuleId, member: &Word, oracle: &Oracle<'_>) {
        let contexts = &self.network[phrase].contexts;
        let takers = filter(contexts.clone(), async |context| oracle.accepts(context.wrap(member)).await).await;
        let Some(allowing) = takers.first().filter(|_| takers.len() < contexts.len()) else { return };
        // What the top refuses would have to be taken out of every module again.
        if let Some(top) = self.holes(ModuleId::TOP, phrase).first()
            && oracle.rejects(top.wrap(member)).await
        {
            return;
        }
        for refusing in contexts.iter().filter(|context| !takers.contains(context)) {
            if !self.is_inherited((phrase, member), [allowing, refusing], oracle).await {
                return;
            }
        }
        log::debug!("the phrase <{}> takes {} after all", phrase.0, self.show(member));
        let first = std::mem::replace(&mut self.network[phrase].contexts, takers).swap_remove(0);
        self.failures.clear();
        // The modules that were found within the phrase have its first context around theirs.
        let (network, new) = (&self.network, &self.network[phrase].contexts[0]);
        let moved = network.modules().filter(|&module| module != phrase).filter_map(|module| {
            let Context { left, right } = &network[module].contexts[0];
            let left = [&new.left, left.strip_prefix(&first.left[..])?].concat();
            Some((module, Context { left, right: [right.strip_suffix(&first.right[..])?, &new.right].concat() }))
        });
        let suits = async |(module, context): &(ModuleId, Context<Token>)| {
            hold(network.kernels(*module).iter().map(|kernel| context.wrap(kernel)), oracle).await
        };
        for (module, context) in filter(moved, suits).await {
            self.network[module].contexts[0] = context;
        }
    }
}
