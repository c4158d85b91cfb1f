use std::collections::BTreeSet;

use cfglearn::Grammar;
use cfglearn::evaluate::languages;
use cfglearn::grammar::Item;

use crate::language;

fn all_strings(alphabet: &str, max_length: usize) -> Vec<String> {
    let longer = |level: &Vec<String>| {
        Some(level.iter().flat_map(|word| alphabet.chars().map(move |letter| format!("{word}{letter}"))).collect())
    };
    std::iter::successors(Some(vec![String::new()]), longer).take(max_length + 1).flatten().collect()
}

fn assert_defined_by(name: &str, alphabet: &str, max_length: usize, is_word: impl Fn(&str) -> bool) {
    let derived: BTreeSet<_> = language(name).grammar().words_up_to(max_length).map(String::from_iter).collect();
    let defined: BTreeSet<_> = all_strings(alphabet, max_length).into_iter().filter(|word| is_word(word)).collect();
    assert_eq!(derived.symmetric_difference(&defined).next(), None, "{name}");
}

/// Takes the longest prefix on these letters.
fn run<'a>(rest: &mut &'a str, letters: &str) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|letter| !letters.contains(letter)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

/// Splits a word into runs on each set of letters in turn.
fn runs<'a, const N: usize>(mut word: &'a str, letters: [&str; N]) -> Option<[&'a str; N]> {
    Some(letters.map(|letters| run(&mut word, letters))).filter(|_| word.is_empty())
}

fn is_in_l(word: &str) -> bool {
    if let Some([left, "$", right]) = runs(word, ["ab#", "$", "ab"]) {
        return left.chars().filter(|&letter| letter != '#').eq(right.chars().rev());
    }
    let Some([w, _, c, d, e, _]) = runs(word, ["ab", "ab#", "c", "d", "e", "ab"]) else { return false };
    let (a, b) = (w.matches('a').count(), w.matches('b').count());
    (a >= b && c.len() == d.len()) || (a <= b && d.len() == e.len())
}

fn is_in_l4_or_l5(word: &str) -> bool {
    let Some((body, end)) = word.split_once('%') else { return false };
    let in_l4 = matches!(runs(body, ["ab#", "$", "ab", "c"]), Some([_, "$", _, _]));
    // With no d and no e, the c are the last run.
    let in_l5 = runs(body, ["ab#", "c"]).is_some_and(|[_, k]| !k.is_empty())
        || runs(body, ["ab#", "c", "d", "e", "ab", "c"])
            .is_some_and(|[_, c, d, e, _, k]| c.len() == d.len() && e.len() != k.len());
    runs(end, ["f"]).is_some() && (in_l4 || in_l5)
}

#[test]
fn the_grammars_of_kanazawa_and_yoshinaka_derive_their_languages() {
    assert_defined_by("prop2i", "abcd", 8, |word| match runs(word, ["a", "cd", "b"]) {
        Some([a, "c", b]) => b.len() == 2 * a.len(),
        Some([a, "d", b]) => (b.len()..=2 * b.len()).contains(&a.len()),
        _ => false,
    });
    assert_defined_by("ambn_unequal", "ab", 10, |word| runs(word, ["a", "b"]).is_some_and(|[a, b]| a.len() != b.len()));
    assert_defined_by("lemma8", "abcde#$", 6, is_in_l);
    assert_defined_by("lemma12", "abcdef#$%", 5, |word| is_in_l(word) || is_in_l4_or_l5(word));
}

#[test]
fn the_small_languages_have_the_known_number_of_words() {
    let counts = [("dyck", 14), ("two_brackets", 224), ("equal_ab", 70), ("palindromes", 16), ("astar_bstar", 9)];
    for (name, count) in counts {
        assert_eq!(language(name).grammar().words_up_to(8).filter(|word| word.len() == 8).count(), count, "{name}");
    }
}

#[test]
fn every_language_is_found_by_its_name() {
    for language in languages::formal().into_iter().chain([languages::random(7)]) {
        assert_eq!(languages::by_name(language.name()), Some(language));
    }
    assert!(["", "random", "random-1", "Dyck"].iter().all(|name| languages::by_name(name).is_none()));
}

#[test]
fn the_token_languages_accept_and_reject_what_they_should() {
    let cases = [
        (languages::json(), "{ string : [ number , { } ] }", "[ number , ]"),
        (languages::arithmetic(), "( name < name ) == - - number ^ name * name", "name < name < name"),
        (languages::statements(), "if true then if name < number then { } else print name ;", "print true ;"),
    ];
    for (language, good, bad) in cases {
        let accepts = |text: &str| language.grammar().accepts(&text.split(' ').map(String::from).collect::<Vec<_>>());
        assert!(accepts(good) && !accepts(bad), "{}", language.name());
    }
}

#[test]
fn random_grammars_are_useful_and_infinite_and_span_their_sizes() {
    let grammars: Vec<Grammar<char>> = (0..200).map(|seed| languages::random(seed).grammar().clone()).collect();
    for grammar in &grammars {
        assert_eq!(&grammar.trimmed(), grammar);
        assert!(grammar.words().nth(30).is_some());
    }
    let terminals = |grammar: &Grammar<char>| {
        let items = grammar.rules().flat_map(|(_, body)| body);
        items.filter(|item| matches!(item, Item::Terminal(_))).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(grammars.iter().map(terminals).collect::<BTreeSet<_>>(), (10..=30).collect());
    assert_eq!(
        grammars.iter().map(|grammar| grammar.nonterminals().len()).collect::<BTreeSet<_>>(),
        (5..=15).collect()
    );
    assert_eq!(&grammars[3], languages::random(3).grammar());
}
