//! Changes of type and of encoding.

use tosaka_ir::op::{Encoding, Extremum, NanMode, RoundingMode};
use tosaka_ir::{Declared, Number, Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::{Operator, operator};
use crate::tfl::quantized::{Affine, UNBOUNDED, scale_of};
use crate::tfl::{Operand, Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("cast", "f32 f16 bool i8 u8 i16 i32 i64", "", cast),
    operator("densify", "f32 f16 i8", "Sparse weights are stored and multiplied as dense ones.", |g| {
        Ok(vec![g.input(0)?.value])
    }),
    operator("dequantize", "f16 i4 i8 u8 i16", "", dequantize),
    operator("fake_quant", "f32", "A narrow range is refused.", fake_quant),
    operator("quantize", "f32 i8 u8 i16 i32", "", quantize),
];

/// Within these, no product in [`quantize_floats`] overflows or loses bits.
const SCALES: std::ops::RangeInclusive<f64> = 1e-30..=1e30;

fn quantize(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, output) = (g.input(0)?, g.output(0)?);
    if !x.ty.element.is_float() {
        return Ok(vec![requantize(g, &x, &output)?]);
    }
    let encoding = output.encoding.as_ref().ok_or("the output must be quantized")?;
    let (signed, encoding) = match output.element {
        Scalar::U8 => {
            (Scalar::I8, encoding.map((-128, 127), |scale, zero| (scale, zero.saturating_sub(128))))
        }
        element @ (Scalar::I8 | Scalar::I16) => (element, encoding.clone()),
        other => return Err(format!("the output must be i8, u8 or i16, found {other}").into()),
    };
    let real = g.cast(x.value, Scalar::F32)?;
    let stored = quantize_floats(g, real, &encoding, signed)?;
    let stored = g.tabulated(stored)?;
    Ok(vec![g.site.with_sign(stored, output.element)?])
}

/// `round(x / scale)` as `f32` gives it, without a division.
///
/// A product with the reciprocal finds the half `h` that is nearest to the quotient. The quotient rounds to `h` or
/// beyond once it passes the middle between `h` and the next float towards zero. That is decided on `x - h * scale`,
/// which is exact where it matters, because the scale is taken in pieces so short that no product is rounded.
fn quantize_floats(g: &mut Writer, x: Value, encoding: &Encoding, element: Scalar) -> Result<Value> {
    let (least, greatest) = (element.min_int(), element.max_int());
    let is_usable = |(scale, zero): &(f64, i64)| SCALES.contains(scale) && (least..=greatest).contains(zero);
    if !encoding.channels().iter().all(is_usable) {
        return Err("the output must have a scale from 1e-30 to 1e30, and a zero point in its range".into());
    }
    let nan_mode = NanMode::Ignore;
    let x =
        per_channel(g, Op::Maximum(Extremum { nan_mode }), x, encoding, |s, zero| (least - zero) as f32 * s)?;
    let x = per_channel(g, Op::Minimum(Extremum { nan_mode }), x, encoding, |s, zero| {
        (greatest - zero) as f32 * s
    })?;
    let estimate = per_channel(g, Op::MUL, x, encoding, |scale, _| scale.recip())?;
    let below = g.unary(Op::Floor, estimate)?;
    let half = g.with_float(Op::Add, below, 0.5)?;

    let (mut excess, piece) = (x, f32::MANTISSA_DIGITS - (element.bits() + 1));
    for skipped in (0..f32::MANTISSA_DIGITS).step_by(piece as usize) {
        let part = |scale, _| leading_bits(scale, skipped + piece) - leading_bits(scale, skipped);
        let product = per_channel(g, Op::MUL, half, encoding, part)?;
        excess = g.binary(Op::Sub, excess, product)?;
    }
    let inner = g.with_float(Op::MUL, half, 1f32.next_down().into())?;
    let gap = g.binary(Op::Sub, inner, half)?;
    let middle = per_channel(g, Op::MUL, gap, encoding, |scale, _| scale / 2.0)?;
    let is_above = g.op(Op::Greater, &[excess, middle], Scalar::Bool)?;

    let down = per_channel(g, Op::Add, below, encoding, |_, zero| zero as f32)?;
    let up = g.with_float(Op::Add, down, 1.0)?;
    let rounded = g.op(Op::Select, &[is_above, up, down], Scalar::F32)?;
    g.cast(rounded, element)
}

/// `x` with all but its first `count` significant bits cleared.
fn leading_bits(x: f32, count: u32) -> f32 {
    let cleared = f32::MANTISSA_DIGITS.saturating_sub(count);
    if count == 0 { 0.0 } else { f32::from_bits(x.to_bits() >> cleared << cleared) }
}

/// `x`, then `op` with a number that follows from each channel's scale and zero point.
fn per_channel(
    g: &mut Writer,
    op: Op,
    x: Value,
    encoding: &Encoding,
    number: impl Fn(f32, i64) -> f32,
) -> Result<Value> {
    let shape = encoding.channel_shape(&g.ty(x).shape);
    let shape =
        shape.ok_or_else(|| format!("{} scales do not fit {}", encoding.channels().len(), g.ty(x)))?;
    let numbers = encoding.channels().iter().map(|&(scale, zero)| number(scale_of(scale), zero).into());
    let constant = g.constant(Tensor::from_floats(TensorType::new(&shape, Scalar::F32), numbers));
    g.binary(op, x, constant)
}

fn requantize(g: &mut Writer, x: &Operand, output: &Declared) -> Result<Value> {
    let (from, to) = (Affine::of(&x.encoding, "the input")?, Affine::of(&output.encoding, "the output")?);
    let factor = f64::from(from.scale) / f64::from(to.scale);
    let term = g.term(x)?;
    g.store_scaled(term, &[factor], output, UNBOUNDED, RoundingMode::Double)
}

fn dequantize(g: &mut Writer) -> Result<Vec<Value>> {
    if let Some(weights) = g.blockwise_weights(0)? {
        let scales = g.constant(weights.scales);
        return Ok(vec![scale_blocks(g, weights.values, scales)?]);
    }
    let x = g.input(0)?;
    Ok(vec![real_numbers(g, &x)?])
}

/// As `f32`, by the arithmetic of the kernels.
pub(super) fn real_numbers(g: &mut Writer, x: &Operand) -> Result<Value> {
    if x.ty.element.is_float() {
        return g.cast(x.value, Scalar::F32);
    }
    let encoding = x.encoding.as_ref().ok_or("the input must be quantized or f16")?;
    let mut real = convert(g, x.value, Scalar::F32)?;
    if encoding.zero_point() != Some(0) {
        real = per_channel(g, Op::Sub, real, encoding, |_, zero| zero as f32)?;
    }
    per_channel(g, Op::MUL, real, encoding, |scale, _| scale)
}

/// The real numbers of integers whose last axis has an equal block for each of its `scales`.
pub(super) fn scale_blocks(g: &mut Writer, x: Value, scales: Value) -> Result<Value> {
    let (shape, blocks) = (g.shape(x), g.ty(scales).count());
    let steps = convert(g, x, Scalar::F32)?;
    let (steps, scales) =
        (g.reshape(steps, &[blocks, g.ty(x).count() / blocks])?, g.reshape(scales, &[blocks, 1])?);
    let real = g.binary(Op::MUL, steps, scales)?;
    g.reshape(real, &shape)
}

fn fake_quant(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, min, max) = (g.input(0)?, g.float("min", None)?, g.float("max", None)?);
    let bits = g.int("num_bits", None)?;
    if g.flag("narrow_range")? {
        return Err("a narrow range is not supported".into());
    }
    let steps = ((1 << bits.clamp(1, 16)) - 1) as f32;
    let scale = (max - min) / steps;
    if x.ty.element != Scalar::F32 || !(1..=16).contains(&bits) || !SCALES.contains(&scale.into()) {
        return Err("the input must be f32, with 1 to 16 bits and a 'min' below 'max'".into());
    }
    let zero = (-min / scale).clamp(0.0, steps).round();
    let least = -zero * scale;
    let limited = g.limit(x.value, [least, (steps - zero) * scale])?;
    let moved = g.with_float(Op::Sub, limited, least.into())?;
    let scaled = g.with_float(Op::MUL, moved, scale.recip().into())?;
    let rounded = g.round_away(scaled)?;
    let real = g.with_float(Op::MUL, rounded, scale.into())?;
    Ok(vec![g.with_float(Op::Add, real, least.into())?])
}

fn cast(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, to) = (g.input(0)?, g.output(0)?.element);
    Ok(vec![convert(g, x.value, to)?])
}

/// By steps that TOSA has. Integers wrap.
pub(super) fn convert(g: &mut Writer, x: Value, to: Scalar) -> Result<Value> {
    let from = g.ty(x).element;
    if from == to {
        return Ok(x);
    }
    let step = match (from, to) {
        (Scalar::I4, _) => {
            let ty = g.ty(x).clone();
            g.term(&Operand { value: x, ty, encoding: None })?.value
        }
        (Scalar::U8, _) => {
            let signed = g.site.with_sign(x, Scalar::I8)?;
            let wide = g.cast(signed, Scalar::I32)?;
            g.with_int(Op::Add, wide, 128)?
        }
        (_, Scalar::Bool) if from.is_float() => {
            let zero = g.scalar(from, Number::float(0.0));
            let is_zero = g.elementwise(Op::Equal, &[x, zero], to)?;
            g.unary(Op::LogicalNot, is_zero)?
        }
        (Scalar::Bool, _) if to.is_float() => g.cast(x, Scalar::I8)?,
        _ if from.is_float() && !to.is_float() => truncate(g, x, to)?,
        (_, Scalar::U8) => {
            let byte = convert(g, x, Scalar::I8)?;
            let moved = g.with_int(Op::BitwiseXor, byte, -128)?;
            g.site.with_sign(moved, to)?
        }
        _ => x,
    };
    g.cast(step, to)
}

/// A float loses its fraction and saturates. The kernel takes a NaN to the greatest integer.
fn truncate(g: &mut Writer, x: Value, to: Scalar) -> Result<Value> {
    let x = if g.ty(x).element == Scalar::F16 { g.cast(x, Scalar::F32)? } else { x };
    let number = g.with_float(Op::Minimum(Extremum { nan_mode: NanMode::Ignore }), x, to.max_int() as f64)?;
    let whole = g.round_towards_zero(number)?;
    if to != Scalar::U8 {
        return g.cast(whole, to);
    }
    let moved = g.with_float(Op::Sub, whole, 128.0)?;
    let signed = g.cast(moved, Scalar::I8)?;
    g.site.with_sign(signed, to)
}
