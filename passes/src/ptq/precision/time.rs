//! About how long ops take at each precision, in cycles. It is no target's own, so that a model is the same everywhere.

use tosaka_ir::{Graph, Node, Op, Scalar, Value};

use crate::Operand;
use crate::optimize::cost::terms_per_element;
use crate::ptq::plan::is_contraction;
use crate::ptq::roles::Role;

/// Floats are slow where there is no unit for them, so they must earn their place even on a few elements.
const FLOAT_OP: f64 = 50.0;

/// Of a contraction, and otherwise the number of results.
pub(super) fn multiply_adds(graph: &Graph, node: &Node) -> f64 {
    let Some(&result) = node.results.first().filter(|_| !matches!(node.op, Op::Const(_))) else { return 0.0 };
    let operands = Vec::from_iter(
        node.operands.iter().map(|&value| Operand { ty: graph.ty(value), is_constant: false }),
    );
    graph.ty(result).count() as f64 * terms_per_element(&node.op, &operands)
}

/// `precision` gives the type of a stored value, and is told whether a contraction reads it.
pub(super) fn cycles(
    graph: &Graph,
    node: &Node,
    role: &Role,
    precision: impl Fn(Value, bool) -> Option<Scalar>,
) -> f64 {
    let widest =
        |types: &mut dyn Iterator<Item = Scalar>| types.max_by_key(|ty| ty.bits()).unwrap_or(Scalar::I8);
    let inputs = role.inputs(graph, node);
    let read = widest(&mut inputs.iter().filter_map(|&input| precision(input, is_contraction(node))));
    let written = widest(&mut node.results.iter().filter_map(|&result| precision(result, false)));
    let (either, work) = (widest(&mut [read, written].into_iter()), multiply_adds(graph, node));
    if is_contraction(node) {
        let rate = match node.op {
            Op::DepthwiseConv2d(_) => by_type(read, [1.0 / 12.0, 0.5, 0.5]),
            Op::Matmul(_) => by_type(read, [1.0 / 48.0, 0.25, 0.25]),
            _ => by_type(read, [1.0 / 48.0, 0.125, 0.125]),
        };
        return work * rate + graph.ty(node.result()).count() as f64 * by_type(written, [0.125, 0.5, 0.75]);
    }
    let each = match (role, &node.op) {
        (Role::Plain | Role::InFunction | Role::InIdiom, _) | (_, Op::Reshape(_) | Op::Clamp(_)) => {
            return 0.0;
        }
        (Role::Function(function), _) => {
            by_type(either, [0.25, 2.0, 2.0 + 0.25 * function.nodes.len() as f64])
        }
        (Role::Idiom(_), _) => by_type(read, [2.0, 2.0, 4.0]) + by_type(written, [0.0, 0.125, 0.25]),
        (Role::Pick, _) => by_type(either, [1.0 / 32.0, 1.0 / 16.0, 0.125]),
        _ => by_type(either, [0.2, 0.4, 0.6]),
    };
    work * each + if either.is_float() { FLOAT_OP } else { 0.0 }
}

/// Of making an operand of a contraction from a tensor in `storage`.
pub(super) fn conversion_cycles(elements: usize, storage: Scalar, is_smoothed: bool) -> f64 {
    elements as f64 * (by_type(storage, [0.125, 0.2, 0.3]) + if is_smoothed { 0.125 } else { 0.0 })
}

fn by_type(element: Scalar, [narrow, wide, float]: [f64; 3]) -> f64 {
    match element {
        Scalar::I8 => narrow,
        Scalar::I16 => wide,
        _ => float,
    }
}
