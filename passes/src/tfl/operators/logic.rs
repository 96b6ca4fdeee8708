//! Comparisons, choices and logic.

use tosaka_ir::op::{Extremum, NanMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::{Operator, operator};
use crate::tfl::elementary::SHIFT_RIGHT;
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::quantized::Affine;
use crate::tfl::{Result, Writer};

const COMPARED: &str = "With a scale of 1 or more the kernels are undefined, and real values are compared.";
const ORDERED: &str =
    "As for EQUAL, but i16 is ordered by its stored values. TFLite Micro's results for i16 are undefined.";
const COMPARABLE: &str = "f32 i8 u8 i16 i32 i64";
const EXTREMUM: Extremum = Extremum { nan_mode: NanMode::Propagate };

pub(super) const OPERATORS: &[Operator] = &[
    operator("bitwise_xor", "i8 u8 i16 i32", "", bitwise_xor),
    operator("equal", "f32 i8 u8 i16 i32 i64 bool", COMPARED, |g| compare(g, Op::Equal, [0, 1])),
    operator("greater", COMPARABLE, ORDERED, |g| compare(g, Op::Greater, [0, 1])),
    operator("greater_equal", COMPARABLE, ORDERED, |g| compare(g, Op::GreaterEqual, [0, 1])),
    operator("less", COMPARABLE, ORDERED, |g| compare(g, Op::Greater, [1, 0])),
    operator("less_equal", COMPARABLE, ORDERED, |g| compare(g, Op::GreaterEqual, [1, 0])),
    operator("logical_and", "bool", "", |g| logical(g, Op::LogicalAnd)),
    operator("logical_not", "bool", "", |g| logical(g, Op::LogicalNot)),
    operator("logical_or", "bool", "", |g| logical(g, Op::LogicalOr)),
    operator("maximum", COMPARABLE, "", |g| extremum(g, Op::Maximum(EXTREMUM))),
    operator("minimum", COMPARABLE, "", |g| extremum(g, Op::Minimum(EXTREMUM))),
    operator("not_equal", "f32 i8 u8 i16 i32 i64 bool", COMPARED, not_equal),
    operator("right_shift", "i8 u8 i16 i32", "The amount must be below the width.", right_shift),
    operator("stablehlo_maximum", "f32 i8 i16 i32 i64", "", |g| extremum(g, Op::Maximum(EXTREMUM))),
    operator("stablehlo_minimum", "f32 i8 i16 i32 i64", "", |g| extremum(g, Op::Minimum(EXTREMUM))),
    operator("select", ANY_TYPE, "", select),
    operator("select_v2", ANY_TYPE, "", |g| g.input(0).and_then(|condition| choose(g, condition.value))),
];

fn logical(g: &mut Writer, op: Op) -> Result<Vec<Value>> {
    let operands: Vec<_> = g.inputs()?.iter().map(|x| x.value).collect();
    Ok(vec![g.elementwise(op, &operands, Scalar::Bool)?])
}

fn bitwise_xor(g: &mut Writer) -> Result<Vec<Value>> {
    let (a, b) = (g.data(0)?, g.data(1)?);
    let mut bits = g.binary(Op::BitwiseXor, a, b)?;
    if g.output(0)?.element == Scalar::U8 {
        // Each move between signs flips the top bit, and there are three.
        bits = g.with_int(Op::BitwiseXor, bits, -128)?;
    }
    g.results(&[bits])
}

fn right_shift(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, amount) = (g.data(0)?, g.data(1)?);
    if g.output(0)?.element != Scalar::U8 {
        return Ok(vec![g.binary(SHIFT_RIGHT, x, amount)?]);
    }
    // The move between signs flips the top bit.
    let [x, amount] = [x, amount].map(|moved| g.with_int(Op::BitwiseXor, moved, -128));
    let shifted = g.binary(Op::LogicalRightShift, x?, amount?)?;
    let moved = g.with_int(Op::BitwiseXor, shifted, -128)?;
    g.results(&[moved])
}

/// A vector of conditions chooses along the first axis.
fn select(g: &mut Writer) -> Result<Vec<Value>> {
    let (condition, rank) = (g.input(0)?, g.input(1)?.ty.rank());
    let is_by_row = condition.ty.rank() == 1 && rank > 1;
    let condition = if is_by_row { g.along(condition.value, 0, rank)? } else { condition.value };
    choose(g, condition)
}

fn choose(g: &mut Writer, condition: Value) -> Result<Vec<Value>> {
    let (a, b) = (g.data(1)?, g.data(2)?);
    let chosen = g.elementwise(Op::Select, &[condition, a, b], g.ty(a).element)?;
    // Where scalars are spelled with different ranks, the runtimes keep the result's declared shape.
    let is_scalar = g.ty(chosen).count() == 1 && g.output(0)?.shape.is_some_and(|shape| shape.is_empty());
    let chosen = if is_scalar { g.reshape(chosen, &[])? } else { chosen };
    g.results(&[chosen])
}

fn extremum(g: &mut Writer, op: Op) -> Result<Vec<Value>> {
    let (a, b) = (g.data(0)?, g.data(1)?);
    let (element, [a, b]) = (g.ty(a).element, comparable(g, [a, b])?);
    let picked = g.binary(op, a, b)?;
    let picked = g.cast(picked, element)?;
    g.results(&[picked])
}

/// `x` as `f32` or `i32`, on which TOSA computes. An `i64` stays one unless it is known to fit.
pub(super) fn computable(g: &mut Writer, x: Value) -> Result<Value> {
    Ok(comparable(g, [x, x])?[0])
}

/// As [`computable`], but both stay `i64` if one may not fit.
pub(super) fn comparable(g: &mut Writer, [a, b]: [Value; 2]) -> Result<[Value; 2]> {
    let stays = |x| g.ty(x).element.is_float() || (g.ty(x).element == Scalar::I64 && !g.fits_i32(x));
    if stays(a) || stays(b) {
        return Ok([a, b]);
    }
    let first = g.cast(a, Scalar::I32)?;
    Ok([first, if a == b { first } else { g.cast(b, Scalar::I32)? }])
}

fn not_equal(g: &mut Writer) -> Result<Vec<Value>> {
    let is_equal = compare(g, Op::Equal, [0, 1])?;
    Ok(vec![g.op(Op::LogicalNot, &is_equal, Scalar::Bool)?])
}

fn compare(g: &mut Writer, op: Op, order: [usize; 2]) -> Result<Vec<Value>> {
    let (a, b) = (g.input(order[0])?, g.input(order[1])?);
    if a.ty.element != b.ty.element {
        return Err(format!("the inputs must have one type, found {} and {}", a.ty, b.ty).into());
    }
    let is_scaled = a.ty.element.bits() == 8 || (a.ty.element == Scalar::I16 && op == Op::Equal);
    let pair = if is_scaled && a.encoding.is_some() {
        [in_256ths(g, order[0])?, in_256ths(g, order[1])?]
    } else {
        let pair = [g.signed_input(order[0])?, g.signed_input(order[1])?];
        comparable(g, pair)?
    };
    Ok(vec![g.elementwise(op, &pair, Scalar::Bool)?])
}

/// The kernels compare real numbers that are rounded to multiples of 1/256.
fn in_256ths(g: &mut Writer, index: usize) -> Result<Value> {
    let scale = Affine::of(&g.input(index)?.encoding, "each input")?.scale;
    let shifted = g.centered_input(index, 8)?;
    g.multiply(shifted, Multiplier::of(scale.into())?)
}
