//! Totals, extremes and their places along axes.

use tosaka_ir::op::{Axis, AxisExtremum, NanMode, Negate, Rescale, RoundingMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Shape, Value};

use super::divide::truncated;
use super::layout::axes;
use super::logic::computable;
use super::{Operator, operator};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::movement::NUMBERS;
use crate::tfl::quantized::Affine;
use crate::tfl::read::axis;
use crate::tfl::{Result, Writer};

/// The most `i32` values whose remainders by their count have a sum that fits.
const MAX_AVERAGED: usize = 46340;

/// The fraction bits of an 8-bit running sum.
const CUMSUM_BITS: i64 = 19;

pub(super) const OPERATORS: &[Operator] = &[
    operator("arg_max", "f32 i8 u8 i32 bool", "", |g| place_of_greatest(g, |_, x| Ok(x))),
    operator("arg_min", "f32 i8 u8 i32 bool", "", |g| place_of_greatest(g, in_opposite_order)),
    operator("cumsum", "f32 i8 i32", "Only TFLite Micro has i8.", cumsum),
    operator("mean", NUMBERS, "Of i32, at most 46,340 values each.", |g| reduction(g, mean)),
    operator("reduce_all", "bool", "", |g| plain(g, |axis| Op::ReduceAll(Axis { axis }))),
    operator("reduce_any", "bool", "", |g| plain(g, |axis| Op::ReduceAny(Axis { axis }))),
    operator("reduce_max", NUMBERS, "", |g| plain(g, |axis| Op::ReduceMax(ignoring_nan(axis)))),
    operator("reduce_min", NUMBERS, "", |g| plain(g, |axis| Op::ReduceMin(ignoring_nan(axis)))),
    operator("reduce_prod", "f32 i32", "", |g| reduction(g, product)),
    operator("sum", NUMBERS, "", |g| reduction(g, sum)),
];

/// `reduce` gets the input and its distinct axes, and leaves those with extent 1.
fn reduction(
    g: &mut Writer,
    reduce: impl Fn(&mut Writer, Value, &[usize]) -> Result<Value>,
) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let shape = g.shape(x);
    let named = if shape.is_empty() { Vec::new() } else { axes(g, x, "the axes")? };
    let (reduced, kept): (Vec<_>, Vec<_>) = (0..shape.len()).partition(|axis| named.contains(axis));
    let mut result = reduce(g, x, &reduced)?;
    if !g.flag("keep_dims")? {
        result = g.reshape(result, &kept.iter().map(|&axis| shape[axis]).collect::<Shape>())?;
    }
    g.results(&[result])
}

fn plain(g: &mut Writer, op: fn(usize) -> Op) -> Result<Vec<Value>> {
    reduction(g, |g, x, axes| each_axis(g, x, axes, op))
}

fn each_axis(g: &mut Writer, x: Value, axes: &[usize], op: fn(usize) -> Op) -> Result<Value> {
    axes.iter().try_fold(x, |x, &axis| if g.ty(x).shape[axis] == 1 { Ok(x) } else { g.unary(op(axis), x) })
}

fn ignoring_nan(axis: usize) -> AxisExtremum {
    AxisExtremum { axis, nan_mode: NanMode::Ignore }
}

fn total(g: &mut Writer, x: Value, axes: &[usize]) -> Result<Value> {
    each_axis(g, x, axes, |axis| Op::ReduceSum(Axis { axis }))
}

fn is_narrow(g: &Writer, x: Value) -> bool {
    matches!(g.ty(x).element, Scalar::I8 | Scalar::I16)
}

fn sum(g: &mut Writer, x: Value, axes: &[usize]) -> Result<Value> {
    if is_narrow(g, x) {
        let factor = scale_ratio(g, 0)?;
        return rescaled_total(g, axes, factor);
    }
    total(g, x, axes)
}

fn mean(g: &mut Writer, x: Value, axes: &[usize]) -> Result<Value> {
    let count: usize = axes.iter().map(|&axis| g.ty(x).shape[axis]).product();
    if is_narrow(g, x) {
        // The kernel divides the finished multiplier, and drops the remainder.
        let Multiplier { mantissa, exponent } = scale_ratio(g, 0)?;
        let bits = i64::from(count.ilog2()).min(31 + exponent);
        let factor = Multiplier { mantissa: (mantissa << bits) / count as i64, exponent: exponent - bits };
        return rescaled_total(g, axes, factor);
    }
    if !g.ty(x).element.is_float() {
        return integer_mean(g, x, axes, count);
    }
    let total = total(g, x, axes)?;
    g.with_float(Op::MUL, total, (count as f64).recip())
}

/// From the input's scale, with so many more fraction bits, to the output's.
fn scale_ratio(g: &mut Writer, bits: i64) -> Result<Multiplier> {
    let from = Affine::of(&g.input(0)?.encoding, "the input")?;
    let to = Affine::of(&g.output(0)?.encoding, "the output")?;
    Multiplier::of(f64::from(from.scale) / f64::from(to.scale) / f64::from(1 << bits))
}

fn rescaled_total(g: &mut Writer, axes: &[usize], factor: Multiplier) -> Result<Value> {
    let centered = g.centered_input(0, 0)?;
    let total = total(g, centered, axes)?;
    let reach = ((g.ty(centered).count() / g.ty(total).count()) as i64) << g.output(0)?.element.bits();
    to_output(g, total, reach, factor)
}

/// Rescales sums that are below `reach` in magnitude.
fn to_output(g: &mut Writer, mut sums: Value, reach: i64, factor: Multiplier) -> Result<Value> {
    let (output, shift) = (g.output(0)?, 31 - factor.exponent);
    let zero = Affine::of(&output.encoding, "the output")?.zero;
    let (element, output_zp) =
        if output.element == Scalar::U8 { (Scalar::I8, zero - 128) } else { (output.element, zero) };
    // A rescale takes nothing larger, and the result has long saturated there.
    let limit = 1 << (shift - 1);
    if reach > limit {
        sums = g.clamp(sums, (-limit, limit - 1))?;
    }
    let rescale = Rescale { output_zp, ..Rescale::by(factor.mantissa, shift, RoundingMode::Double) };
    g.op(Op::Rescale(rescale), &[sums], element)
}

/// The kernel sums in 64 bits and rounds towards zero. Here quotients and remainders are summed apart.
fn integer_mean(g: &mut Writer, x: Value, axes: &[usize], count: usize) -> Result<Value> {
    if count > MAX_AVERAGED {
        return Err(
            format!("a mean of {count} integers is not supported: the limit is {MAX_AVERAGED}").into()
        );
    }
    let divisor = g.scalar(Scalar::I32, Number::Int(count as i64));
    let (quotients, rests) = truncated(g, x, divisor)?;
    let (whole, rests) = (total(g, quotients, axes)?, total(g, rests, axes)?);
    let (carry, rest) = truncated(g, rests, divisor)?;
    let whole = g.binary(Op::Add, whole, carry)?;
    // Where the two signs are opposite their mean is 0, and the result is one step nearer to zero.
    let (sign, pull) = (g.clamp(whole, (-1, 1))?, g.clamp(rest, (-1, 1))?);
    let gap = g.binary(Op::Sub, pull, sign)?;
    let step = g.with_int(Op::IntDiv, gap, 2)?;
    g.binary(Op::Add, whole, step)
}

fn product(g: &mut Writer, x: Value, axes: &[usize]) -> Result<Value> {
    let element = g.ty(x).element;
    if element.is_float() {
        return each_axis(g, x, axes, |axis| Op::ReduceProduct(Axis { axis }));
    }
    if element != Scalar::I32 {
        return Err(format!("{} is not supported", g.output(0)?.element).into());
    }
    // TOSA reduces only floats so. Halves are multiplied until one element is left.
    let mut x = x;
    for &axis in axes {
        while let extent @ 2.. = g.ty(x).shape[axis] {
            let (even, half) = (g.pad_axis(x, axis, [0, extent % 2], Number::Int(1))?, extent.div_ceil(2));
            let (front, back) = (g.slice_axis(even, axis, 0, half)?, g.slice_axis(even, axis, half, half)?);
            x = g.binary(Op::MUL, front, back)?;
        }
    }
    Ok(x)
}

/// The first place along an axis where `key` is greatest.
fn place_of_greatest(g: &mut Writer, key: fn(&mut Writer, Value) -> Result<Value>) -> Result<Vec<Value>> {
    let x = g.signed_input(0)?;
    let axis = axis(g.single(1, "the axis")?, g.ty(x).rank())?;
    let x = if is_narrow(g, x) { x } else { computable(g, x)? };
    let x = key(g, x)?;
    // TOSA does not search among `i32`, but it finds their greatest.
    let x = if g.ty(x).element == Scalar::I32 {
        let greatest = g.unary(Op::ReduceMax(ignoring_nan(axis)), x)?;
        let is_greatest = g.op(Op::Equal, &[x, greatest], Scalar::Bool)?;
        g.cast(is_greatest, Scalar::I8)?
    } else {
        x
    };
    let place = g.op(Op::ArgMax(ignoring_nan(axis)), &[x], Scalar::I32)?;
    Ok(vec![if g.output(0)?.element == Scalar::I64 { g.cast(place, Scalar::I64)? } else { place }])
}

fn in_opposite_order(g: &mut Writer, x: Value) -> Result<Value> {
    let negate = Op::Negate(Negate { input1_zp: 0, output_zp: 0 });
    g.unary(if g.ty(x).element.is_float() { negate } else { Op::BitwiseNot }, x)
}

fn cumsum(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    if g.output(0)?.element.bits() >= 32 {
        return Ok(vec![running_sums(g, x)?]);
    }
    if g.output(0)?.element != Scalar::I8 {
        return Err(format!("{} is not supported", g.output(0)?.element).into());
    }
    let centered = g.centered_input(0, CUMSUM_BITS)?;
    let sums = running_sums(g, centered)?;
    // The kernel starts from the stored value 0, and not from the real one.
    let start = -Affine::of(&g.input(0)?.encoding, "the input")?.zero << CUMSUM_BITS;
    let (sums, factor) = (g.with_int(Op::Add, sums, start)?, scale_ratio(g, CUMSUM_BITS)?);
    Ok(vec![to_output(g, sums, 1 << 31, factor)?])
}

/// Each round adds the sums so far at twice the distance.
fn running_sums(g: &mut Writer, x: Value) -> Result<Value> {
    let axis = axis(g.single(1, "the axis")?, g.ty(x).rank())?;
    let (extent, is_reversed) = (g.ty(x).shape[axis], g.flag("reverse")?);
    let delayed = |g: &mut Writer, x, distance| {
        let (amounts, first) = if is_reversed { ([0, distance], distance) } else { ([distance, 0], 0) };
        let padded = g.pad_axis(x, axis, amounts, Number::of(g.ty(x).element, 0))?;
        g.slice_axis(padded, axis, first, extent)
    };
    let mut sums = if g.flag("exclusive")? { delayed(g, x, 1)? } else { x };
    for round in 0..extent.next_power_of_two().ilog2() {
        let earlier = delayed(g, sums, 1 << round)?;
        sums = g.binary(Op::Add, sums, earlier)?;
    }
    Ok(sums)
}
