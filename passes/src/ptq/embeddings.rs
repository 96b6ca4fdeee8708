//! Tables whose rows are picked by index. They are often most of a model's bytes, so they start at 8 bits.

use tosaka_ir::op::Mul;
use tosaka_ir::{Graph, Node, Op, OpBuilder, Scalar, Tensor};

use super::writer::Writer;

/// A scale for each row pays where it is small beside the row, and most rows are this much smaller than the greatest.
const SHORTEST_ROW: usize = 16;
const SPREAD: f64 = 2.0;

/// The floats that a gather picks rows from, if they are constant.
pub(super) fn table<'a>(graph: &'a Graph, node: &Node) -> Option<&'a Tensor> {
    (node.op == Op::Gather)
        .then(|| graph.constant(node.operands[0]))?
        .filter(|rows| rows.element() == Scalar::F32)
}

/// Gathers rows normalized to a magnitude of 1, gathers their sizes, and multiplies the two. Returns whether it
/// replaced the node.
pub(super) fn scale_rows(g: &mut Writer, node: &Node) -> bool {
    let is_free = |_: &&Tensor| !g.source.ranges.contains_key(&node.result());
    let Some(table) = table(g.source, node).filter(is_free) else { return false };
    let [batches, rows, length] = table.ty().dims();
    let mut sizes = vec![0f64; batches * rows];
    for (index, value) in table.floats().enumerate() {
        sizes[index / length] = sizes[index / length].max(value.abs());
    }
    let greatest = sizes.iter().copied().fold(0.0, f64::max);
    let small = sizes.iter().filter(|&&size| size * SPREAD < greatest).count();
    if length < SHORTEST_ROW || 2 * small < sizes.len() || !greatest.is_finite() {
        return false;
    }
    // Sizes have 16 bits. Rounding them up here leaves no error to that.
    let step = greatest / f64::from(i16::MAX);
    sizes.iter_mut().for_each(|size| *size = (*size / step).ceil().clamp(1.0, i16::MAX.into()) * step);
    let shares = table.floats().enumerate().map(|(index, value)| value / sizes[index / length]);
    let tables = [g.floats(table.shape(), shares), g.floats(&[batches, rows, 1], sizes)];
    let indices = g.twin(node.operands[1]);
    let [shares, sizes] = tables.map(|table| g.op(Op::Gather, &[table, indices], Scalar::F32));
    let product = g.binary(Op::Mul(Mul { shift: 0 }), shares, sizes);
    g.define(node.result(), product);
    true
}
