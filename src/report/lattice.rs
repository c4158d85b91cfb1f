//! The Hasse diagram of a lattice.

use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation;
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, LineEndKind, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::html::{Count, Text, note, visible};
use crate::lattice::{Concept, RelativizedLattice};

/// More are too many to read, and slow to lay out.
const MOST_CONCEPTS: usize = 64;
const LISTED: usize = 3;
const LONGEST_STRING: usize = 12;
/// The size of a character and of a box, in pixels.
const CHARACTER_WIDTH: f64 = 8.0;
const BOX_HEIGHT: f64 = 44.0;

pub(super) fn draw<O>(lattice: &RelativizedLattice<char, O>, concepts: &[Concept]) -> String {
    let [count, strings, contexts] =
        [concepts.len(), lattice.strings().len(), lattice.contexts().len()].map(|count| Count(count as u64));
    let summary = format!("{count} concepts of {strings} strings and {contexts} contexts.");
    if !(1..=MOST_CONCEPTS).contains(&concepts.len()) {
        return note(format!("{summary} Only a lattice of 1 to {MOST_CONCEPTS} concepts is drawn."));
    }
    match lattice.hasse(concepts) {
        Ok((concepts, edges)) => format!(
            "{}<article><figure class=\"lattice\">{}</figure></article>",
            note(summary + " Each box has a concept's shortest strings and contexts. Upward, there are more strings."),
            svg(concepts.iter().map(|concept| label(lattice, concept)), &edges)
        ),
        Err(error) => note(format!("{summary} It is not drawn: {}.", Text(&error.to_string()))),
    }
}

fn label<O>(lattice: &RelativizedLattice<char, O>, concept: &Concept) -> [String; 2] {
    let text = |word: &[char]| visible(&String::from_iter(word), LONGEST_STRING);
    let strings = concept.strings().iter().map(|index| &lattice.strings()[index]);
    let contexts = concept.contexts().iter().map(|index| &lattice.contexts()[index]);
    [
        shortest(
            strings.map(|string| if string.is_empty() { (0, "ε".to_owned()) } else { (string.len(), text(string)) }),
        ),
        shortest(
            contexts.map(|it| (it.left.len() + it.right.len(), format!("{}□{}", text(&it.left), text(&it.right)))),
        ),
    ]
}

fn shortest(members: impl Iterator<Item = (usize, String)>) -> String {
    let mut members: Vec<_> = members.collect();
    members.sort_unstable();
    let more = (members.len() > LISTED).then(|| "…".to_owned());
    let listed: Vec<_> = members.into_iter().take(LISTED).map(|(_, text)| text).chain(more).collect();
    format!("{{{}}}", listed.join(", "))
}

fn svg(labels: impl Iterator<Item = [String; 2]>, edges: &[(usize, usize)]) -> String {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    let add = |lines: [String; 2]| {
        let columns = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0) + 2;
        let size = Point::new(columns as f64 * CHARACTER_WIDTH, BOX_HEIGHT);
        let look = StyleAttr { line_width: 1, rounded: 6, ..StyleAttr::simple() };
        graph.add_node(Element::create(ShapeKind::new_box(&lines.join("\n")), look, Orientation::LeftToRight, size))
    };
    let nodes: Vec<_> = labels.map(add).collect();
    for &(upper, lower) in edges {
        graph.add_edge(Arrow { end: LineEndKind::None, ..Arrow::default() }, nodes[upper], nodes[lower]);
    }
    let mut writer = SVGWriter::new();
    graph.do_it(false, false, false, &mut writer);
    // The writer's own opening tag is for a file, and leaves room below that grows with the labels.
    let corners = graph.iter_nodes().map(|node| graph.pos(node).bbox(true).1);
    let (width, height) = corners.fold((0.0, 0.0), |(x, y), corner| (corner.x.max(x), corner.y.max(y)));
    let file = writer.finalize();
    let content = file.split_once("</defs>").map_or("</svg>", |(_, content)| content);
    format!("<svg width=\"{width:.0}\" height=\"{height:.0}\">{content}")
}
