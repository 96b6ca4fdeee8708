//! Which ops can share a kernel. The plan builds by this, and the e-graph's costs go by it.

use tosaka_ir::op::Category;
use tosaka_ir::{Op, TensorType, resize_repeats};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A step of a formula.
    Step,
    /// The same elements in the same order.
    Alias,
    /// Has loops of its own, and hands its results to a formula.
    Anchor,
    /// Has loops of its own, and takes its input from a formula.
    Reduction,
    /// Reads and writes memory, and fuses with nothing.
    Alone,
    Layout,
    Control,
}

impl Role {
    /// That of an op with this first operand and this result.
    pub fn of(op: &Op, input: &TensorType, result: &TensorType) -> Self {
        match (op, op.kind().category()) {
            (Op::Reshape(_) | Op::Identity, _) => Self::Alias,
            (Op::MaxPool2d(_), _) if !result.element.is_float() => Self::Alone,
            (Op::Resize(resize), _) if resize_repeats(resize, input, result).is_some() => Self::Layout,
            (Op::Resize(_), _) | (_, Category::Contraction | Category::Pool) => Self::Anchor,
            (_, Category::Elementwise) => Self::Step,
            (_, Category::Reduction) => Self::Reduction,
            (_, Category::Layout) => Self::Layout,
            (_, Category::Control) => Self::Control,
            _ => Self::Alone,
        }
    }
}

/// Whether a step's operand is a table or is broadcast. Fusing it would compute its elements many times.
pub fn is_read_repeatedly(op: &Op, position: usize, operand: &TensorType, result: &TensorType) -> bool {
    operand.count() != result.count() || (*op == Op::Table && position == 1)
}

/// Whether a step cannot be vectorized, so that no anchor shares its kernel.
pub fn needs_one_lane(op: &Op, result: &TensorType) -> bool {
    *op == Op::IntDiv || result.element.bytes() > 4
}
