//! What the operators that move or pick stored values share. They ignore scales, as the kernels do.

use tosaka_ir::op::{Rescale, RoundingMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Value};

use super::quantized::Affine;
use super::{Result, Writer};

/// The types of an operator that never looks at its elements.
pub(super) const ANY_TYPE: &str = "f32 i8 u8 i16 i32 i64 bool";
pub(super) const NUMBERS: &str = "f32 i8 u8 i16 i32";

impl Writer<'_, '_, '_> {
    /// The stored values of an input, with `u8` moved to `i8`.
    pub fn signed_input(&mut self, index: usize) -> Result<Value> {
        let x = self.input(index)?;
        if x.ty.element == Scalar::U8 { self.site.with_sign(x.value, Scalar::I8) } else { Ok(x.value) }
    }

    /// [`Self::signed_input`] of an input whose elements reach the output, so that both have one type.
    pub fn data(&mut self, index: usize) -> Result<Value> {
        let (from, to) = (self.input(index)?.ty.element, self.moved_element()?);
        if from != to {
            return Err(format!("input {index} must have the output's type {to}, found {from}").into());
        }
        self.signed_input(index)
    }

    /// A quantized input less its zero point, as `i32` with so many fraction bits.
    pub fn centered_input(&mut self, index: usize, bits: i64) -> Result<Value> {
        let (input, x) = (self.input(index)?, self.signed_input(index)?);
        let zero = Affine::of(&input.encoding, "the input")?.zero;
        let input_zp = if input.ty.element == Scalar::U8 { zero - 128 } else { zero };
        let rescale = Rescale { input_zp, ..Rescale::by(1 << 30, 30 - bits, RoundingMode::Single) };
        self.op(Op::Rescale(rescale), &[x], Scalar::I32)
    }

    /// The operator's results, with `i8` moved back to `u8` where that is declared.
    pub fn results(&mut self, values: &[Value]) -> Result<Vec<Value>> {
        let is_unsigned = self.moved_element()? == Scalar::U8;
        values.iter().map(|&x| if is_unsigned { self.site.with_sign(x, Scalar::U8) } else { Ok(x) }).collect()
    }

    /// That of the first output with any elements.
    fn moved_element(&self) -> Result<Scalar> {
        Ok(self.output((0..self.output_count()).find(|&index| !self.is_empty(index)).unwrap_or(0))?.element)
    }

    /// An input of indices, as `i32`. An index that needs more bits saturates, and so stays out of range.
    pub fn indices(&mut self, index: usize) -> Result<Value> {
        let mut x = self.stored_indices(index)?;
        if !self.fits_i32(x) {
            x = self.clamp(x, (i32::MIN.into(), i32::MAX.into()))?;
        }
        self.cast(x, Scalar::I32)
    }

    pub fn stored_indices(&mut self, index: usize) -> Result<Value> {
        let x = self.input(index)?;
        if !matches!(x.ty.element, Scalar::I16 | Scalar::I32 | Scalar::I64) {
            return Err(format!("input {index} must hold indices of i16, i32 or i64, found {}", x.ty).into());
        }
        Ok(x.value)
    }

    /// Whether all values of the integer `x` are known to fit 32 bits.
    pub fn fits_i32(&self, mut x: Value) -> bool {
        let graph = self.site.graph();
        while let Some(node) = graph.producer(x)
            && matches!(node.op, Op::Cast | Op::Reshape(_) | Op::Slice(_) | Op::Transpose(_))
            && graph.ty(x).element == Scalar::I64
        {
            x = node.operands[0];
        }
        let (element, fits) = (graph.ty(x).element, |number: Number| i32::try_from(number.to_i64()).is_ok());
        match graph.constant(x) {
            _ if element.is_float() => false,
            Some(known) => known.as_splat().map_or_else(|| known.numbers().all(fits), fits),
            None => element.bits() <= 32,
        }
    }
}
