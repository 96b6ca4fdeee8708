//! Prices of ops that have not been built, so that a rule can leave out a large form that cannot win.

use smallvec::{SmallVec, smallvec};
use tosaka_ir::op::Tile;
use tosaka_ir::{Op, OpBuilder, Scalar, TensorType, infer_shape};

use super::{Builder, Value};
use crate::{Applied, Operand};

/// The estimate for an op that the target lacks.
pub(crate) const LACKING: u64 = u64::MAX;

/// Whether a form is worth building beside a rival. Against an illegal one it always is, since other rules may
/// make it legal.
pub(crate) fn may_beat(own: u64, rival: u64) -> bool {
    own < rival || rival == LACKING
}

/// All that a price depends on of an operand.
pub(crate) struct Outline {
    pub ty: TensorType,
    pub is_constant: bool,
}

impl Outline {
    pub fn with_shape(self, shape: &[usize]) -> Self {
        Self { ty: self.ty.with_shape(shape), ..self }
    }

    pub fn with_element(self, element: Scalar) -> Self {
        Self { ty: self.ty.with_element(element), ..self }
    }
}

impl Builder<'_> {
    pub fn outline(&self, x: Value) -> Outline {
        Outline { ty: self.ty(x).clone(), is_constant: self.is_constant(x) }
    }

    /// The target's cost for `op` with a result of `element`s, or else [`LACKING`].
    pub fn estimate(&self, op: &Op, operands: &[Outline], element: Scalar) -> u64 {
        let types: Vec<_> = operands.iter().map(|x| &x.ty).collect();
        let Ok(shape) = infer_shape(op, &types) else { return LACKING };
        let operands = operands.iter().map(|x| Operand { ty: &x.ty, is_constant: x.is_constant }).collect();
        let op = Applied { op, operands, result: &TensorType { shape, element } };
        self.costs.estimate(op.op, &op.operands, op.result).unwrap_or_else(|| {
            self.egraph.analysis.note_obstacle(self.root, &op, self.costs);
            LACKING
        })
    }

    /// What a copy of `x` costs, or nothing on a target that has no op for one.
    pub fn estimate_copy(&self, x: &Outline) -> u64 {
        let copy = Op::Tile(Tile { multiples: smallvec![1; x.ty.rank()] });
        self.costs.estimate(&copy, &[Operand { ty: &x.ty, is_constant: x.is_constant }], &x.ty).unwrap_or(0)
    }

    /// The estimate for the op that a rule has matched.
    pub fn estimate_match(&self, op: &Op, operands: &[Value]) -> u64 {
        let operand = |&x: &Value| Operand { ty: self.ty(x), is_constant: self.is_constant(x) };
        let operands: SmallVec<[Operand; 4]> = operands.iter().map(operand).collect();
        self.costs.estimate(op, &operands, self.result()).unwrap_or(LACKING)
    }

    /// Whether the op that a rule has matched would have to run, and the target cannot run it.
    pub fn is_illegal(&self, op: &Op, operands: &[Value]) -> bool {
        !self.matched_a_constant() && self.estimate_match(op, operands) == LACKING
    }
}
