//! The legalizer as an [`OpBuilder`].

use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::{Result, Writer};

impl OpBuilder for Writer<'_, '_, '_> {
    type Value = Value;
    type Built = Result<Value>;

    fn ty(&self, x: Value) -> &TensorType {
        self.site.ty(x)
    }

    fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Result<Value> {
        self.site.op(op, operands, element)
    }

    fn constant(&mut self, tensor: Tensor) -> Value {
        self.site.constant(tensor)
    }
}
