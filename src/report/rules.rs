//! The grammar's sections: a card for each nonterminal, and the lexer.

use std::collections::BTreeSet;

use super::diagram::{anchor, draw};
use super::html::{Characters, Count, Text, Word, list, note, words};
use crate::grammar::ebnf::Ebnf;
use crate::grammar::neighbours::Distinction;
use crate::grammar::{Context, Evidence, Grammar, NonterminalId};

/// A browser is slow to open a page with more.
const MOST_NONTERMINALS: usize = 500;
/// In bytes of SVG. A diagram with so many hundreds of boxes shows nothing to anyone.
const LARGEST_DIAGRAM: usize = 200_000;
/// With more cards than this, an index of their names comes first.
const MOST_WITHOUT_INDEX: usize = 12;

pub(super) fn cards(grammar: &Grammar<char>) -> String {
    let Ebnf { names, definitions } = grammar.ebnf();
    let defined = BTreeSet::from_iter(definitions.iter().map(|(id, _)| *id));
    let written_out = grammar.named().filter(|id| !defined.contains(id) && grammar.evidence(*id).is_some());
    let mut all = definitions.iter().map(|(id, formula)| (*id, Some(formula))).chain(written_out.map(|id| (id, None)));
    let shown = Vec::from_iter(all.by_ref().take(MOST_NONTERMINALS));
    let cut = all.next().map(|_| note(format!("Only the first {MOST_NONTERMINALS} nonterminals are shown.")));

    let mut users = vec![BTreeSet::new(); names.len()];
    for (id, formula) in &shown {
        for used in formula.iter().flat_map(|formula| formula.mentions()) {
            users[used].insert(*id);
        }
    }
    let link = |id: &NonterminalId| format!("<a href=\"#{}\">{}</a>", anchor(*id), Text(&names[id.index()]));
    let ids = Vec::from_iter(shown.iter().map(|(id, _)| *id));
    let card = |(&(id, formula), witness): (&(NonterminalId, Option<_>), Option<Distinction<char>>)| {
        let picture = match formula.map(|formula| draw(formula, &names)) {
            Some(svg) if svg.len() <= LARGEST_DIAGRAM => format!("<figure>{svg}</figure>"),
            Some(_) => note("Not drawn, because it is too large. See the grammar as text, below."),
            None => note("Drawn in the places where it is used."),
        };
        let users = &users[id.index()];
        let facts = [
            grammar.example(id).map(|example| format!("<p class=\"example\">{}</p>", Word(example))),
            (!users.is_empty()).then(|| list("links uses", users.iter().map(link))),
            witness.map(|Distinction { neighbour, witness, is_own }| {
                let verdict = if is_own { "which lacks" } else { "which alone has" };
                format!("<p class=\"note neighbour\">Like {}, {verdict} {}</p>", link(&neighbour), Word(&witness))
            }),
            grammar.evidence(id).map(evidence),
        ];
        let (name, count) = (Text(&names[id.index()]), grammar.counts(id).map(frequency).unwrap_or_default());
        let facts = String::from_iter(facts.into_iter().flatten());
        format!("<article id=\"{}\">{count}<h3>{name}</h3>{picture}{facts}</article>\n", anchor(id))
    };
    let index = (shown.len() > MOST_WITHOUT_INDEX).then(|| {
        let mut ids = Vec::from_iter(shown.iter().map(|(id, _)| id));
        ids.sort_by_key(|id| &names[id.index()]);
        let links = String::from_iter(ids.into_iter().map(|id| format!("<li>{}</li>", link(id))));
        format!("<details open=\"open\"><summary>Index</summary><ul class=\"links\">{links}</ul></details>")
    });
    format!(
        "{}<div class=\"cards\">{}</div>{}<details><summary>The whole grammar as text</summary><pre>{}</pre></details>",
        index.unwrap_or_default(),
        String::from_iter(shown.iter().zip(distinctions(grammar, &ids)).map(card)),
        cut.unwrap_or_default(),
        html_escape::encode_text(&grammar.to_string())
    )
}

/// With a lexer the witnesses are found among tokens, and each class is shown by its name.
fn distinctions(grammar: &Grammar<char>, rules: &[NonterminalId]) -> Vec<Option<Distinction<char>>> {
    let Some((tokens, lexer)) = grammar.over_tokens().zip(grammar.lexer()) else { return grammar.distinctions(rules) };
    let spelled = |Distinction { neighbour, witness, is_own }: Distinction<_>| {
        let names = Vec::from_iter(witness.into_iter().map(|token| lexer.name(token)));
        Distinction { neighbour, witness: names.join(" ").chars().collect(), is_own }
    };
    tokens.distinctions(rules).into_iter().map(|found| found.map(spelled)).collect()
}

/// The lexer as it is printed, if there is one.
pub(super) fn tokens(grammar: &Grammar<char>) -> String {
    grammar.printed_lexer().map(|text| format!("<pre>{}</pre>", html_escape::encode_text(&text))).unwrap_or_default()
}

fn frequency(counts: &[u64]) -> String {
    let text = match counts.iter().copied().fold(0, u64::saturating_add) {
        0 => "not in the corpus".to_owned(),
        1 => "once in the corpus".to_owned(),
        count => format!("{} times in the corpus", Count(count)),
    };
    format!("<span class=\"note count\">{text}</span>")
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
