//! The graph before and after rewriting.

mod drawing;
mod grid;
mod shapes;

use std::collections::VecDeque;

use tosaka_ir::{Graph, Op, Program};

use super::html::{Element, element, note};
use super::table::omission;
use super::words::counted;
use super::{MOST_ITEMS, Subject, places};
use crate::optimize::short_name;

const BEFORE: &str = "The graph before rewriting is the model as integer or float TOSA 1.0: calls are inlined, TFLite's \
    operators are legalized and arithmetic on quantized types has its rescales. So one op of the file may be many \
    here, each marked with its place, and those steps are not among the rules below. Constants are listed in the ops \
    that use them.";

const KEYS: [(&str, &str); 6] = [
    ("contraction", "sums of products"),
    ("reduction", "pools and reductions"),
    ("elementwise", "elementwise"),
    ("layout", "layout and indexing"),
    ("control", "control flow and state"),
    ("port", "inputs and outputs"),
];

pub fn section(subject: &Subject) -> Vec<Element> {
    let keys = KEYS.map(|(class, text)| element("span").class(format!("key {class}")).text(text));
    let panes =
        [("before", "Before rewriting", &subject.before.ir), ("after", "After rewriting", &subject.after.ir)];
    let panes = panes.map(|(id, title, program)| pane(subject, id, title, program));
    vec![
        element("div").class("legend").children(keys),
        element("div").class("panes").children(panes),
        note(BEFORE),
    ]
}

/// Those in regions too, but no constants.
pub fn count_ops(graph: &Graph) -> usize {
    let ops = graph.nodes().iter().filter(|node| !matches!(node.op, Op::Const(_)));
    ops.map(|node| 1 + node.regions.iter().map(count_ops).sum::<usize>()).sum()
}

/// The function's graph, and under it that of each region.
fn pane(subject: &Subject, id: &str, title: &str, program: &Program) -> Element {
    let mut content =
        element("div").with("id", id).class("scroll graph").with("tabindex", 0).with("aria-label", title);
    let mut pending = VecDeque::from([(None, &program.graph)]);
    let (mut items_left, mut drawn_ops, mut has_stubs) = (MOST_ITEMS, 0, false);
    while let Some((heading, graph)) = pending.pop_front().filter(|_| items_left > 0) {
        let ports = heading.is_none().then_some(program);
        let shapes = shapes::of(subject, graph, ports, items_left);
        for node in shapes.iter().filter_map(|shape| shape.node) {
            let place = (subject.locate)(node.location)
                .map_or(String::new(), |at| format!(" at {}", places::brief(&at)));
            for (region, name) in node.regions.iter().zip(shapes::region_names(node)) {
                pending.push_back((
                    Some(format!("{name} of the {}{place}", short_name(node.op.kind()))),
                    region,
                ));
            }
            drawn_ops += 1;
        }
        items_left -= shapes.len();
        let grid = grid::of(&shapes.iter().map(|shape| &shape.sources[..]).collect::<Vec<_>>());
        has_stubs |= grid.has_stubs;
        content = content
            .children(heading.map(|heading| element("h4").text(heading)))
            .child(drawing::of(&shapes, &grid));
    }
    let ops = count_ops(&program.graph);
    let stubs = "Where too many edges would run side by side, only their ends are drawn, as dots. Select an op to see its own.";
    element("div")
        .child(element("h3").text(format!("{title}: {}", counted(ops, "op"))))
        .child(content)
        .children(omission(drawn_ops, ops, "ops", "the first"))
        .children(has_stubs.then(|| note(stubs)))
}
