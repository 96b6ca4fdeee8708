//! Failing at run time where a kernel does. TOSA has no assertion, so these end in an op that can fail.

use tosaka_ir::op::{Axis, AxisExtremum, NanMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::{Result, Writer};

impl Writer<'_, '_, '_> {
    /// `x`, once every element of `holds` is true. Otherwise the run fails as a division by zero does.
    pub fn require(&mut self, holds: Value, x: Value, failure: &str) -> Result<Value> {
        let flags = self.cast(holds, Scalar::I32)?;
        let flags = self.reshape(flags, &[self.ty(flags).count()])?;
        let all = self.unary(Op::ReduceMin(AxisExtremum { axis: 0, nan_mode: NanMode::Propagate }), flags)?;
        match self.site.graph().constant(all).map(|known| known.get(0).to_i64()) {
            Some(0) => Err(failure.into()),
            Some(_) => Ok(x),
            None => {
                let (all, zero) = (self.reshape(all, &[])?, self.like(all, 0));
                let zero = self.binary(Op::IntDiv, zero, all)?;
                let zero = self.cast(zero, self.ty(x).element)?;
                self.binary(Op::Sub, x, zero)
            }
        }
    }

    /// `x`, once no element of `divisor` is zero.
    pub fn require_nonzero(&mut self, divisor: Value, x: Value) -> Result<Value> {
        let zero = self.like(divisor, 0);
        let is_zero = self.elementwise(Op::Equal, &[divisor, zero], Scalar::Bool)?;
        let holds = self.unary(Op::LogicalNot, is_zero)?;
        self.require(holds, x, "a divisor is zero")
    }

    /// `rows` where all `positions` along the last axis are below their `ends`, and elsewhere -1, on which a
    /// gather fails.
    pub fn if_in_range(&mut self, positions: Value, ends: &[usize], rows: Value) -> Result<Value> {
        let ends = self.list_of(Scalar::I32, ends.iter().map(|&end| end as i64));
        let (zero, outside) = (self.like(positions, 0), self.like(rows, -1));
        let from_start = self.elementwise(Op::GreaterEqual, &[positions, zero], Scalar::Bool)?;
        let before_end = self.elementwise(Op::Greater, &[ends, positions], Scalar::Bool)?;
        let inside = self.binary(Op::LogicalAnd, from_start, before_end)?;
        let all = self.unary(Op::ReduceAll(Axis { axis: self.ty(inside).rank() - 1 }), inside)?;
        self.elementwise(Op::Select, &[all, rows, outside], Scalar::I32)
    }
}
