//! What a graph tells of the integers that it takes and gives: which are indices, and which are classes.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, OpKind, Value};

/// The size of the smallest table that the elements of `input` index, if they index any.
pub(super) fn index_count(graph: &Graph, input: Value) -> Option<usize> {
    let mut holds_input = vec![false; graph.value_count()];
    holds_input[input.index()] = true;
    let mut counts = Vec::new();
    for node in graph.nodes() {
        let Some(&first) = node.operands.iter().find(|operand| holds_input[operand.index()]) else {
            continue;
        };
        match node.op.kind() {
            OpKind::Gather | OpKind::Scatter if holds_input[node.operands[1].index()] => {
                counts.push(graph.ty(node.operands[0]).shape[1]);
            }
            _ if keeps_elements(node) => holds_input[node.result().index()] = true,
            // Converters wrap, offset and clamp indices. Narrow integers that are treated so are data for a lookup table.
            kind if kind.category() == Category::Elementwise && kind != OpKind::Rescale => {
                let is_wide =
                    |value| !graph.ty(value).element.is_float() && graph.ty(value).element.bits() > 16;
                let source = graph.ty(input).element;
                holds_input[node.result().index()] =
                    source.bits() > 16 && is_wide(first) && is_wide(node.result());
            }
            _ => {}
        }
    }
    counts.into_iter().min()
}

/// Whether `value` comes of an `argmax`.
pub(super) fn is_class(graph: &Graph, mut value: Value) -> bool {
    while let Some(node) = graph.producer(value) {
        if !keeps_elements(node) {
            return node.op.kind() == OpKind::ArgMax;
        }
        value = node.operands[0];
    }
    false
}

pub(super) fn has_loop(graph: &Graph) -> bool {
    graph.nodes().iter().any(|node| node.op.kind() == OpKind::WhileLoop || node.regions.iter().any(has_loop))
}

fn keeps_elements(node: &Node) -> bool {
    matches!(node.op.kind(), OpKind::Cast | OpKind::Identity) || node.op.kind().category() == Category::Layout
}
