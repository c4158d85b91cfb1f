//! Parse trees as JSON.

use std::fmt::Write;

use cfglearn::grammar::Tree;
use serde_json::Value;

/// Nested objects on one line, with offsets in bytes. It uses no recursion, since a tree may have any depth.
pub fn to_json(tree: &Tree<char>, word: &[char], input: Option<&str>, bytes: bool) -> String {
    let mut offsets = vec![0];
    offsets.extend(word.iter().scan(0, |offset, character| {
        *offset += if bytes { 1 } else { character.len_utf8() };
        Some(*offset)
    }));
    let (mut json, mut open, mut names) = (String::new(), 0, Vec::new());
    for node in tree.nodes() {
        if node.depth() < open {
            json.extend(std::iter::repeat_n("]}", open - node.depth()).chain([","]));
        }
        json.push('{');
        if let Some(input) = input.filter(|_| open == 0) {
            let _ = write!(json, "\"input\":{},", Value::from(input));
        }
        let index = node.nonterminal().index();
        names.resize(names.len().max(index + 1), None);
        let name = names[index].get_or_insert_with(|| Value::from(node.name()).to_string());
        let (start, end) = (offsets[node.span().start], offsets[node.span().end]);
        let _ = write!(json, "\"rule\":{name},\"start\":{start},\"end\":{end},\"children\":[");
        open = node.depth() + 1;
    }
    json.extend(std::iter::repeat_n("]}", open));
    json
}
