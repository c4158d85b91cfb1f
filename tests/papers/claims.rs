//! What the papers say of their own algorithms.

use cfglearn::grammar::{Context, Item};
use cfglearn::lattice::{Concept, RelativizedLattice};
use cfglearn::learner::papers::{Clark, Leiss};
use cfglearn::{Grammar, Learner, Limits, Teacher};

use crate::model::{Kind, Manner};
use crate::{CLARK, KINDS, LEISS, language, target, teach, word, words};

#[test]
fn example_1_clark_reaches_a_star_and_leiss_the_language() {
    let mut oracle = |word: &[char]| word.len() <= 1;
    let (mut clark, mut leiss) = (Clark::new(['a']), Leiss::new(['a']));
    for (learner, expected) in
        [(&mut clark as &mut dyn Learner<_>, &["", "a", "aa", "aaa"][..]), (&mut leiss, &["", "a"])]
    {
        assert!(teach(learner, &mut oracle, &[]).unwrap());
        assert!(!teach(learner, &mut oracle, &words(&["", "a", "", "a", "a", ""])).unwrap());
        assert_eq!(language(learner.hypothesis(), 3), expected);
    }
}

#[test]
fn clark_overshoots_where_leiss_is_right() {
    for name in ["astar_bstar", "aplus_bplus"] {
        let target = target(name);
        let [clark, leiss] = [CLARK, LEISS].map(|kind| {
            let mut learner = kind.learner("ab");
            teach(&mut *learner, &mut target.parser(), &target.words().take(20).collect::<Vec<_>>()).unwrap();
            language(learner.hypothesis(), 8)
        });
        assert_eq!(leiss, language(&target, 8));
        assert!(leiss.iter().all(|word| clark.contains(word)) && clark.len() > leiss.len(), "{name}");
    }
}

#[test]
fn appendix_2_step_by_step() {
    let dyck = target("dyck");
    let (mut oracle, mut leiss) = (dyck.parser(), Leiss::new(['a', 'b']));
    let mut step = |examples: &[&str]| {
        let changed = teach(&mut leiss, &mut oracle, &words(examples)).unwrap();
        let step = leiss.last_step();
        ((step.strings, step.contexts, step.almost_total, step.grew, changed), language(leiss.hypothesis(), 12))
    };
    let only_empty_word = vec![String::new()];
    assert_eq!(step(&[]), ((3, 1, None, false, true), only_empty_word.clone()));
    assert_eq!(step(&["ab"]), ((4, 6, Some(true), true, false), only_empty_word.clone()));
    assert_eq!(step(&["aabb"]), ((9, 6, Some(false), false, false), only_empty_word));
    assert_eq!(step(&["abab"]), ((13, 6, Some(true), false, true), language(&dyck, 12)));

    let grammar = leiss.hypothesis();
    let start = grammar.evidence(grammar.start()).unwrap();
    let contexts = [("", ""), ("", "ab"), ("a", "b"), ("ab", "")].map(context);
    assert_eq!((&start.contexts[..], &start.strings), (&contexts[..], &words(&["", "ab", "aabb", "abab"])));
    assert!(grammar.simplified().rule_count() <= 6, "{}", grammar.simplified());
}

fn context((left, right): (&str, &str)) -> Context<char> {
    Context { left: word(left), right: word(right) }
}

#[test]
fn appendix_2_has_the_printed_products_and_rules() {
    let mut lattice = RelativizedLattice::new(target("dyck").parser());
    lattice.add_example(&word("ab")).unwrap();
    lattice.add_strings(words(&["aa", "bb", "aab", "abb", "aabb"])).unwrap();
    let generators = [("", "b"), ("a", ""), ("a", "b"), ("", "")];
    let indices = generators.map(|pair| lattice.context_index(&context(pair)).unwrap());
    let named = |lattice: &RelativizedLattice<_, _>| -> [Concept; 4] {
        indices.map(|index| lattice.concept_of_contexts(&[index].into_iter().collect()))
    };

    let [a, b, e, s] = named(&lattice);
    assert_eq!(e, s, "the paper's D");
    let pair = lattice.offending_pair(&lattice.concepts().unwrap()).unwrap().unwrap();
    assert_eq!((pair.left, pair.right, pair.product.iter().collect()), (b, a, vec![indices[2]]));

    lattice.add_strings(words(&["ba", "aba", "bab", "abab"])).unwrap();
    assert_eq!(lattice.offending_pair(&lattice.concepts().unwrap()).unwrap(), None);
    let concepts: Vec<_> = "ABES".chars().zip(named(&lattice)).collect();
    let mut rules = Vec::new();
    for (head_name, head) in &concepts {
        for (left_name, left) in &concepts {
            for (right_name, right) in &concepts {
                if head.contexts().is_subset(&lattice.compose(left, right).unwrap()) {
                    rules.push(format!("{head_name}→{left_name}{right_name}"));
                }
            }
        }
    }
    assert_eq!(rules.join(" "), "A→AE A→AS A→SA B→BS B→EB B→SB E→AB E→BA E→EE E→ES E→SE E→SS S→AB S→SS");

    let mut model = LEISS.model("ab", Manner::Exhaustive);
    teach(&mut model, &mut target("dyck").parser(), &words(&["ab", "aabb", "abab"])).unwrap();
    // The model has one more rule, from a start symbol of its own.
    assert_eq!((model.hypothesis().rule_count() - 1, model.hypothesis().trimmed().rule_count() - 1), (63, 18));
}

#[test]
fn leiss_shows_the_lattice_that_its_hypothesis_was_built_on() {
    let (mut oracle, mut leiss) = (target("dyck").parser(), Leiss::new(['a', 'b']));
    let sizes = [&[][..], &["ab"], &["aabb"], &["abab"]].map(|examples| {
        teach(&mut leiss, &mut oracle, &words(examples)).unwrap();
        let (lattice, concepts) = leiss.lattice().unwrap();
        (lattice.strings().len(), lattice.contexts().len(), concepts.len())
    });
    assert_eq!(sizes, [(3, 1, 2), (4, 1, 2), (4, 1, 2), (13, 6, 6)]);
}

#[test]
fn a_bounded_leiss_needs_closed_products_and_not_bounded_ones() {
    let mut leiss = Leiss::new(['a', 'b']).bounded(1).unwrap();
    teach(&mut leiss, &mut target("aaa_aba").parser(), &words(&["aaa", "aba", "aaa", "aba"])).unwrap();
    assert_eq!(language(leiss.hypothesis(), 6), ["aaa", "aba"]);
}

/// After each of the first examples, whether the hypothesis is right on words twice as long as any example.
fn verdicts(kind: Kind, target: &Grammar<char>, count: usize) -> Vec<bool> {
    let (mut learner, mut oracle) = (kind.learner("ab"), target.parser());
    let mut teacher = Teacher::new(&mut oracle, Limits::default());
    let length = 2 * target.words().nth(count).unwrap().len();
    let verdict = |example| {
        learner.learn(&[example], &mut teacher).unwrap();
        learner.hypothesis().words_up_to(length).eq(target.words_up_to(length))
    };
    target.words().take(count).map(verdict).collect()
}

/// A finite run cannot show that a learner never settles. This shows that one still errs long after the other is right.
fn separates(name: &str, settles: Kind, fails: Kind, count: usize) {
    let target = target(name);
    assert!(!verdicts(settles, &target, count)[count / 2..].contains(&false));
    assert!(verdicts(fails, &target, count)[count * 3 / 4..].contains(&false));
}

#[test]
fn proposition_2_i_suits_the_primal_learner_only() {
    // The grammar is linear, so r = 1 would do for the primal learner too. It then needs 24 examples instead of 10.
    separates("prop2i", Kind::Primal { r: 2, k: 1 }, Kind::Dual { r: 1, k: 1 }, 24);
}

#[test]
fn proposition_2_ii_suits_the_dual_learner_only() {
    separates("ambn_unequal", Kind::Dual { r: 1, k: 1 }, Kind::Primal { r: 1, k: 1 }, 24);
}

#[test]
fn every_learner_finds_dyck_with_no_more_queries_than_its_model() {
    let dyck = target("dyck");
    let examples: Vec<_> = dyck.words().take(9).collect();
    for kind in KINDS {
        let [own, model] = [kind.learner("ab"), Box::new(kind.model("ab", Manner::ShortCircuit))].map(|mut learner| {
            let mut oracle = dyck.parser();
            let mut teacher = Teacher::new(&mut oracle, Limits::default());
            learner.learn(&examples, &mut teacher).unwrap();
            assert_eq!(language(learner.hypothesis(), 14), language(&dyck, 14), "{}", learner.name());
            teacher.queries()
        });
        assert!(own <= model, "{kind:?}: {own} against {model}");
    }
}

/// The lattice of Appendix 2 after three examples, and its concepts A, B, E and S.
fn appendix_2() -> (RelativizedLattice<char, cfglearn::grammar::Parser<char>>, [Concept; 4]) {
    let mut lattice = RelativizedLattice::new(target("dyck").parser());
    lattice.add_example(&word("ab")).unwrap();
    lattice.add_strings(words(&["aa", "bb", "ba", "aab", "abb", "aba", "bab", "aabb", "abab"])).unwrap();
    let concept = |pair| lattice.concept_of_contexts(&lattice.context_index(&context(pair)).into_iter().collect());
    let concepts = [("", "b"), ("a", ""), ("a", "b"), ("", "")].map(concept);
    (lattice, concepts)
}

#[test]
fn the_lattice_gives_the_grammar_that_appendix_2_prints() {
    let (mut lattice, concepts) = appendix_2();
    let whole = lattice.grammar().unwrap();
    let grammar = whole.trimmed();
    let name = |id| {
        let place = concepts.iter().position(|concept| grammar.evidence(id) == Some(&lattice.spell(concept)));
        ['A', 'B', 'E', 'S'][place.unwrap()]
    };
    let symbol = |item: &Item<char>| match item {
        Item::Nonterminal(id) => name(*id),
        Item::Terminal(letter) => *letter,
        Item::Class(_) | Item::Token(_) => '?',
    };
    let rule = |(head, body): (_, &[_])| format!("{}→{}", name(head), String::from_iter(body.iter().map(symbol)));
    let mut rules: Vec<_> = grammar.rules().map(rule).collect();
    rules.sort();
    let printed = "A→AE A→AS A→SA A→a B→BS B→EB B→SB B→b E→ E→AB E→BA E→EE E→ES E→SE E→SS S→ S→AB S→SS";
    assert_eq!((rules.join(" ").as_str(), name(grammar.start()), whole.rule_count()), (printed, 'S', 63));
    assert_eq!(lattice.show(&concepts[0]), r#"⟨{"a", "aab", "aba"}, {("", "b")}⟩"#);
}

#[test]
fn remark_1_has_a_unit_and_a_star() {
    let (mut lattice, [a, b, e, s]) = appendix_2();
    assert_eq!(lattice.unit().unwrap(), s);
    let stars = [&a, &b, &e, &s, &lattice.bottom()].map(|concept| lattice.star(concept).unwrap());
    assert_eq!(stars, [lattice.top(), lattice.top(), e, s.clone(), s]);
}

#[test]
fn an_empty_lattice_gives_the_first_grammar() {
    assert_eq!(language(&RelativizedLattice::new(target("dyck").parser()).grammar().unwrap(), 4), [""]);
}
