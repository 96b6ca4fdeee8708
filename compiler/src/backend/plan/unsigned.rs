//! Bytes that are stored 128 higher, as unsigned ones, where a target's dot products would otherwise read a copy in that form.

use tosaka_ir::{Graph, Op, Scalar, Value};

use super::stored::role;
use crate::backend::fusion::{Role, is_read_repeatedly};
use crate::backend::target::Isa;

/// What the stored bytes are above the values.
pub const RAISED: i64 = 128;

/// The kinds of use that a value has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reading {
    /// A formula loads either form at one price.
    Either,
    Unsigned,
    Signed,
}

/// For each value, whether it is best stored so.
pub fn wanted(graph: &Graph, isa: &dyn Isa) -> Vec<bool> {
    // A matrix unit takes signed bytes.
    let has_use =
        isa.product(Scalar::I8, Scalar::I8, Scalar::I32).input.is_unsigned() && isa.matrix_unit().is_none();
    let mut readings = vec![if has_use { Reading::Either } else { Reading::Signed }; graph.value_count()];
    graph.outputs.iter().for_each(|output| readings[output.index()] = Reading::Signed);
    for node in graph.nodes().iter().rev() {
        let is_constant = |value: &Value| graph.constant(*value).is_some();
        for (position, &operand) in node.operands.iter().enumerate() {
            let reading = match (&node.op, role(graph, node)) {
                _ if graph.ty(operand).element != Scalar::I8 => Reading::Signed,
                (Op::Conv2d(_) | Op::DepthwiseConv2d(_), _)
                    if position == 0 && is_constant(&node.operands[1]) =>
                {
                    Reading::Unsigned
                }
                (Op::Matmul(_), _)
                    if position == 0 && is_constant(&node.operands[1]) && graph.ty(operand).shape[0] == 1 =>
                {
                    Reading::Unsigned
                }
                (_, Role::Alias) => readings[node.result().index()],
                (op, Role::Step)
                    if !is_read_repeatedly(op, position, graph.ty(operand), graph.ty(node.result())) =>
                {
                    Reading::Either
                }
                _ => Reading::Signed,
            };
            readings[operand.index()] = reading.max(readings[operand.index()]);
        }
    }
    readings.into_iter().map(|reading| reading == Reading::Unsigned).collect()
}

/// The contraction that gives the same sums from the stored bytes.
pub fn reading_raised(op: &Op) -> Op {
    let mut op = op.clone();
    match &mut op {
        Op::Conv2d(conv) | Op::DepthwiseConv2d(conv) => conv.input_zp += RAISED,
        Op::Matmul(matmul) => matmul.a_zp += RAISED,
        other => unreachable!("{other:?} is given signed bytes"),
    }
    op
}
