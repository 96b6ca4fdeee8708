//! Rescale insertion, which makes a program with quantized arithmetic into standard TOSA.

use std::collections::BTreeSet;

use tosaka_ir::op::Category;
use tosaka_ir::{Diagnostic, Graph, Location, Node, Op, OpKind, Program, Severity, TensorType};

use crate::optimize::rewrite_whole;
use crate::rules::insert_rescales;
use crate::{CostModel, Operand, Optimized};

/// Whether the program has a `qcast` or a `dcast`, and so cannot yet be printed or compiled.
pub fn lacks_rescales(program: &Program) -> bool {
    nodes(&program.graph).iter().any(|(_, node)| is_cast(node))
}

/// The program without casts, and a warning for each op on quantized types that is left to floats.
///
/// The forms are chosen by no target's costs, so a model has the same results everywhere.
pub fn insert_rescales(program: &Program) -> Result<(Optimized, Vec<Diagnostic>), Vec<Diagnostic>> {
    // A cut could part an op from its casts.
    let lowered = rewrite_whole(program, insert_rescales::rules(), &FewestFloats)?;
    let warnings = left_in_float(&program.graph, &lowered.program.graph);
    Ok((lowered, warnings))
}

/// Prefers any integer form to one in floats, and then the fewest elements computed.
struct FewestFloats;

impl CostModel for FewestFloats {
    /// A later target can still fold them, but could not undo that.
    fn shares_constants(&self) -> bool {
        true
    }

    fn cost(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64> {
        const FLOAT_OP: u64 = 1 << 40;
        let has_floats =
            operands.iter().map(|operand| operand.ty).chain([result]).any(|ty| ty.element.is_float());
        (op.kind().category() != Category::Conversion)
            .then(|| if has_floats { FLOAT_OP } else { result.count() as u64 })
    }
}

/// An op that was written on quantized types shares its place with its casts.
fn left_in_float(source: &Graph, lowered: &Graph) -> Vec<Diagnostic> {
    let on_quantized_types = nodes(source).into_iter().filter(|(_, node)| matches!(node.op, Op::Quantize(_)));
    let places: BTreeSet<_> = on_quantized_types
        .filter_map(|(graph, cast)| {
            graph.producer(cast.operands[0]).filter(|op| op.location == cast.location)
        })
        .map(|op| (op.location, op.op.kind()))
        .collect();
    let in_float = nodes(lowered)
        .into_iter()
        .filter(|(graph, node)| node.results.iter().any(|&result| graph.ty(result).element.is_float()))
        .map(|(_, node)| (node.location, node.op.kind()));
    let warn = |&(location, kind): &(Location, OpKind)| {
        let why =
            format!("{}: these types have no integer form, so the op is computed in float", kind.name());
        Diagnostic::new(Severity::Warning, location, why)
    };
    places.intersection(&in_float.collect()).map(warn).collect()
}

fn is_cast(node: &Node) -> bool {
    node.op.kind().category() == Category::Conversion
}

/// Every node, in regions too, with the graph that it is in.
fn nodes(graph: &Graph) -> Vec<(&Graph, &Node)> {
    let inner = graph.nodes().iter().flat_map(|node| &node.regions).flat_map(nodes);
    graph.nodes().iter().map(|node| (graph, node)).chain(inner).collect()
}
