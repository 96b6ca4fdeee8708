//! Turns the refusals of rules into diagnostics.

use std::collections::HashMap;

use tosaka_ir::op::Category;
use tosaka_ir::{Diagnostic, Location, Node, Op, OpKind};

use super::block::Block;

/// The errors that rules have found, each under the name of the op whose result was being quantized.
pub(super) fn refusals(block: &Block) -> Vec<Diagnostic> {
    let (graph, refusals) = (block.source, &block.egraph.analysis.refusals);
    if refusals.is_empty() {
        return Vec::new();
    }
    let last_at: HashMap<Location, &Node> = graph.nodes().iter().map(|node| (node.location, node)).collect();
    let name = |location: &Location| {
        let mut node = *last_at.get(location)?;
        while matches!(node.op, Op::Quantize(_) | Op::Clamp(_))
            && let Some(producer) = graph
                .producer(node.operands[0])
                .filter(|producer| producer.op.kind().category() != Category::Conversion)
        {
            node = producer;
        }
        Some(node.op.kind())
    };
    let error = |(location, why): (&Location, &String)| {
        Diagnostic::error(*location, format!("{}: {why}", name(location).unwrap_or(OpKind::Quantize).name()))
    };
    refusals.iter().map(error).collect()
}
