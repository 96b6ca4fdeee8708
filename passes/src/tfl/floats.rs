//! Tables in place of float arithmetic.

use std::collections::HashMap;

use tosaka_ir::op::Category;
use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value, evaluate};

use super::{Result, Writer};

/// The most ops and constants that one table replaces.
const MAX_OPS: usize = 512;

impl Writer<'_, '_, '_> {
    /// A table in place of `result`, if that is `i8` and follows elementwise from one `i8` tensor and scalars.
    /// The ops are evaluated in their own types, so nothing changes.
    pub fn tabulated(&mut self, result: Value) -> Result<Value> {
        let mut function = Function { input: None, values: HashMap::new(), fuel: MAX_OPS };
        let entries = function.evaluate(self, result).filter(|entries| entries.element() == Scalar::I8);
        let (Some(entries), Some(input)) = (entries, function.input) else { return Ok(result) };
        let shape = self.ty(result).shape.clone();
        if self.ty(input).count() != self.ty(result).count() {
            return Ok(result);
        }
        let found = self.table(input, Scalar::I8, |stored| entries.get((stored + 128) as usize).to_i64())?;
        self.reshape(found, &shape)
    }
}

/// Evaluates an expression at every value of its one input.
struct Function {
    input: Option<Value>,
    values: HashMap<Value, Tensor>,
    fuel: usize,
}

impl Function {
    fn operand(&mut self, g: &Writer, x: Value) -> Option<Tensor> {
        if let Some(known) = self.values.get(&x) {
            return Some(known.clone());
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let element = g.ty(x).element;
        let values = if let Some(constant) = g.site.graph().constant(x) {
            Tensor::splat(TensorType::new(&[1], element), constant.as_splat()?)
        } else if element == Scalar::I8 {
            let all = Tensor::from_ints(TensorType::new(&[256], element), -128..128);
            (*self.input.get_or_insert(x) == x).then_some(all)?
        } else {
            self.evaluate(g, x)?
        };
        self.values.insert(x, values.clone());
        Some(values)
    }

    fn evaluate(&mut self, g: &Writer, x: Value) -> Option<Tensor> {
        let node = g.site.graph().producer(x)?;
        match &node.op {
            // Only one that keeps the elements in their places lets the operands of later ops match.
            Op::Reshape(_) if spread(g.ty(x)).eq(spread(g.ty(node.operands[0]))) => {
                self.operand(g, node.operands[0])
            }
            Op::Table => None,
            Op::Rescale(rescale) if rescale.per_channel => None,
            op if op.kind().category() == Category::Elementwise => {
                let operands: Vec<_> =
                    node.operands.iter().map(|&x| self.operand(g, x)).collect::<Option<_>>()?;
                let count = operands.iter().map(|operand| operand.ty().count()).max()?;
                evaluate(
                    op,
                    &operands.iter().collect::<Vec<_>>(),
                    &TensorType::new(&[count], g.ty(x).element),
                )
                .ok()
            }
            _ => None,
        }
    }
}

/// The extents after any leading 1s.
fn spread(ty: &TensorType) -> impl Iterator<Item = &usize> {
    ty.shape.iter().skip_while(|&&extent| extent == 1)
}
