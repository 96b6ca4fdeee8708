//! Division, and division that rounds down.

use tosaka_ir::op::RoundingMode;
use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::arithmetic::Pair;
use super::logic::comparable;
use super::{Operator, operator};
use crate::tfl::elementary::{PRODUCT, SHIFT_RIGHT};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::{Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator(
        "div",
        "f32 i8 u8 i16 i32",
        "LiteRT forms the factor in `f64`, TFLite Micro in `f32`. A quotient so small that they overflow a shift is 0.",
        div,
    ),
    operator("floor_div", "f32 i8 i16 i32 i64", "", floor_div),
    operator("floor_mod", "f32 i8 i16 i32 i64", "", floor_mod),
];

/// A quotient of so many bits, and one more from rounding, times an `f32` is exact in `f64`.
const DIGIT_BITS: i32 = 28;

fn div(g: &mut Writer) -> Result<Vec<Value>> {
    let pair = Pair::read(g)?;
    if let Some([a, b, output]) = pair.scales {
        let factor = match g.runtime {
            Runtime::LiteRt => f64::from(a) / (f64::from(b) * f64::from(output)),
            Runtime::Micro => f64::from(a / (b * output)),
        };
        let quotient = scaled_quotient(g, &pair, Multiplier::of(factor)?)?;
        let bounds = g.activation()?;
        return Ok(vec![g.store_scaled(
            quotient.into(),
            &[1.0],
            &pair.output,
            bounds,
            RoundingMode::Single,
        )?]);
    }
    if !pair.output.element.is_float() {
        return pair.plain(g, Op::IntDiv);
    }
    // TOSA has no float division. No quotient of two `f32` is within 2^-49 of a tie, so this one rounds as it would.
    let (a, b) = (g.cast(pair.inputs[0].value, Scalar::F64)?, g.cast(pair.inputs[1].value, Scalar::F64)?);
    let inverse = g.unary(Op::Reciprocal, b)?;
    let wide = g.binary(Op::MUL, a, inverse)?;
    let quotient = g.cast(wide, pair.inputs[0].ty.element)?;
    Ok(vec![g.limit(quotient, g.activation()?)?])
}

/// The dividend, moved up to the sign bit, times the reciprocal of the divisor and the factor, and moved back.
fn scaled_quotient(g: &mut Writer, pair: &Pair, factor: Multiplier) -> Result<Value> {
    let [a, b] = pair.widened(g, 0)?;
    let signs = g.clamp(b, (-1, 1))?;
    let (a, b) = (g.binary(Op::MUL, a, signs)?, g.unary(Op::Abs, b)?);
    let a = g.require_nonzero(b, a)?;
    let (inverse, divisor_zeros) = g.reciprocal_parts(b)?;
    let sign = g.with_int(SHIFT_RIGHT, a, 31)?;
    let folded = g.binary(Op::BitwiseXor, a, sign)?;
    let zeros = g.unary(Op::Clz, folded)?;
    let headroom = g.with_int(Op::Sub, zeros, 1)?;
    let dividend = g.binary(Op::LogicalLeftShift, a, headroom)?;
    let quotient = g.binary(PRODUCT, dividend, inverse)?;
    let scaled = g.with_int(PRODUCT, quotient, factor.mantissa)?;
    let excess = g.binary(Op::Sub, headroom, divisor_zeros)?;
    let shift = g.with_int(Op::Add, excess, 31 - factor.exponent)?;
    // A shift of over 31 leaves nothing, and one below 0 is of a result that saturates anyway.
    let margin = g.subtract_from(32, shift)?;
    let is_kept = g.clamp(margin, (0, 1))?;
    let (kept, shift) = (g.binary(Op::MUL, scaled, is_kept)?, g.clamp(shift, (0, 31))?);
    g.shift_to_nearest(kept, shift)
}

fn operands(g: &mut Writer) -> Result<(Value, Value, Scalar)> {
    let (a, b, element) = (g.data(0)?, g.data(1)?, g.output(0)?.element);
    if element.is_unsigned() || (element.is_float() && element != Scalar::F32) {
        return Err(format!("{element} is not supported").into());
    }
    let [a, b] = comparable(g, [a, b])?;
    Ok((a, b, element))
}

fn floor_div(g: &mut Writer) -> Result<Vec<Value>> {
    let (a, b, element) = operands(g)?;
    let quotient = if element.is_float() {
        let (wide_a, wide_b) = (g.cast(a, Scalar::F64)?, g.cast(b, Scalar::F64)?);
        let inverse = g.unary(Op::Reciprocal, wide_b)?;
        let ratio = g.binary(Op::MUL, wide_a, inverse)?;
        // The product can fall two roundings short of a whole quotient, and no other quotient is that near one.
        let [up, down] = [2.0, -2.0].map(|steps| g.with_float(Op::MUL, ratio, 1.0 + steps * f64::EPSILON));
        let raised = g.binary(Op::MAXIMUM, up?, down?)?;
        let whole = g.unary(Op::Floor, raised)?;
        g.require_nonzero(b, whole)?
    } else {
        let (quotient, rest) = truncated(g, a, b)?;
        let one = g.like(a, 1);
        let step = where_signs_differ(g, rest, b, one)?;
        g.binary(Op::Sub, quotient, step)?
    };
    Ok(vec![g.cast(quotient, element)?])
}

/// The remainder has the sign of the divisor.
fn floor_mod(g: &mut Writer) -> Result<Vec<Value>> {
    let (a, b, element) = operands(g)?;
    let rest = if element.is_float() { float_remainder(g, a, b)? } else { truncated(g, a, b)?.1 };
    let step = where_signs_differ(g, rest, b, b)?;
    let rest = g.binary(Op::Add, rest, step)?;
    Ok(vec![g.cast(rest, element)?])
}

/// `then` where `rest` lies on the other side of zero from `divisor`, and elsewhere zero.
fn where_signs_differ(g: &mut Writer, rest: Value, divisor: Value, then: Value) -> Result<Value> {
    let zero = g.like(rest, 0);
    let [is_below, is_above, is_positive] = [[zero, rest], [rest, zero], [divisor, zero]]
        .map(|pair| g.elementwise(Op::Greater, &pair, Scalar::Bool));
    let differ = g.elementwise(Op::Select, &[is_positive?, is_below?, is_above?], Scalar::Bool)?;
    g.elementwise(Op::Select, &[differ, then, zero], g.ty(then).element)
}

/// The integer quotient rounded towards zero, and its remainder.
pub(super) fn truncated(g: &mut Writer, a: Value, b: Value) -> Result<(Value, Value)> {
    let quotient = g.binary(Op::IntDiv, a, b)?;
    let multiple = g.binary(Op::MUL, quotient, b)?;
    Ok((quotient, g.binary(Op::Sub, a, multiple)?))
}

/// C's `fmodf`, by long division in `f64`. Every product and difference is exact.
fn float_remainder(g: &mut Writer, a: Value, b: Value) -> Result<Value> {
    let beyond_floats = 2f64.powi(f32::MAX_EXP);
    let least_float = f64::from(f32::from_bits(1));
    let known = g.site.graph().constant(b).map(|b| b.floats().map(f64::abs).fold(beyond_floats, f64::min));
    let quotient_bits = f32::MAX_EXP - libm::ilogb(known.unwrap_or(0.0).max(least_float));

    let [rest, divisor] = [a, b].map(|x| g.unary(Op::Abs, x).and_then(|x| g.cast(x, Scalar::F64)));
    let (mut rest, divisor) = (rest?, g.with_float(Op::MINIMUM, divisor?, beyond_floats)?);
    let inverse = g.unary(Op::Reciprocal, divisor)?;
    for place in (0..=quotient_bits / DIGIT_BITS).rev().map(|digit| 2f64.powi(digit * DIGIT_BITS)) {
        let (unit, per_unit) =
            (g.with_float(Op::MUL, divisor, place)?, g.with_float(Op::MUL, inverse, place.recip())?);
        let ratio = g.binary(Op::MUL, rest, per_unit)?;
        let digit = g.unary(Op::Floor, ratio)?;
        let multiple = g.binary(Op::MUL, digit, unit)?;
        rest = g.binary(Op::Sub, rest, multiple)?;
    }
    // The last digit may be one too great or too small.
    let (zero, more, less) =
        (g.like(rest, 0), g.binary(Op::Add, rest, divisor)?, g.binary(Op::Sub, rest, divisor)?);
    rest = g.choose(Op::Greater, [zero, rest], more, rest)?;
    rest = g.choose(Op::GreaterEqual, [less, zero], less, rest)?;
    let (magnitude, zero) = (g.cast(rest, Scalar::F32)?, g.like(a, 0));
    let negative = g.with_float(Op::MUL, magnitude, -1.0)?;
    g.choose(Op::Greater, [zero, a], negative, magnitude)
}
