//! The network as the log shows it.

use std::collections::BTreeMap;
use std::fmt;

use super::engine::Engine;
use super::network::{Edge, Label};
use crate::learner::Token;

impl Engine {
    pub(super) fn show(&self, word: &[Token]) -> String {
        Token::spell(word, &self.hints.names).join(" ")
    }

    /// An edge, with the prefixes of its ends.
    pub(super) fn describe(&self, edge: Edge) -> String {
        let [from, to] =
            [edge.from, edge.to].map(|state| format!("{}[{}]", state.0, self.show(self.network.prefix(state))));
        format!("<{}> {from} {} -> {to}", self.network[edge.from].module.0, self.show_label(edge.label))
    }

    fn show_label(&self, label: Label) -> String {
        match label {
            Label::Call(module) => format!("<{}>", module.0),
            _ => self.show(self.network.text(&label)),
        }
    }
}

/// Each module with its first kernel in its first context, and then a line for each state.
impl fmt::Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let network = &self.network;
        for module in network.modules().filter(|&module| network.is_used(module)) {
            let own = &network[module];
            let [left, kernel, right] = [&own.contexts[0].left, &network.kernels(module)[0], &own.contexts[0].right]
                .map(|word| self.show(word));
            writeln!(
                out,
                "<{}> of <{}>, {} callers: {left} [[{kernel}]] {right}",
                module.0,
                self.base(module).0,
                own.callers.len()
            )?;
            for context in &own.contexts[1..] {
                writeln!(out, "  also {} [[]] {}", self.show(&context.left), self.show(&context.right))?;
            }
            for &state in own.states.iter().filter(|&&state| !network[state].outgoing.is_empty()) {
                let mut bundles = BTreeMap::<_, Vec<_>>::new();
                for edge in &network[state].outgoing {
                    bundles.entry(edge.to).or_default().push(self.show_label(edge.label));
                }
                write!(out, "  {}:", state.0)?;
                for (to, labels) in bundles {
                    write!(
                        out,
                        "  {}→{}",
                        labels.join(" "),
                        if to == own.exit { "$".into() } else { to.0.to_string() }
                    )?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }
}
