//! The part of each value that anything reads, found in one pass from the outputs back.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Value};

use super::Region;
use super::part::{Part, Whole};

#[derive(Clone)]
enum Demand {
    Nothing,
    Part(Region),
    All,
}

/// The computed values of which only a part is read, each with that part.
pub(crate) fn demands(graph: &Graph, is_constant: impl Fn(Value) -> bool) -> Vec<(Value, Region)> {
    let mut demands = vec![Demand::Nothing; graph.value_count()];
    graph.outputs.iter().for_each(|output| demands[output.index()] = Demand::All);
    let mut found = Vec::new();
    for node in graph.nodes().iter().rev() {
        let part = if node.op.kind().category() == Category::Control {
            None
        } else {
            let shape = &graph.ty(node.result()).shape;
            match &demands[node.result().index()] {
                Demand::Nothing => continue,
                _ if is_constant(node.result()) => continue,
                Demand::Part(region) if !region.is_whole(shape) => {
                    found.push((node.result(), region.clone()));
                    part(graph, node, region)
                }
                // Broadcasting reads no less than all.
                _ if node.op.kind().category() == Category::Elementwise => None,
                _ => part(graph, node, &Region::whole(shape)),
            }
        };
        for (position, &operand) in node.operands.iter().enumerate() {
            let demand = &mut demands[operand.index()];
            match (&*demand, part.as_ref().map(|part| &part.reads[position])) {
                (Demand::All, _) | (_, Some(None)) => {}
                (_, Some(Some(read))) if read.is_whole(&graph.ty(operand).shape) => *demand = Demand::All,
                (Demand::Nothing, Some(Some(read))) => *demand = Demand::Part(read.clone()),
                (Demand::Part(known), Some(Some(read))) => *demand = Demand::Part(known.union(read)),
                (_, None) => *demand = Demand::All,
            }
        }
    }
    found
}

fn part(graph: &Graph, node: &Node, region: &Region) -> Option<Part> {
    let operands = node.operands.iter().map(|&operand| graph.ty(operand)).collect();
    let weights = node.operands.get(1).and_then(|&weights| graph.constant(weights));
    Whole { op: &node.op, operands, weights, result: graph.ty(node.result()) }.part(region, None)
}
