//! Carries what one kernel's formula knows of its result to the kernels that load it.

use tosaka_ir::{Node, Op, Scalar, Value};

use super::Planner;
use crate::backend::code::range::Range;

impl Planner<'_, '_> {
    /// `range` is that of the kernel's formula, which gives `computed`: for a reduction, the input.
    pub(super) fn note_range(&mut self, last: &Node, computed: Value, range: Range) {
        let (input, result) = (self.graph.ty(computed), self.graph.ty(last.result()));
        let range = match last.op {
            _ if result.element != Scalar::I32 => return,
            Op::ReduceSum(_) => {
                let terms = (input.count() / result.count()) as i128;
                Range::new(range.low * terms, range.high * terms)
            }
            Op::ReduceProduct(_) | Op::ArgMax(_) => return,
            _ => range,
        };
        self.ranges.insert(last.result(), range.wrapped(Scalar::I32));
    }

    /// Whether `node` takes from each element the greatest of its row, as a softmax does, without overflow.
    pub(super) fn is_never_positive(&self, node: &Node) -> bool {
        let [values, greatest] = node.operands[..] else { return false };
        node.op == Op::Sub
            && self.known_range(greatest).is_some_and(|range| range.count() <= 1 << 31)
            && (self.graph.producer(greatest))
                .is_some_and(|source| matches!(source.op, Op::ReduceMax(_)) && source.operands[0] == values)
    }

    /// Bounds on an `i32` value in memory.
    pub(super) fn known_range(&self, mut value: Value) -> Option<Range> {
        while !self.ranges.contains_key(&value) {
            let keeps_elements = |node: &&Node| {
                matches!(node.op, Op::Reshape(_) | Op::Identity | Op::Transpose(_) | Op::Slice(_))
            };
            value = self.graph.producer(value).filter(keeps_elements)?.operands[0];
        }
        Some(self.ranges[&value])
    }
}
