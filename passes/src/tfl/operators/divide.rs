//! Division.

use tosaka_ir::op::RoundingMode;
use tosaka_ir::{Op, Scalar, Value};

use super::arithmetic::Pair;
use super::{Operator, operator};
use crate::tfl::build::MUL;
use crate::tfl::elementary::{MAXIMUM, PRODUCT, SHIFT_RIGHT};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::{Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[operator(
    "div",
    "f32 i8 u8 i16 i32",
    "LiteRT forms the factor in `f64`, TFLite Micro in `f32`. A quotient so small that they overflow a shift is 0.",
    div,
)];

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
    let wide = g.binary(MUL, a, inverse)?;
    let quotient = g.cast(wide, pair.inputs[0].ty.element)?;
    Ok(vec![g.limit(quotient, g.activation()?)?])
}

/// The dividend, moved up to the sign bit, times the reciprocal of the divisor and the factor, and moved back.
fn scaled_quotient(g: &mut Writer, pair: &Pair, factor: Multiplier) -> Result<Value> {
    let [a, b] = pair.widened(g, 0)?;
    let signs = g.clamp(b, (-1, 1))?;
    let (a, b) = (g.binary(MUL, a, signs)?, g.unary(Op::Abs, b)?);
    let b = g.with_int(MAXIMUM, b, 1)?;
    let (inverse, divisor_zeros) = g.reciprocal_parts(b)?;
    let sign = g.with_int(SHIFT_RIGHT, a, 31)?;
    let folded = g.binary(Op::BitwiseXor, a, sign)?;
    let zeros = g.unary(Op::Clz, folded)?;
    let room = g.with_int(Op::Sub, zeros, 1)?;
    let dividend = g.binary(Op::LogicalLeftShift, a, room)?;
    let quotient = g.binary(PRODUCT, dividend, inverse)?;
    let scaled = g.with_int(PRODUCT, quotient, factor.mantissa)?;
    let excess = g.binary(Op::Sub, room, divisor_zeros)?;
    let shift = g.with_int(Op::Add, excess, 31 - factor.exponent)?;
    // A shift of over 31 leaves nothing, and one below 0 is of a result that saturates anyway.
    let margin = g.subtract_from(32, shift)?;
    let is_kept = g.clamp(margin, (0, 1))?;
    let (kept, shift) = (g.binary(MUL, scaled, is_kept)?, g.clamp(shift, (0, 31))?);
    g.shift_to_nearest(kept, shift)
}
