//! Between stored values and real numbers: the casts that rescale insertion lowers, and tables.

use tosaka_ir::module::TFLITE_ZERO_SCALE;
use tosaka_ir::op::{Clamp, Encoding, NanMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::{Operand, Result, Writer};

/// The one scale and zero point of a tensor. A file holds scales as `f32`, and the kernels round accordingly.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Affine {
    pub scale: f32,
    pub zero: i64,
}

impl Affine {
    /// `what` names the tensor in the error.
    pub fn of(encoding: &Option<Encoding>, what: &str) -> Result<Self> {
        let encoding = encoding.as_ref().ok_or_else(|| format!("{what} must be quantized"))?;
        let (scale, zero) =
            encoding.single().ok_or_else(|| format!("{what} must have one scale, not several"))?;
        Ok(Self { scale: scale_of(scale), zero })
    }
}

/// The scale that the file has for that of a type.
pub(super) fn scale_of(scale: f64) -> f32 {
    if scale == TFLITE_ZERO_SCALE { 0.0 } else { scale as f32 }
}

impl Writer<'_, '_, '_> {
    /// The real numbers of a quantized operand, or any other operand as it is.
    pub fn real(&mut self, x: &Operand) -> Result<Value> {
        match &x.encoding {
            Some(encoding) => self.op(Op::Dequantize(encoding.clone()), &[x.value], Scalar::F32),
            None => Ok(x.value),
        }
    }

    /// Clamps floats or plain integers.
    pub fn limit(&mut self, x: Value, bounds: [f32; 2]) -> Result<Value> {
        let element = self.ty(x).element;
        if bounds == UNBOUNDED {
            return Ok(x);
        }
        if !element.is_float() {
            return self.clamp(x, (bounds[0] as i64, bounds[1] as i64));
        }
        let [min_val, max_val] = bounds.map(|bound| Number::float(bound.into()));
        self.unary(Op::Clamp(Clamp { min_val, max_val, nan_mode: NanMode::Propagate }), x)
    }

    /// The bounds of the fused activation.
    pub fn activation(&self) -> Result<[f32; 2]> {
        Ok(match self.word("fused_activation_function", Some("NONE"))? {
            "NONE" => UNBOUNDED,
            "RELU" => [0.0, f32::INFINITY],
            "RELU6" => [0.0, 6.0],
            "RELU_N1_TO_1" => [-1.0, 1.0],
            other => return Err(format!("the fused activation {other:?} is not supported").into()),
        })
    }

    /// `function` of each stored value of the 8-bit `x`, saturated to the 8-bit type `element`.
    pub fn table(&mut self, x: Value, element: Scalar, function: impl Fn(i64) -> i64) -> Result<Value> {
        let from = self.ty(x).element;
        if from.bits() != 8 || element.bits() != 8 {
            return Err(format!("{from} to {element} is not supported").into());
        }
        let entry =
            |stored| function(stored).clamp(element.min_int(), element.max_int()) - element.min_int() - 128;
        let entries = (from.min_int()..=from.max_int()).map(entry);
        let table = self.constant(Tensor::from_ints(TensorType::new(&[256], Scalar::I8), entries));
        let signed = self.site.with_sign(x, Scalar::I8)?;
        let found = self.op(Op::Table, &[signed, table], Scalar::I8)?;
        self.site.with_sign(found, element)
    }
}

pub(super) const UNBOUNDED: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

/// The stored values within the real `bounds`.
pub(super) fn stored_range(affine: Affine, element: Scalar, bounds: [f32; 2]) -> (i64, i64) {
    let stored = |bound: f32| {
        ((bound / affine.scale).round() as i64)
            .saturating_add(affine.zero)
            .clamp(element.min_int(), element.max_int())
    };
    (stored(bounds[0]), stored(bounds[1]))
}
