//! Floats that become indices. One step off is another row altogether, so they are never rounded.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Op, Value};

use crate::ptq::is_activation;

/// The floats that the indices of gathers and scatters are computed from, back to an input, a sum of products or a choice.
pub(super) fn sources_of_indices(graph: &Graph) -> Vec<Value> {
    let (mut is_source, mut sources) = (vec![false; graph.value_count()], Vec::new());
    for node in graph.nodes().iter().rev() {
        let is_end =
            matches!(node.op.kind().category(), Category::Contraction | Category::Pool | Category::Reduction);
        if node.results.iter().any(|result| is_source[result.index()]) {
            sources.extend(node.results.iter().filter(|result| is_source[result.index()]));
            node.operands.iter().filter(|_| !is_end).for_each(|operand| is_source[operand.index()] = true);
        }
        if matches!(node.op, Op::Gather | Op::Scatter) {
            is_source[node.operands[1].index()] = true;
        }
    }
    sources.extend(graph.inputs().iter().filter(|input| is_source[input.index()]));
    sources.retain(|&value| is_activation(graph, value));
    sources
}
