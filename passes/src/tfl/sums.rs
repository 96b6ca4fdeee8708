//! Sums of products on stored values, and the rescale that follows them.

use smallvec::smallvec;
use tosaka_ir::module::Attribute;
use tosaka_ir::op::{Conv, Encoding, Matmul, Quantize, Rescale, Rounding, RoundingMode};
use tosaka_ir::{Declared, Number, Op, OpBuilder, Scalar, Shape, Tensor, TensorType, Value};

use super::fixed_point::Multiplier;
use super::quantized::{Affine, scale_of, stored_range};
use super::{Operand, Result, Writer};

/// Floats, or signed integers that count from `zero`.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub value: Value,
    pub zero: i64,
}

impl Writer<'_, '_, '_> {
    /// As [`Self::term`], for the weights of a convolution of `input`. With bytes, those may keep 4 bits.
    pub fn weight_term(&mut self, weights: &Operand, input: Scalar) -> Result<Term> {
        let term = self.term(weights)?;
        let stays = weights.ty.element == Scalar::I4 && input.bits() == 8;
        Ok(if stays { Term { value: weights.value, ..term } } else { term })
    }

    /// An operand in a type that TOSA multiplies.
    pub fn term(&mut self, x: &Operand) -> Result<Term> {
        let zero = x.encoding.as_ref().map_or(Some(0), Encoding::zero_point);
        let zero = zero.ok_or("the channels of an input must have one zero point")?;
        Ok(match (x.ty.element, self.site.graph().constant(x.value)) {
            (Scalar::U8, _) => {
                Term { value: self.site.with_sign(x.value, Scalar::I8)?, zero: zero.saturating_sub(128) }
            }
            (Scalar::I4, Some(packed)) => {
                let bytes = Tensor::from_ints(x.ty.with_element(Scalar::I8), packed.ints());
                Term { value: self.constant(bytes), zero }
            }
            _ => Term { value: x.value, zero },
        })
    }

    /// `x` of `[rows, depth]` by `weights` of `[units, depth]`, plus `bias`, as `[rows, units]`.
    /// The sums of 8-bit inputs are `i32`, and those of 16-bit ones `i48`: see [`Self::narrow_sums`].
    /// TOSA cannot reshape those, so they stay `[rows, 1, 1, units]`.
    pub fn dense_sums(&mut self, x: Term, weights: Term, bias: Option<Value>) -> Result<Value> {
        let (&[rows, depth], &[units, width]) =
            (&self.ty(x.value).shape[..], &self.ty(weights.value).shape[..])
        else {
            return Err("the input and the weights must be matrices".into());
        };
        let acc_type = accumulator(self.ty(x.value).element);
        if self.ty(weights.value).element == Scalar::I16 {
            return Err("16-bit weights are not supported".into());
        }
        let pixels = self.reshape(x.value, &[rows, 1, 1, depth])?;
        let kernel = self.reshape(weights.value, &[units, 1, 1, width])?;
        let bias = self.bias(bias, units, acc_type)?;
        let (pad, ones): (_, Shape) = (smallvec![0; 4], smallvec![1; 2]);
        let conv = Conv {
            input_zp: x.zero,
            weight_zp: weights.zero,
            pad,
            stride: ones.clone(),
            dilation: ones,
            acc_type,
        };
        let sums = self.op(Op::Conv2d(conv), &[pixels, kernel, bias], acc_type)?;
        if acc_type == Scalar::I48 { Ok(sums) } else { self.reshape(sums, &[rows, units]) }
    }

    /// Real `sums` plus any bias, within the fused activation.
    pub fn finish_floats(&mut self, mut sums: Value, bias: Option<Value>) -> Result<Value> {
        if bias.is_some() {
            let bias = self.bias(bias, self.ty(sums).shape.last().copied().unwrap_or(1), Scalar::F32)?;
            sums = self.binary(Op::Add, sums, bias)?;
        }
        self.limit(sums, self.activation()?)
    }

    /// `[n, h, c]` by `[n, c, w]`.
    pub fn matrix_sums(&mut self, a: Term, mut b: Term) -> Result<Value> {
        let element = self.ty(a.value).element;
        if (element, self.ty(b.value).element) == (Scalar::I16, Scalar::I8) {
            let centered = self.widened(b, 0)?;
            b = Term { value: self.cast(centered, element)?, zero: 0 };
        }
        self.op(Op::Matmul(Matmul { a_zp: a.zero, b_zp: b.zero }), &[a.value, b.value], accumulator(element))
    }

    /// `(x - zero) << bits`, as `i32`.
    pub fn widened(&mut self, x: Term, bits: i64) -> Result<Value> {
        let rescale = Rescale { input_zp: x.zero, ..Rescale::by(1 << 30, 30 - bits, RoundingMode::Single) };
        self.op(Op::Rescale(rescale), &[x.value], Scalar::I32)
    }

    /// Whether a kernel sums 16-bit inputs in 32 bits, and not in 64.
    pub fn sums_in_32_bits(&self, bias: Option<&Operand>) -> Result<bool> {
        Ok(match bias {
            Some(bias) => bias.ty.element == Scalar::I32,
            None => {
                matches!(self.site.operation().attribute("quantized_bias_type"), Some(Attribute::Type(ty)) if ty.to_string() == "i32")
            }
        })
    }

    /// The low 32 bits of sums, which is all that some kernels keep. TOSA has no cast from `i48`.
    pub fn narrow_sums(&mut self, sums: Value) -> Result<Value> {
        if self.ty(sums).element != Scalar::I48 {
            return Ok(sums);
        }
        let unit = Rescale { scale32: false, ..Rescale::by(1 << 14, 14, RoundingMode::Single) };
        self.op(Op::Rescale(unit), &[sums], Scalar::I32)
    }

    /// A bias as it is stored, in the accumulator's type, or zeros.
    pub fn bias(&mut self, bias: Option<Value>, channels: usize, element: Scalar) -> Result<Value> {
        let ty = TensorType::new(&[channels], element);
        let Some(bias) = bias else { return Ok(self.constant(Tensor::splat(ty, Number::of(element, 0)))) };
        let found = self.ty(bias);
        if found.count() != channels || found.element.is_float() != element.is_float() {
            return Err(format!("the bias must be {ty}, found {found}").into());
        }
        match self.site.graph().constant(bias) {
            Some(values) => Ok(self.constant(Tensor::from_numbers(ty, values.numbers()))),
            None => {
                let flat = self.reshape(bias, &[channels])?;
                self.cast(flat, element)
            }
        }
    }

    /// `x` times a factor, or one for each index of its last axis, as the tensor `to` within the real `bounds`.
    pub fn store_scaled(
        &mut self,
        x: Term,
        factors: &[f64],
        to: &Declared,
        bounds: [f32; 2],
        conversion: RoundingMode,
    ) -> Result<Value> {
        let ty = self.ty(x.value);
        let factors = factors.iter().map(|&factor| Ok((as_applied(factor, ty.element)?, x.zero)));
        let range = (ty.element.min_int(), ty.element.max_int());
        let encoding = Encoding::new(factors.collect::<Result<Vec<_>>>()?, ty.rank().checked_sub(1), range);
        let steps = self.op(Op::Dequantize(encoding), &[x.value], Scalar::F32)?;
        self.store_at(steps, 1.0, to, bounds, Rounding { conversion, ..Rounding::default() })
    }

    /// `real` as the tensor `to` within `bounds`. `scale` stands in for that of `to`, so that a kernel's own way of
    /// forming its factor can go into it.
    pub fn store_at(
        &mut self,
        real: Value,
        scale: f64,
        to: &Declared,
        bounds: [f32; 2],
        rounding: Rounding,
    ) -> Result<Value> {
        let affine = Affine::of(&to.encoding, "the output")?;
        let encoding = Encoding::per_tensor(scale, affine.zero, stored_range(affine, to.element, bounds));
        let rounding = Rounding { integer_constants: true, ..rounding };
        self.op(Op::Quantize(Quantize { encoding, rounding }), &[real], to.element)
    }
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        Self { value, zero: 0 }
    }
}

pub(super) fn accumulator(input: Scalar) -> Scalar {
    match input {
        Scalar::I16 => Scalar::I48,
        _ if input.is_float() => input,
        _ => Scalar::I32,
    }
}

/// Kernels round a multiplier to 31 bits, and for 64-bit sums again to 15.
fn as_applied(factor: f64, sums: Scalar) -> Result<f64> {
    /// Takes every sum to 0, and unlike 0 is not refused as a mistake.
    const NEGLIGIBLE: f64 = 1.0 / (1u64 << 61) as f64;
    let Multiplier { mut mantissa, exponent } = Multiplier::of(factor)?;
    if sums == Scalar::I48 {
        mantissa = ((mantissa + (1 << 15)) >> 16).min(0x7fff) << 16;
    }
    Ok((mantissa as f64 * 2f64.powi(exponent as i32 - 31)).max(NEGLIGIBLE))
}

/// The type in which a kernel multiplies the scales of its operands. It then divides in `f64`.
#[derive(Clone, Copy)]
pub(super) enum Product {
    F32,
    F64,
}

/// The factors from sums of `x` by `weights` to `output`. The weights may have a scale for each index of `axis`.
pub(super) fn factors(
    x: &Operand,
    weights: &Operand,
    axis: Option<usize>,
    output: &Declared,
    product: Product,
) -> Result<Vec<f64>> {
    let (input, output) =
        (Affine::of(&x.encoding, "the input")?, Affine::of(&output.encoding, "the output")?);
    let encoding = weights.encoding.as_ref().ok_or("the weights must be quantized")?;
    if let Some(found) = encoding.axis().filter(|&found| Some(found) != axis) {
        return Err(format!("the weights cannot have a scale for each index of axis {found}").into());
    }
    let factor = |&(scale, _): &(f64, i64)| {
        let product = match product {
            Product::F32 => f64::from(input.scale * scale_of(scale)),
            Product::F64 => f64::from(input.scale) * f64::from(scale_of(scale)),
        };
        product / f64::from(output.scale)
    };
    Ok(encoding.channels().iter().map(factor).collect())
}
