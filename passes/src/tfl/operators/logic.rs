//! Comparisons, choices, logic, and division that rounds down.

use tosaka_ir::op::{Extremum, NanMode};
use tosaka_ir::{Number, Op, Scalar, Value};

use super::{Operator, operator};
use crate::tfl::build::MUL;
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::movement::{ANY_TYPE, NUMBERS};
use crate::tfl::quantized::Affine;
use crate::tfl::{Result, Writer};

const COMPARED: &str = "An i64 needs a small constant on one side, or narrower types behind both. \
    With a scale of 1 or more the kernels are undefined, and real values are compared.";
const ORDERED: &str =
    "As for EQUAL, but i16 is ordered by its stored values. TFLite Micro's results for i16 are undefined.";
const DIVIDED: &str = "An f32 quotient is exact below 2^22, for a divisor below 2^115.";
const EXTREMUM: Extremum = Extremum { nan_mode: NanMode::Propagate };

pub(super) const OPERATORS: &[Operator] = &[
    operator("bitwise_xor", "i8 u8 i16 i32", "", bitwise_xor),
    operator("equal", "f32 i8 u8 i16 i32 bool", COMPARED, |g| compare(g, Op::Equal, [0, 1])),
    operator("floor_div", "f32 i8 i16 i32", DIVIDED, |g| Ok(vec![divide(g)?.0])),
    operator("floor_mod", "f32 i8 i16 i32", DIVIDED, |g| Ok(vec![divide(g)?.1])),
    operator("greater", NUMBERS, ORDERED, |g| compare(g, Op::Greater, [0, 1])),
    operator("greater_equal", NUMBERS, ORDERED, |g| compare(g, Op::GreaterEqual, [0, 1])),
    operator("less", NUMBERS, ORDERED, |g| compare(g, Op::Greater, [1, 0])),
    operator("less_equal", NUMBERS, ORDERED, |g| compare(g, Op::GreaterEqual, [1, 0])),
    operator("logical_and", "bool", "", |g| logical(g, Op::LogicalAnd)),
    operator("logical_not", "bool", "", |g| logical(g, Op::LogicalNot)),
    operator("logical_or", "bool", "", |g| logical(g, Op::LogicalOr)),
    operator("maximum", NUMBERS, "", |g| extremum(g, Op::Maximum(EXTREMUM))),
    operator("minimum", NUMBERS, "", |g| extremum(g, Op::Minimum(EXTREMUM))),
    operator("not_equal", "f32 i8 u8 i16 i32 bool", COMPARED, not_equal),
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
    g.results(&[chosen])
}

fn extremum(g: &mut Writer, op: Op) -> Result<Vec<Value>> {
    let (a, b) = (g.data(0)?, g.data(1)?);
    let (element, a, b) = (g.ty(a).element, computable(g, a)?, computable(g, b)?);
    let picked = g.binary(op, a, b)?;
    let picked = g.cast(picked, element)?;
    g.results(&[picked])
}

/// `x` as `f32` or `i32`, on which TOSA computes. An `i64` must be known to fit.
pub(super) fn computable(g: &mut Writer, x: Value) -> Result<Value> {
    match g.ty(x).element {
        element if element.is_float() => Ok(x),
        Scalar::I64 if !is_within(g, x, 32) => {
            Err("i64 values that may need over 32 bits are not supported".into())
        }
        _ => g.cast(x, Scalar::I32),
    }
}

/// Whether all values of the integer `x` are known to fit in so many bits.
fn is_within(g: &Writer, mut x: Value, bits: u32) -> bool {
    let graph = g.site.graph();
    while let Some(node) = graph.producer(x)
        && matches!(node.op, Op::Cast | Op::Reshape(_) | Op::Slice(_) | Op::Transpose(_))
        && graph.ty(x).element == Scalar::I64
    {
        x = node.operands[0];
    }
    let (element, range) = (graph.ty(x).element, -1 << (bits - 1)..1 << (bits - 1));
    let fits = |number: Number| range.contains(&number.to_i64());
    match graph.constant(x) {
        Some(known) => known.as_splat().map_or_else(|| known.numbers().all(fits), fits),
        None => !element.is_float() && element.bits() <= bits,
    }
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
    let within = |bits| [a.value, b.value].map(|x| is_within(g, x, bits));
    let is_scaled = a.ty.element.bits() == 8 || (a.ty.element == Scalar::I16 && op == Op::Equal);
    let [a, b] = if is_scaled && a.encoding.is_some() {
        order.map(|index| in_256ths(g, index))
    } else if a.ty.element == Scalar::I64 && within(32).contains(&false) && within(24).contains(&true) {
        // A float holds the small side exactly, and no other integer rounds to it.
        [a, b].map(|x| g.cast(x.value, Scalar::F32))
    } else {
        order.map(|index| g.signed_input(index).and_then(|x| computable(g, x)))
    };
    Ok(vec![g.elementwise(op, &[a?, b?], Scalar::Bool)?])
}

/// The kernels compare real numbers that are rounded to multiples of 1/256.
fn in_256ths(g: &mut Writer, index: usize) -> Result<Value> {
    let scale = Affine::of(&g.input(index)?.encoding, "each input")?.scale;
    let shifted = g.centered_input(index, 8)?;
    g.multiply(shifted, Multiplier::of(scale.into())?)
}

/// The quotient rounded down, and the remainder with the sign of the divisor.
fn divide(g: &mut Writer) -> Result<(Value, Value)> {
    let (a, b, element) = (g.data(0)?, g.data(1)?, g.output(0)?.element);
    if element.is_unsigned() {
        return Err(format!("{element} is not supported").into());
    }
    let (a, b) = (computable(g, a)?, computable(g, b)?);
    let (quotient, rest) = if element.is_float() { nearest_multiple(g, a, b)? } else { truncated(g, a, b)? };
    let working = g.ty(a).element;
    let (zero, one) = (g.like(a, 0), g.like(a, 1));
    let [is_below, is_above, is_positive] =
        [[zero, rest], [rest, zero], [b, zero]].map(|pair| g.elementwise(Op::Greater, &pair, Scalar::Bool));
    let is_past = g.elementwise(Op::Select, &[is_positive?, is_below?, is_above?], Scalar::Bool)?;
    let [quotient, rest] = [(Op::Sub, quotient, one), (Op::Add, rest, b)].map(|(op, x, step)| {
        let step = g.elementwise(Op::Select, &[is_past, step, zero], working)?;
        let corrected = g.binary(op, x, step)?;
        g.cast(corrected, element)
    });
    Ok((quotient?, rest?))
}

/// The integer quotient rounded towards zero, and its remainder.
pub(super) fn truncated(g: &mut Writer, a: Value, b: Value) -> Result<(Value, Value)> {
    let quotient = g.binary(Op::IntDiv, a, b)?;
    let multiple = g.binary(MUL, quotient, b)?;
    Ok((quotient, g.binary(Op::Sub, a, multiple)?))
}

/// The whole quotient nearest to `a / b`, and its remainder. TOSA has only a reciprocal, and a rounded
/// product could give the remainder the wrong sign, so the product is taken off in four exact parts.
fn nearest_multiple(g: &mut Writer, a: Value, b: Value) -> Result<(Value, Value)> {
    let inverse = g.unary(Op::Reciprocal, b)?;
    let ratio = g.binary(MUL, a, inverse)?;
    let raised = g.with_float(Op::Add, ratio, 0.5)?;
    let quotient = g.unary(Op::Floor, raised)?;
    let (quotients, divisors, mut rest) = (halves(g, quotient)?, halves(g, b)?, a);
    for (q, b) in quotients.into_iter().flat_map(|q| divisors.map(|b| (q, b))) {
        let part = g.binary(MUL, q, b)?;
        rest = g.binary(Op::Sub, rest, part)?;
    }
    Ok((quotient, rest))
}

/// Veltkamp's split into two floats of 12 significant bits each.
fn halves(g: &mut Writer, x: Value) -> Result<[Value; 2]> {
    let spread = g.with_float(MUL, x, 4097.0)?;
    let excess = g.binary(Op::Sub, spread, x)?;
    let high = g.binary(Op::Sub, spread, excess)?;
    Ok([high, g.binary(Op::Sub, x, high)?])
}
