//! For rules that make or match any number of ops, which no pattern can name.

use tosaka_ir::{Number, Op, OpBuilder, OpKind, Scalar, Tensor, TensorType};

use super::{Builder, Context, Head, Value};
use crate::Step;

/// One op that computes a class, with its operands.
pub(crate) struct Definition {
    pub step: Step,
    pub operands: Vec<Value>,
}

impl Builder<'_> {
    /// An op of this kind that computes `x`. If there are several, a rule must be correct for any of them.
    pub fn definition(&self, x: Value, kind: OpKind) -> Option<Definition> {
        let term = self.egraph[x.0].nodes.iter().find(|term| term.head == Head::Op(kind))?;
        let parts = Context::parts(self.egraph, term);
        Some(Definition {
            step: parts.steps[0].clone(),
            operands: parts.operands.into_iter().map(Value).collect(),
        })
    }

    /// The value of every element, if `x` is written as a constant whose elements are all alike.
    pub fn splat_value(&self, x: Value) -> Option<f64> {
        let Op::Const(literal) = self.definition(x, OpKind::Const)?.step.op else { return None };
        literal.values.as_splat().map(Number::to_f64)
    }

    pub fn splat(&mut self, shape: &[usize], element: Scalar, value: i64) -> Option<Value> {
        let values = Tensor::splat(TensorType::new(shape, element), Number::of(element, value));
        self.op(Op::constant(values), &[], element)
    }
}
