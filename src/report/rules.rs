//! The grammar's section: a diagram and the evidence for each nonterminal.

use super::diagram::{anchor, draw};
use super::html::{Characters, Text, list, note, words};
use crate::grammar::{Context, Evidence, Grammar};

/// A browser is slow to open a page with more.
const MOST_NONTERMINALS: usize = 500;
/// In bytes of SVG. A diagram with so many hundreds of boxes shows nothing to anyone.
const LARGEST_DIAGRAM: usize = 200_000;

pub(super) fn cards(grammar: &Grammar<char>) -> String {
    let ebnf = grammar.ebnf();
    let card = |id, picture: String| {
        let evidence = grammar.evidence(id).map(evidence).unwrap_or_default();
        let name = Text(&ebnf.names[id.index()]);
        format!("<article id=\"{}\"><h3>{name}</h3>{picture}{evidence}</article>\n", anchor(id))
    };
    let mut is_defined = vec![false; ebnf.names.len()];
    ebnf.definitions.iter().for_each(|(id, _)| is_defined[id.index()] = true);
    let defined = ebnf.definitions.iter().map(|(id, expression)| match draw(expression, &ebnf.names) {
        svg if svg.len() <= LARGEST_DIAGRAM => card(*id, format!("<figure>{svg}</figure>")),
        _ => card(*id, note("Not drawn, because it is too large. See the grammar as text, below.")),
    });
    let helpers = grammar.nonterminals().filter(|id| !is_defined[id.index()] && grammar.evidence(*id).is_some());
    let mut cards = defined.chain(helpers.map(|id| card(id, note("Drawn in the places where it is used."))));
    let shown: String = cards.by_ref().take(MOST_NONTERMINALS).collect();
    let cut = cards.next().map(|_| note(format!("Only the first {MOST_NONTERMINALS} nonterminals are shown.")));
    format!(
        "<div class=\"cards\">{shown}</div>{}<details><summary>The whole grammar as text</summary><pre>{}</pre></details>",
        cut.unwrap_or_default(),
        html_escape::encode_text(&grammar.to_string())
    )
}

fn evidence(Evidence { contexts, strings }: &Evidence<char>) -> String {
    format!(
        "<details><summary>Evidence</summary><p class=\"note\">The oracle accepted each of these strings</p>{}\
         <p class=\"note\">in each of these contexts</p>{}</details>",
        words(strings),
        list("words", contexts.iter().map(context))
    )
}

/// What stands next to the hole matters most, so a long context loses its ends.
fn context(Context { left, right }: &Context<char>) -> String {
    const NEAR: usize = 60;
    let dots = |side: &[char]| if side.len() > NEAR { "<i>…</i>" } else { "" };
    let (before, after) = (&left[left.len().saturating_sub(NEAR)..], &right[..right.len().min(NEAR)]);
    format!("<code>{}{}<mark>□</mark>{}{}</code>", dots(left), Characters(before), Characters(after), dots(right))
}
