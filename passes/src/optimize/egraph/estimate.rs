//! Prices of ops that have not been built, so that a rule can leave out a large form that cannot win.

use tosaka_ir::{Op, OpBuilder, Scalar, TensorType, infer_shape};

use super::{Builder, Value};
use crate::Operand;

/// The estimate for an op that the target lacks.
pub(crate) const LACKING: u64 = u64::MAX;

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
        let operands: Vec<_> =
            operands.iter().map(|x| Operand { ty: &x.ty, is_constant: x.is_constant }).collect();
        let Ok(shape) = infer_shape(op, &types) else { return LACKING };
        self.costs.cost(op, &operands, &TensorType { shape, element }).unwrap_or(LACKING)
    }

    /// The estimate for the op that a rule has matched.
    pub fn estimate_match(&self, op: &Op, operands: &[Value]) -> u64 {
        let operands: Vec<_> = operands.iter().map(|&x| self.outline(x)).collect();
        self.estimate(op, &operands, self.result().element)
    }
}
