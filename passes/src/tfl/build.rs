//! The legalizer as an [`OpBuilder`]: it checks each op against TOSA's rules, and folds small constants.

use tosaka_ir::op::{Category, Mul};
use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value, check_node, evaluate, infer_shape};

use super::{Result, Writer};

/// Ops on constants of up to so many elements are computed at once, since other ops may need them as shapes.
const MAX_FOLDED: usize = 256;

pub(super) const MUL: Op = Op::Mul(Mul { shift: 0 });

impl OpBuilder for Writer<'_, '_, '_> {
    type Value = Value;
    type Built = Result<Value>;

    fn ty(&self, x: Value) -> &TensorType {
        self.site.graph().ty(x)
    }

    fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Result<Value> {
        let types: Vec<_> = operands.iter().map(|&x| self.ty(x)).collect();
        let result = TensorType { shape: infer_shape(&op, &types)?, element };
        check_node(&op, &types, &result)?;
        let short =
            |&x: &Value| self.site.graph().constant(x).filter(|tensor| tensor.ty().count() <= MAX_FOLDED);
        if op.kind().category() != Category::Conversion
            && result.count() <= MAX_FOLDED
            && let Some(constants) = operands.iter().map(short).collect::<Option<Vec<_>>>()
            && let Ok(folded) = evaluate(&op, &constants, &result)
        {
            return Ok(self.constant(folded));
        }
        let location = self.site.operation().location;
        Ok(self.site.graph_mut().add(op, operands, result, location))
    }

    fn constant(&mut self, tensor: Tensor) -> Value {
        let location = self.site.operation().location;
        self.site.graph_mut().add_constant(tensor, location)
    }
}
