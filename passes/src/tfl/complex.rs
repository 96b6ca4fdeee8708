//! Complex tensors. A program holds one as `f32`, with a last axis for the real and the imaginary part.

use tosaka_ir::module::{Type, ValueId};
use tosaka_ir::{Declared, OpBuilder, Scalar, Value};

use super::movement::ANY_TYPE;
use super::{Operator, Result, Writer};

impl Writer<'_, '_, '_> {
    /// `None` unless the tensor is complex.
    pub fn declared_complex(&self, value: ValueId) -> Option<Declared> {
        let ty = self
            .site
            .declared_type(value)
            .as_tensor()
            .filter(|ty| ty.element == Type::Other("complex<f32>".into()))?;
        let parts = self.part.is_none().then_some(Some(2));
        let shape = ty.shape.as_ref().map(|dims| dims.iter().copied().chain(parts).collect());
        Some(Declared { element: Scalar::F32, encoding: None, shape })
    }

    /// What the operator sees of its operand `id`.
    pub fn seen_part(&mut self, id: ValueId, x: Value) -> Result<Value> {
        match (self.declared_complex(id), self.part) {
            (None, _) => Ok(x),
            (Some(_), Some(part)) => self.complex_part(x, part),
            (Some(_), None) => Err("complex numbers are not supported here".into()),
        }
    }

    pub fn complex_input(&mut self, index: usize) -> Result<[Value; 2]> {
        let is_complex = self.site.operation().operands.get(index).and_then(|&id| self.declared_complex(id));
        let x = self.site.operand(index)?.filter(|_| is_complex.is_some());
        let x = x.ok_or_else(|| format!("input {index} must be complex<f32>"))?;
        Ok([self.complex_part(x, 0)?, self.complex_part(x, 1)?])
    }

    pub fn complex(&mut self, parts: [Value; 2]) -> Result<Value> {
        let shape = [&self.shape(parts[0])[..], &[1]].concat();
        let [real, imaginary] = parts.map(|part| self.reshape(part, &shape));
        self.concat(&[real?, imaginary?], shape.len() - 1)
    }

    /// Whether the operator gives complex numbers, and does the same to both of their parts.
    pub fn treats_parts_alike(&self, operator: &Operator) -> bool {
        let is_complex =
            self.site.operation().results.first().and_then(|&id| self.declared_complex(id)).is_some();
        is_complex && (operator.types == ANY_TYPE || matches!(operator.name, "add" | "sub"))
    }

    pub fn by_parts(&mut self, operator: &Operator) -> Result<Vec<Value>> {
        let [real, imaginary] = [0, 1].map(|part| {
            self.absent.clear();
            self.part = Some(part);
            (operator.lower)(self)
        });
        self.part = None;
        real?.into_iter().zip(imaginary?).map(|(real, imaginary)| self.complex([real, imaginary])).collect()
    }

    fn complex_part(&mut self, x: Value, part: usize) -> Result<Value> {
        let shape = self.shape(x);
        let Some((2, outer)) = shape.split_last() else {
            return Err("complex numbers are not supported here".into());
        };
        let picked = self.slice_axis(x, outer.len(), part, 1)?;
        self.reshape(picked, outer)
    }
}
